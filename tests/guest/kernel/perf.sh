#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
#
# The guest's side of kernel-perf.test.
set -eu
# shellcheck source=tests/guest/kernel/common.sh
. "$TOP/tests/guest/kernel/common.sh"

NEW=function:function_call
EMPTY='ip.function == calls_empty'

stat() {
	perf stat -x, -o "$@"
}

# A 9p file is slow to write in small pieces.
record() {
	perf record -q --no-buildid --no-bpf-event -o "/tmp/$1" "${@:2}"
	cp "/tmp/$1" .
}

insmod "$MODULES/calls.ko"
cat /proc/kallsyms >kallsyms

echo 1 >/proc/sys/kernel/sched_schedstats
# The guest's CPUs share no cache, so a waker would leave sched_stat_sleep to the other CPU.
echo NO_TTWU_QUEUE >/sys/kernel/debug/sched/features
./target_task >target_task.tap 2>&1 || true
record sleep.data -g -e sched:sched_stat_sleep -e sched:sched_switch sleep 0.3

keep_patched
./function_call -T throttled_wakeup_is_not_stranded >function_call.tap 2>&1 || true

events=(-e "$NEW" --filter "$EMPTY")
contexts=(task softirq hardirq)
calls="cd $CALLS && echo 4000 >task && echo 300 >softirq && echo 20 >hardirq"
! has_nmi || contexts+=(nmi) calls+=' && echo 1 >nmi'
for context in "${contexts[@]}"; do
	events+=(-e "$NEW" --filter "$EMPTY && parent_ip.function == calls_from_$context")
done
stat contexts.csv -a "${events[@]}" sh -c "$calls"

before=$(<"$CALLS/made")
stat mixed.csv -a -e $NEW --filter "$EMPTY" sh -c "echo 200000 >$CALLS/mixed"
echo $(($(<"$CALLS/made") - before)) >mixed.made

# Another module takes the addresses for which the counter has its filter's answers.
stat reload.csv -a -e $NEW --filter 'ip.function ~ "calls_*"' sh -c \
	"echo 10 >$CALLS/task && rmmod calls && insmod $MODULES/plant.ko && echo loop 300 >/dev/plant &&
	insmod $MODULES/calls.ko && echo 100 >$CALLS/task"

# The kernel gives children the implicit perf_event controller only after a first write here.
echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
mkdir /sys/fs/cgroup/inside
stat cgroup.csv -a -e $NEW --filter "$EMPTY" -G inside sh -c \
	"echo 55 >$CALLS/task && echo 0 >/sys/fs/cgroup/inside/cgroup.procs && echo 700 >$CALLS/task"

stat software.csv -a --repeat 3 -e software/function_calls/ true
stat group.csv -e '{software/config=12/,software/function_calls/}' true
echo >"$TRACING/error_log"
stat /dev/null -e $NEW --filter 'ip.function == vfs_reed' true 2>/dev/null || true
cat "$TRACING/error_log" >error_log

# Four reads to a write, 20200 calls in all.
record period.data -g -c 101 --no-period -e $NEW --filter 'ip.function ~ "vfs_read vfs_write"' \
	taskset 1 dd if=/dev/zero of=/dev/null ibs=1 obs=4 count=16160 status=none
perf sched record -q --no-buildid --no-bpf-event -m 64 -o /tmp/sched.data \
	-e $NEW --filter 'ip.function == vfs_read' cat /proc/uptime >/dev/null
cp /tmp/sched.data .

echo confidentiality >/sys/kernel/security/lockdown
stat /dev/null -v -e software/function_calls/ true >lockdown.txt 2>&1 || true
