# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# In a guest: plants each KIND once under each tool. Leaves in $OUT the tools' recordings and
# reports, and what the delayed task measured in TOOL-KIND.json. A tool that records everything
# takes all the kinds in one run; one that keeps only the worst takes them one by one.

TRACING=/sys/kernel/tracing

# workload TOOL KIND...: prints it, as a script for sh.
workload() {
	local kind

	for kind in "${@:2}"; do
		echo "plant --cycles 3 --after 1 $kind >$1-$kind.json"
	done
}

with_wakeup_rt() {
	echo 0 >$TRACING/tracing_max_latency
	echo 1 >$TRACING/tracing_on
	sh -c "$(workload wakeup_rt "$1")"
	echo 0 >$TRACING/tracing_on
	cat $TRACING/trace >"wakeup_rt-$1.txt"
}

# Its own thread gets the victim's priority, and stops the trace when it is 3 ms late.
with_rtla() {
	rtla timerlat top -q -k -P f:80 -a 3000 >"rtla-$1.txt" &
	until grep -qs '^timerlat/' /proc/[0-9]*/comm; do sleep 0.1; done
	sleep 3 # it sets up for a second or so after its threads appear
	sh -c "$(workload rtla "$1")"
	sleep 2
	kill -INT $! 2>/dev/null || true
	wait
}

set -e
insmod "$MODULES/plant.ko"
mkdir /tmp/bin /tmp/results
cp "$WHYLATE" "$(type -P plant)" "$OUT/rtla" /tmp/bin
PATH=/tmp/bin:$PATH
sh -c :
cd /tmp/results
cat /proc/kallsyms >kallsyms
exec >log 2>&1
trap 'cp ./* "$OUT"' EXIT

whylate record --task control --buffer 48M -- sh -c "$(workload whylate "$@")"
perf sched record -g -k mono -N -B --synth=no -- sh -c "$(workload perf "$@")"

echo wakeup_rt >$TRACING/current_tracer
for kind; do with_wakeup_rt "$kind"; done
echo nop >$TRACING/current_tracer

for kind; do with_rtla "$kind"; done
trace-cmd record -C mono -b 49152 -p function -e sched -e irq -e timer \
	sh -c "$(workload trace-cmd "$@")"
