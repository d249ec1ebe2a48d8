whylate-explain(1)
; SPDX-License-Identifier: GPL-2.0-or-later

# NAME

whylate-explain - say where the time of the worst delay went

# SYNOPSIS

*whylate explain* [_options_] [_FILE_...]

# DESCRIPTION

Finds the worst _window_, which by default is a delay: the time from when a task should have run to
when it ran. Without *--task* it looks at the tasks that the recording was made for, or else at all.

The verdict comes first. Where the trace shows them, the reason behind it, the task that set it off
and a remedy follow. Then each nanosecond of the window gets one of these causes, with the functions
that held the time:

*blocked*
	The task waited for a lock or a device.

*hardirq, softirq*
	The CPU was in an interrupt handler or a softirq.

*irqs-off*
	Kernel code ran with interrupts off.

*throttled*
	A cgroup's quota or another limit withheld the CPU.

*idle-exit*
	The CPU was leaving idle.

*scheduler*
	The CPU was switching tasks.

*higher-priority*
	A task of higher priority had the CPU.

*preempt-off*
	Kernel code did not give way when it was asked to.

*run-queue*
	A task of the same rank had its fair turn.

*running*
	The task was at its own work, in a cycle, a span or a chain.

*unknown*
	The trace does not show why.

A cause that was reached by ruling others out is called inferred, and the other suspects are
named. Where the worst window is little longer than the usual one, the report says that there is
nothing notable.

A trace without returns does not show whether time was spent in a function or in its caller, so the
report says "probably" and lists the others. Record with *--detail graph* to be certain.

# OPTIONS

*--task* _T_
	Explain this task, not those that the recording was made for.
	_T_ is a thread id, or else a task name or glob. May repeat.

*--pid* _PID_, *--cgroup* _GLOB_, *--rt*, *--any-priority*
	Choose tasks by process, cgroup or policy: see CHOOSING TASKS in *whylate*(1).

*--kallsyms* _FILE_
	A copy of the traced kernel's _/proc/kallsyms_, for a file that has no symbols.

*--same-clock*
	Merge files that do not name their clock.

*--top* _N_
	Show the worst _N_ windows.

*--at* _SECONDS_
	Show the windows that contain this trace timestamp.

*--from* _SECONDS_, *--to* _SECONDS_
	Explain this stretch of the life of one thread, whatever it was doing.

*--blocked*
	Rank waits for locks and devices too: from a sleep in state D, or in a futex, to running.

*--cycles*, *--span* _GLOB_, *--chain*
	Rank whole cycles or marked spans in place of delays, or begin each window with the tasks
	that woke its task: see CHOOSING WINDOWS in *whylate*(1).

*--max* _TIME_
	Exit with status 1 if a ranked window is longer than this, and with 2 if there is none.
	With *--cycles* or *--span* it is the deadline.

*--json*
	Print one JSON document in place of text.

*-h*, *--help*
	Show a summary of the options.

# EXAMPLES

Record a program, then explain the three worst delays of one of its threads:

; sh guest
```
sudo whylate record -- ./player song.flac
whylate explain --task audio --top 3
```

# SEE ALSO

*whylate*(1), *whylate-record*(1), *whylate-latency*(1), *whylate-export*(1)
