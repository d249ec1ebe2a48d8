#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
#
# The guest's side of perfdata.test.
set -eu

RECORD=(record -q --no-buildid --no-bpf-event)
SCHED=(-e sched:sched_switch -e sched:sched_waking)
LOAD=(hackbench -T -g 1 -f 2 -l 20)

insmod "$MODULES/calls.ko"
cat /proc/kallsyms >/tmp/kallsyms
cd /tmp

perf sched "${RECORD[@]}" -m 256 -k mono -o sched.data "${LOAD[@]}" >/dev/null
perf "${RECORD[@]}" -a -z -m 256 "${SCHED[@]}" -o - sh -c "${LOAD[*]} >/dev/null" >pipe-zstd.data
perf "${RECORD[@]}" -a -m 1024 -e sched:sched_switch/call-graph=dwarf,stack-size=1024/ \
	-e sched:sched_waking/call-graph=fp/ -e cpu-clock/period=4000000/ \
	-e function:function_call --filter 'ip.function == calls_empty' \
	-o layouts.data sh -c 'echo 25 >/sys/module/calls/parameters/task; sleep 0.01'
# The recorder cannot empty its one page while it is stopped.
perf "${RECORD[@]}" -a -m 1 "${SCHED[@]}" -o lost.data \
	sh -c "kill -STOP \$PPID; ${LOAD[*]}; kill -CONT \$PPID; sleep 0.1" >/dev/null
unshare --pid --fork --mount-proc perf "${RECORD[@]}" -m 256 "${SCHED[@]}" -o namespace.data \
	sh -c 'for i in $(seq 20); do sleep 0.01; done'

cp kallsyms ./*.data "$OUT"
