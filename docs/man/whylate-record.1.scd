whylate-record(1)
; SPDX-License-Identifier: GPL-2.0-or-later

# NAME

whylate-record - record scheduler events and kernel calls, or wait for one long delay

# SYNOPSIS

*whylate record* [_options_] [*--* _COMMAND_...]

# DESCRIPTION

Records every CPU until _COMMAND_ ends, *--duration* is over, or it is interrupted. The whole
machine is recorded, because the culprit is usually another task. It needs root.

The file is a trace.dat that *trace-cmd*(1) and KernelShark open too. It carries its own symbols
and task names, so it can be explained on another machine, without root. Since it holds kernel
addresses, only its owner can read it. A failed recording leaves an earlier file of that name as
it was.

Calls come from the event function:function_call where the kernel has it, and from the function
tracer otherwise. Recording uses a tracefs instance of its own, and does not disturb other tracing.

With *--threshold* it is a flight recorder, cheap enough to leave running: the buffers wrap and
nothing is written until a delay is longer than the threshold, SIGUSR1 arrives, or a line is
written to _trace_marker_. To go on after that, use *whylate-watch*(1).

# OPTIONS

*-o*, *--output* _FILE_
	Where to save. The default is _whylate.dat_.

*--detail* *events*|*calls*|*graph*|*late*
	*events* records the scheduler, interrupts and timers, with a kernel stack where a task is being
	kept waiting. *calls* adds every kernel function call. *graph* adds their returns too, which
	makes a function's time certain and costs the most. The default is *calls*, or *events* with
	*--threshold*. *late* records events, stacks and calls only while a chosen task is late, and
	is cheap enough to leave on; it needs a kernel with whylate's patches.

*--grace* _TIME_
	With *--detail late*, how late a task must be before recording starts: from 20us
	to 10s. The default is a quarter of *--threshold* and at most 1ms, or 250us without one.

*--task* _T_
	The task of interest: a thread id, or else a task name or glob. May repeat. The recording
	remembers it; the default is _COMMAND_ and its descendants.

*--pid* _PID_, *--cgroup* _GLOB_, *--rt*, *--any-priority*
	Choose tasks by process, cgroup or policy: see CHOOSING TASKS in *whylate*(1).

*--cpu* _LIST_
	Record only these CPUs, such as 0,2-5.

*--functions* _GLOB_
	Record only calls of these functions; the others run at full speed. May repeat.

*--duration* _TIME_
	Stop after this long.

*--threshold* _TIME_
	Write nothing until a delay is longer than this, then save and stop.

*--blocked*
	Count waits for locks and devices as delays too.

*--cycles*, *--span* _GLOB_, *--chain*
	Record what it takes to explain whole cycles, marked spans, or chains of wake-ups: see
	CHOOSING WINDOWS in *whylate*(1). With the first two, *--threshold* is the deadline.

*--max-size* _SIZE_
	Stop when the events take this much before compression. A recording also stops at three
	quarters of the free disk space and, on a tmpfs, at half of the available memory.

*--buffer* _SIZE_
	The size of the kernel's buffer for each CPU, such as 16M. The default is 4M for events and
	16M with calls, but at most a sixteenth of the memory in all.

*--stacks* *kernel*|*user*
	Take a stack at each sleep and wake-up, for *whylate-sleep*(1).

*--as-user*
	Under sudo, run _COMMAND_ as the user who ran that, not as root.

*--json*
	Print one JSON document in place of text. _COMMAND_'s own output goes to standard error.

*-h*, *--help*
	Show a summary of the options.

# EXAMPLES

Record a program from start to end:

; sh guest
```
sudo whylate record -- ./player song.flac
```

Watch a running task for a second, and save only if it is more than 2 ms late:

; sh guest
```
sudo whylate record --task audio --threshold 2ms --duration 1s
```

# SEE ALSO

*whylate*(1), *whylate-watch*(1), *whylate-explain*(1), *whylate-check*(1)
