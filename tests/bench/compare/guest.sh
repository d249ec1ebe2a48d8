# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# In a guest: guest.sh DEBIAN13 SCENE[+MODE]...
#
# Plays each scene once under each tool. Leaves in $OUT the tools' recordings and reports as
# TOOL-SCENE.*, with what the victim measured in TOOL-SCENE.json. The peers are those of the
# Debian 13 root.

# shellcheck source=../../guest/scene-guest.sh
. "$TOP/tests/guest/scene-guest.sh"

TRACING=/sys/kernel/tracing
ROOT=$1

peer() {
	chroot "$ROOT" env -C /tmp/results "$@"
}

# workload TOOL SCENE: prints it, as a script for sh.
workload() {
	echo "scene $2 >$1-$2.json"
}

with_perf() {
	peer perf sched record -g -k mono -N -B --synth=no -o "perf-$1.data" -- \
		sh -c "$(workload perf "$1")"
}

with_wakeup_rt() {
	echo wakeup_rt >$TRACING/current_tracer
	echo 0 >$TRACING/tracing_max_latency
	echo 1 >$TRACING/tracing_on
	sh -c "$(workload wakeup_rt "$1")"
	echo 0 >$TRACING/tracing_on
	cat $TRACING/trace >"wakeup_rt-$1.txt"
	echo nop >$TRACING/current_tracer
}

# Its own thread gets the victim's policy and cgroup, and stops the trace when it is 1 ms late.
with_rtla() {
	local like_victim=(-P f:80)

	case $1 in
	quota) like_victim=(-P o:0 --cgroup=web) ;;
	neighbour) like_victim=(-P o:0 --cgroup=quiet) ;;
	deadline) like_victim=(-P d:100us:1ms) ;;
	esac
	chroot "$ROOT" env -C /tmp/results rtla timerlat top -q -u "${like_victim[@]}" -a 1000 \
		>"rtla-$1.txt" &
	until grep -qs "^timerlatu/" /proc/[0-9]*/comm || ! kill -0 $!; do sleep 0.1; done
	sleep 3 # it sets up for a second or so after its threads appear
	sh -c "$(workload rtla "$1")"
	sleep 2
	kill -INT $! 2>/dev/null || true
	wait
}

with_trace-cmd() {
	peer trace-cmd record -o "trace-cmd-$1.dat" -C mono -b 49152 -p function -e sched -e irq \
		-e timer sh -c "$(workload trace-cmd "$1")"
}

set -e
for path in /proc /sys /dev /tmp; do
	mount --rbind $path "$ROOT$path"
done
cat /proc/kallsyms >"$OUT/kallsyms"
exec >"$OUT/log" 2>&1
for name in "${@:2}"; do
	scene=${name%+*}
	play "$name" "whylate-$scene"
	set_up "$scene"
	for tool in perf wakeup_rt rtla trace-cmd; do
		"with_$tool" "$scene"
	done
	tear_down "$scene"
	mv ./*-"$scene".* "$OUT"
done
