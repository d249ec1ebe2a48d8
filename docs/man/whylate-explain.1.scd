whylate-explain(1)
; SPDX-License-Identifier: GPL-2.0-or-later

# NAME

whylate-explain - say where the time of the worst delay went

# SYNOPSIS

*whylate explain* [_options_] [_FILE_...]

# DESCRIPTION

Finds the worst window, from when a task was due to when it ran, and gives each nanosecond of it
one cause. The verdict comes first; the causes, the functions that held the time and their call
path follow. The causes say what the CPU was:

*blocked*
	Not wanted: the task waited for a lock or a device.

*hardirq, softirq*
	In that handler.

*irqs-off*
	Running with interrupts off.

*throttled*
	Withheld by a cgroup's quota, the fair server or another limit.

*idle-exit*
	Leaving idle.

*scheduler*
	Switching tasks.

*higher-priority*
	Running a task that outranks this one.

*preempt-off*
	In kernel code that did not give way.

*run-queue*
	Running a peer in its fair turn.

*running*
	Running the task's own work, in a cycle, a span or a chain.

*unknown*
	Not shown by this trace.

A cause that was reached by ruling others out is called inferred, and the other suspects are
named. Where the worst window is little longer than the usual one, the report says that there is
nothing notable.

A call without its return does not show where a silent gap lay, so a function may come with others
that could hold its time. Record with *--detail graph* to be certain.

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
