whylate(1)
; SPDX-License-Identifier: GPL-2.0-or-later

# NAME

whylate - explain why a task ran late

# SYNOPSIS

*whylate* [_record options_] *--* _COMMAND_...

*whylate* _NAME_ [_options_]

# DESCRIPTION

A task ran late: what was the CPU doing meanwhile? whylate records kernel function calls beside
scheduler, interrupt and timer events, finds the worst delays, and says where their time went. What
a trace cannot show is called unknown, with advice on what to record next.

The first form records _COMMAND_, with the options of *whylate-record*(1), and then explains its
worst delay.

# COMMANDS

*whylate-record*(1)
	Record scheduler events and kernel calls, or wait for one long delay.

*whylate-watch*(1)
	Keep watch for days: explain each delay as it happens, and keep the worst.

*whylate-explain*(1)
	Say where the time of the worst delay went.

*whylate-latency*(1)
	List each task's scheduling delays.

*whylate-diff*(1)
	Compare two recordings, to see whether a fix worked.

*whylate-stream*(1)
	Print every call and event in time order.

*whylate-sleep*(1)
	Show where tasks slept, for how long, and who woke them.

*whylate-count*(1)
	Count a command's calls of kernel functions.

*whylate-export*(1)
	Write a page that shows the worst delays, or a trace for Perfetto.

*whylate-check*(1)
	Say what this kernel allows, and the remedy for each lack.

# OPTIONS

*-h*, *--help*
	List the commands. After a command's name, list its options.

*--version*
	Show the version.

# ARGUMENTS

_FILE_
	A trace.dat, a perf.data, a Perfetto trace or the text of a trace, told by its content. It
	may be compressed, or in an archive. The default is
	_whylate.dat_, and - is standard input. Several files on one clock are merged.

_TIME_
	A length with its unit: 200us, 1.5ms, 10s, 2h.

_SIZE_
	A number of bytes with its unit: 512K, 16M, 1G.

_SECONDS_
	A timestamp of the trace, such as 2.700688.

# CHOOSING TASKS

Every command that takes *--task* takes these too. A task is chosen if any of the first three
matches it, and each of them may repeat.

*--task* _T_
	One thread by its id, or the threads whose name matches a glob.

*--pid* _PID_
	Every thread of a process, those started later too.

*--cgroup* _GLOB_
	Every task in the cgroups (version 2) whose path matches, or below them.

*--rt*
	Count a task only while it has a real-time or deadline policy. A boost by priority
	inheritance is no policy.

*--any-priority*
	Where a name, _COMMAND_, *--pid* or *--cgroup* chooses real-time threads along with others,
	*explain*, *export* and *watch* put the real-time ones first. This turns that off.

A recording remembers how its tasks were chosen. Without these options, *explain*, *export*, *diff*
and *sleep* use that choice.

# CHOOSING WINDOWS

A window is the stretch of one task's life that is ranked and explained. By default it is a delay:
see TERMS. A marker is a line that a program writes to _/sys/kernel/tracing/trace_marker_.

*--blocked*
	A wait for a lock or a device counts from its start: from a sleep in state D, or on a
	mutex's futex, to running.

*--cycles*
	One whole piece of work: from when the task should have woken for it until it sleeps to
	wait for the next, or writes a marker.

*--span* _GLOB_
	From a marker _B|PID|NAME_, whose name matches, to the same thread's marker _E_.

*--chain*
	Where the task's waker was itself woken, or kept waiting, during the task's sleep, begin
	when that one was due; and so on outwards.

# TERMS

due
	When the task should have run: the expiry of its own timer, its wake-up, or its preemption.

delay
	From due to running. Ranking is by delay.

wait
	From runnable to running: the figure of *perf-sched*(1). It misses a timer that fired late.

culprit
	The task that had the CPU, or ended a wait for a lock.

finding
	The delays that share a cause, reason, culprit and function, so that one fix should cure them.

# EXIT STATUS

0
	Done.

1
	A delay, cycle or span was over *--max*.

2
	Wrong usage, or the job could not be done. The message names the cause and the next step.

3
	The file is damaged, and the result covers the part that could be read; or lost events leave
	*--max* undecided.

Where several apply, 2 wins over 1, and 1 over 3. Results go to standard output, progress and
warnings to standard error.

# ENVIRONMENT

*NO_COLOR*
	If set, the output has no colour.

*TMPDIR*
	Where input from a pipe or a packed file is kept while it is read. The default is _/var/tmp_.

# EXAMPLES

Record a program and explain its worst delay:

; sh guest
```
sudo whylate -- ./player song.flac
```

# SEE ALSO

*trace-cmd*(1), *perf-sched*(1), *rtla*(1)
