#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
#
# usage: newest-guest.sh DEBIAN_13_ROOT
#
# Runs in the guest: records planted delays with Debian 13's trace-cmd, perf and rtla.
set -eu

root=$1
tracefs=/sys/kernel/tracing
insmod "$MODULES/plant.ko"
cp "$(type -P plant)" /tmp
mkdir /tmp/files
cd /tmp/files
trap 'chmod a+r ./* && cp ./* "$OUT"' EXIT
for folder in dev proc sys tmp; do
	mount --rbind "/$folder" "$root/$folder"
done

newest() {
	chroot "$root" env -C "$PWD" "$@"
}

cat /proc/kallsyms >kallsyms
newest trace-cmd start -C mono -p function -l 'plant_*' -l vfs_write -e sched_switch -e 'sched_wak*' \
	-e 'hrtimer_[se]*' -e 'softirq_e*' -e 'local_timer_*' -e sys_enter_futex >/dev/null
/tmp/plant --cycles 4 preempt >/dev/null
newest trace-cmd stop
cat $tracefs/trace >trace.txt
newest trace-cmd extract -o trace.dat >/dev/null 2>&1
echo nop >$tracefs/current_tracer
echo >$tracefs/set_event

mkdir /sys/fs/cgroup/planted
newest perf record -q -N -B --no-bpf-event -a --all-cgroups --call-graph fp,defer -o perf.data \
	-e sched:sched_switch,sched:sched_waking,sched:sched_wakeup -- \
	sh -c '/tmp/plant --cycles 4 preempt; echo $$ >/sys/fs/cgroup/planted/cgroup.procs; exec sleep 0.01' >/dev/null

# timerlat NAME KIND RTLA_OPTION...: rtla stops at the planted delay, and saves its trace.
timerlat() {
	newest rtla timerlat top -q "${@:3}" --trace="$1.txt" >"$1.log" 2>&1 &
	# It takes a while to start measuring, and does not say when it has.
	for _ in {1..20}; do
		sleep 0.3
		kill -0 $! 2>/dev/null || break
		/tmp/plant --cycles 4 "$2" >/dev/null
	done
	[[ -s $1.txt ]] || { cat "$1.log" && exit 1; }
	wait $! || (($? == 2))
}

timerlat timerlat-preempt preempt -T 4000 -s 4000
timerlat timerlat-irqs irqs-off -i 4000 -s 4000 -k
timerlat timerlat-sched preempt -T 4000 -k -e sched:sched_switch -e sched:sched_wakeup

echo 4000 >$tracefs/osnoise/stop_tracing_total_us
echo 1 >$tracefs/events/osnoise/enable
echo timerlat >$tracefs/current_tracer
echo 1 >$tracefs/tracing_on
/tmp/plant --cycles 4 preempt >/dev/null
cat $tracefs/trace >timerlat.txt
newest trace-cmd extract -o timerlat.dat >/dev/null 2>&1
