#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
#
# The guest's side of kernel-late.test: two CPUs, with -icount.
# shellcheck source=tests/harness/tap.sh
. "$TOP/tests/harness/tap.sh"
# shellcheck source=tests/guest/kernel/common.sh
. "$TOP/tests/guest/kernel/common.sh"

ONE=$TRACING/instances/one
TWO=$TRACING/instances/two

# delay PLANT_ARGUMENT...: sets $late_ns to the task's own measure, and $trace.
delay() {
	: >"$ONE/trace"
	late_ns=$(./plant --cycles 5 --after 2 "$@")
	late_ns=${late_ns#*\"late_ns\":}
	late_ns=${late_ns%%,*}
	trace=$(grep -v '^#' "$ONE/trace")
}

lines() {
	grep -cE -e "$1" <<<"$trace"
}

reported_ns() {
	sed -n 's/.*task_ran_late: comm=control .* delay=\([0-9]*\) .*/\1/p' <<<"$trace"
}

# seen_by_nmi WHAT REGEX
seen_by_nmi() {
	if has_nmi; then check "$1" test "$(lines "$2")" -ge 3; else skip "$1" "no NMI on $HOSTTYPE"; fi
}

ways_to_wait() {
	local wait cause

	for wait in nanosleep timerfd posix wall wakeup; do
		[[ $wait == wakeup ]] && cause=wakeup || cause=timer
		# The waker runs on the other CPU, and only a timer is held up by interrupts being off.
		delay --wait $wait --length 3000 silent
		within "$wait: the delay is what the task measured" "$(reported_ns)" "$late_ns" 2
		# Scans are at least a quarter of the grace of 250 us apart.
		like "$wait: it is noticed while it lasts, for the task's CPU" "$(head -n 1 <<<"$trace")" \
			"task_late: comm=control .*target_cpu=000 delay=(2[5-9]|3[01]).... .*cause=$cause"
		seen_by_nmi "$wait: an NMI finds the spin" 'cpu_sample: comm=archiver .*ip=plant_calibrate.* irqs_off=1'
	done
}

# On Linux 7.3 such a timer is neither run nor cancelled.
timer_in_the_past() {
	mkfifo fifo
	: >"$ONE/trace"
	bash -c 'echo -n control >/proc/self/comm; read -rt 0.000001 <>fifo; : <fifo' &
	sleep 0.05
	: >fifo
	wait $!
	trace=$(grep -v '^#' "$ONE/trace")
	is "a timer that was armed in the past does not make the next sleep late" \
		"$(lines 'task_late: .*cause=timer')" 0
}

gate() {
	delay nothing
	is "without a delay nothing is recorded" "$trace" ""

	delay loop
	is "calls are recorded on the late task's CPU alone" "$(lines '\[001\].*function_call:')" 0
	check "and are those of the loop" test "$(lines 'plant_scan_entry <-plant_scan')" -gt 100
	like "the gate shuts when the task runs" "$(tail -n 1 <<<"$trace")" \
		'task_ran_late: comm=control'
	is "each sample has its stack" "$(lines '=> ksys_write')" "$(lines 'cpu_sample: comm=archiver .*user=0')"

	delay migrate
	like "the gate follows the task to another CPU" \
		"$(sed -n 's/.*cpu_sample: comm=\([a-z]*\) .*/\1/p' <<<"$trace" | uniq | xargs)" 'archiver.* indexer$'
}

budget() {
	echo 10 >"$ONE/late/call_burst"
	echo 3 >"$ONE/late/call_budget"
	delay loop
	check "the budget bounds the calls" \
		test "$(lines function_call:)" -le $((10 + 3 * $(lines cpu_sample:)))
	is "after each mark, no call comes before the next sample" \
		"$(grep -oE 'calls_skipped|function_call|cpu_sample' <<<"$trace" | grep -A 1 calls_skipped |
			sort -u | xargs)" "-- calls_skipped cpu_sample"
	echo 128 >"$ONE/late/call_burst"
	echo 32 >"$ONE/late/call_budget"
}

