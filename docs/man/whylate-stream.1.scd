whylate-stream(1)
; SPDX-License-Identifier: GPL-2.0-or-later

# NAME

whylate-stream - print every call and event in time order

# SYNOPSIS

*whylate stream* [_options_] [_FILE_...]

*whylate stream* *--live* [_options_] [*--* _COMMAND_...]

# DESCRIPTION

Prints the events of all CPUs in one time order, a line each: the time, the CPU, the running task,
its flags, the event and its fields. A call reads the same whichever mechanism recorded it.

The flags are *d* for interrupts off, *N* for a reschedule due, *h*, *s* or *z* in a hardirq,
softirq or NMI, and the preempt count. Gaps where events were lost are shown whatever *--task* and
*--event* select.

# OPTIONS

*--from* _SECONDS_
	Start at this trace timestamp, inclusive.

*--to* _SECONDS_
	End with this trace timestamp, inclusive.

*--cpu* _LIST_
	Only these CPUs, such as 0,2-5.

*--event* _GLOB_
	Only these events, by name or as SYSTEM:NAME. May repeat.

*--live*
	Trace this machine and print events as they happen, in place of reading a file, until
	interrupted or until a _COMMAND_ given after *--* ends. It needs root. A slow reader loses
	events, and is told so; it never stalls the machine.

*--detail* *events*|*calls*|*graph*
	With *--live*: what to trace, as in *whylate-record*(1).

*--functions* _GLOB_
	With *--live*: only calls of these functions. May repeat.

*--duration* _TIME_
	With *--live*: stop after this long.

*--buffer* _SIZE_
	With *--live*: the size of the kernel's buffer for each CPU.

*--as-user*
	With *--live*: under sudo, run _COMMAND_ as the user who ran that, not as root.

*--task* _T_
	Only this task.
	_T_ is a thread id, or else a task name or glob. May repeat.

*--pid* _PID_, *--cgroup* _GLOB_, *--rt*, *--any-priority*
	Choose tasks by process, cgroup or policy: see CHOOSING TASKS in *whylate*(1).

*--kallsyms* _FILE_
	A copy of the traced kernel's _/proc/kallsyms_, for a file that has no symbols.

*--same-clock*
	Merge files that do not name their clock.

*--json*
	Print one JSON object a line.

*-h*, *--help*
	Show a summary of the options.

# EXAMPLES

List the task switches on one CPU:

; sh guest
```
sudo whylate record --detail events -- ./player song.flac
whylate stream --cpu 0 --event sched_switch
```

# SEE ALSO

*whylate*(1), *whylate-explain*(1), *trace-cmd-report*(1)
