#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
#
# usage: text-guest.sh [small]
#
# Runs in the guest: saves recordings of a planted delay both as text and as binary files.
# "small" keeps only their ends and the symbols that they use, for the fuzzers' seeds.
set -eu

small=${1-}
tracefs=/sys/kernel/tracing
insmod "$MODULES/plant.ko"
cp "$(type -P plant)" /tmp
mkdir /tmp/files
cd /tmp/files

set_control() {
	echo "$2" >"$tracefs/$1" || { echo "cannot write $2 to $1" >&2 && return 1; }
}

record() {
	set_control trace ''
	set_control tracing_on 1
	/tmp/plant --cycles 4 preempt >/dev/null
	set_control tracing_on 0
}

# text FILE OPTION...
text() {
	local option

	for option in "${@:2}"; do set_control "options/$option" 1; done
	cat "$tracefs/trace" >"$1"
	for option in "${@:2}"; do set_control "options/$option" 0; done
}

# Reading the binary form empties the buffer, so it comes last.
extract() {
	trace-cmd extract -o "$1" >/dev/null 2>&1
}

trace_events() {
	local event

	set_control tracing_on 0
	set_control trace_clock mono
	for event in sched/sched_{switch,waking,wakeup,wakeup_new,process_fork,process_exec} task \
		irq/softirq_{entry,exit} irq_vectors/local_timer_{entry,exit} \
		timer/hrtimer_{start,expire_entry,expire_exit} power/cpu_idle; do
		set_control "events/$event/enable" 1
	done
	set_control current_tracer "$1"
}

if [[ $small ]]; then
	grep -E ' (_stext|_text|vfs_write|proc_reg_write|hrtimer_wakeup|_*schedule|rcu_note_context_switch)$|plant_' \
		/proc/kallsyms >kallsyms
	mount --bind kallsyms /proc/kallsyms
	set_control buffer_size_kb 8
else
	cat /proc/kallsyms >kallsyms
fi

functions='plant_* vfs_write proc_reg_write schedule rcu_note_context_switch hrtimer_wakeup'
set_control set_ftrace_filter "$functions"
trace_events function
set_control events/sched/sched_waking/trigger 'stacktrace if comm == "control"'
record
set_control events/sched/sched_waking/trigger '!stacktrace'
text trace.txt
text offsets.txt sym-offset record-tgid
text latency.txt latency-format
extract trace.dat

set_control set_ftrace_filter "$functions"
trace_events function_graph
record
text graph.txt funcgraph-abstime funcgraph-proc funcgraph-tail latency-format
text graph-bare.txt funcgraph-abstime
text graph-untimed.txt
extract graph.dat

set_control set_event ''
set_control set_ftrace_filter "$functions"
set_control current_tracer wakeup_rt
set_control tracing_max_latency 0
record
text wakeup.txt
set_control current_tracer nop

perf_record() {
	perf record -q -N -B --synth=no -e sched:sched_switch,sched:sched_waking,sched:sched_wakeup \
		"$@" -- /tmp/plant --cycles 4 preempt
}

if [[ $small ]]; then
	perf_record -g -z -o perf-zstd.data >/dev/null
	perf_record -o - 2>/dev/null >perf-pipe.data
	perf_record -g -o perf.data >/dev/null
	# Unlike "extract", this saves only the formats of its own events.
	trace-cmd record --file-version 6 -o small.dat -C mono -p function -l 'plant_*' \
		-e sched_switch -e sched_wakeup -e sched_waking -R stacktrace -e 'hrtimer_[se]*' \
		-e 'softirq_e*' -e 'local_timer_*' /tmp/plant --cycles 4 preempt >/dev/null 2>&1
else
	perf_record -g -a -o perf.data >/dev/null
fi
chmod a+r ./*
cp ./* "$OUT"