other_users() {
	mkdir "$TWO"
	echo 4000 >"$TWO/late/grace_us"
	echo 1 >"$TWO/events/late/task_late/enable"
	echo control >"$TWO/late/tasks"
	delay preempt
	is "two watchers each see their own events" "$(lines task_late:) $(grep -c task_late: "$TWO/trace")" "1 1"
	rmdir "$TWO"

	: >"$ONE/trace"
	perf stat -x, -o counts -a -e function:function_call --filter 'ip.function == plant_check_slot' \
		-e late:task_ran_late --filter 'comm == "control"' ./plant preempt >/dev/null
	is "perf counts calls through a shut gate, and the watcher's events" \
		"$(grep '^[0-9]' counts | cut -d, -f1 | xargs)" "200 1"
}

counts() {
	: >"$ONE/late/tasks"
	echo control >"$ONE/late/tasks"
	delay --cycles 50 preempt
	local line waits hist

	line=$(grep comm=control "$ONE/late/stats")
	like "the counts outlive the task, and hold its worst delay" "$line" " max=$(reported_ns) "
	waits=${line#*waits=} hist=${line#*hist=}
	within "there is a wait for each cycle" "${waits%% *}" 54 6
	is "and each is in the histogram" \
		"$(tr , '\n' <<<"${hist%% *}" | awk -F: '{ sum += $2 } END { print sum }')" "${waits%% *}"

	: >"$ONE/late/tasks"
	echo 1 >"$ONE/late/max_tasks"
	echo 'kworker*' >"$ONE/late/tasks"
	like "tasks that find no room are counted" "$(head -n 1 "$ONE/late/stats")" '^missed=[1-9]'
	echo control >"$ONE/late/tasks"
}

hotplug() {
	echo 0 >/sys/devices/system/cpu/cpu1/online
	delay silent
	within "on one CPU a delay with interrupts off is still measured" "$(reported_ns)" "$late_ns" 2
	is "though not seen into" "$(lines irqs_off=1)" 0
	echo 1 >/sys/devices/system/cpu/cpu1/online
	delay silent
	like "a CPU that returns is a monitor again" "$(head -n 1 <<<"$trace")" '\[001\].* task_late:'
	seen_by_nmi "and sees into the delay" irqs_off=1
}

# With -icount, waiting for a page from the host can take the guest minutes, which a
# running watcher would fill with interrupts.
cat /usr/bin/{awk,cut,grep,head,mkdir,rmdir,sed,sort,tail,tr,uniq,xargs,bash,echo,rm,mktemp,mkfifo,sleep} >/dev/null
cp "$(type -P plant)" function_call /tmp
cd /tmp || exit
./function_call -r function_call.tracepoint.throttled_wakeup_is_not_stranded >"$OUT/stranded.tap" 2>&1

insmod "$MODULES/plant.ko"
perf stat -x, -o /dev/null -a -e late:task_late --filter 'pid == 0' ./plant nothing >/dev/null
echo a | grep -E a | sed s/a/b/ | awk 1 | sort | xargs >/dev/null
mkdir "$ONE"
echo mono >"$ONE/trace_clock"
echo all >"$ONE/late/gate"
echo 1 >"$ONE/late/stacks"
echo 'ip.function ~ "plant_*"' >"$ONE/$CALL/filter"
echo 'late:* !late:task_ran sched:sched_switch function:function_call' >"$ONE/set_event"
echo control >"$ONE/late/tasks"
# An NMI that nobody claims must not pass unnoticed.
! has_nmi || echo 1 >/proc/sys/kernel/unknown_nmi_panic

ways_to_wait
timer_in_the_past
gate
budget
other_users
counts
hotplug
rmdir "$ONE"
is "removing the instance leaves nothing patched" "$(<"$TRACING/enabled_functions")" ""
