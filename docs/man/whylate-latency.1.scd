whylate-latency(1)
; SPDX-License-Identifier: GPL-2.0-or-later

# NAME

whylate-latency - list each task's scheduling delays

# SYNOPSIS

*whylate latency* [_options_] [_FILE_...]

# DESCRIPTION

Prints a row for each task, worst delay first: how often it waited, its median and 99th percentile
delay, and when and on which CPU the worst one was. With *--task* it draws a histogram too.
Without options it lists the delays of every task, whatever the recording was made for.

A delay whose start is not in the trace, or that overlaps lost events, is not counted. A wait that
is still open at the end is reported as a lower bound.

# OPTIONS

*--task* _T_
	Only this task.
	_T_ is a thread id, or else a task name or glob. May repeat.

*--pid* _PID_, *--cgroup* _GLOB_, *--rt*, *--any-priority*
	Choose tasks by process, cgroup or policy: see CHOOSING TASKS in *whylate*(1).

*--kallsyms* _FILE_
	A copy of the traced kernel's _/proc/kallsyms_, for a file that has no symbols.

*--same-clock*
	Merge files that do not name their clock.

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

Fail a test run if a thread was ever more than a second late:

; sh guest
```
sudo whylate record --detail events -- ./player song.flac
whylate latency --task audio --max 1s
```

# SEE ALSO

*whylate*(1), *whylate-explain*(1), *perf-sched*(1)
