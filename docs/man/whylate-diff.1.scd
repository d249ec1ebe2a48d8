whylate-diff(1)
; SPDX-License-Identifier: GPL-2.0-or-later

# NAME

whylate-diff - say whether a fix worked

# SYNOPSIS

*whylate diff* [_options_] _BEFORE_ _AFTER_

# DESCRIPTION

Compares two traces. For each task's name it prints the median, the 99th percentile and the worst
delay of both sides. A _finding_ is a group of delays with the same cause, reason, culprit and
function; for each it says whether that went, came, grew or shrank. A *?* marks a change
with too few samples to tell it from chance.

Without options, each side has the tasks that it was recorded for, and both have the kind of window
that _BEFORE_ was recorded for. The exit status does not depend on the result: to hold a limit, use
*--max* of *whylate-latency*(1).

# OPTIONS

*--task* _T_
	Only this task, which both sides must have.
	_T_ is a thread id, or else a task name or glob. May repeat.

*--pid* _PID_, *--cgroup* _GLOB_, *--rt*, *--any-priority*
	Choose tasks by process, cgroup or policy: see CHOOSING TASKS in *whylate*(1).

*--blocked*, *--cycles*, *--span* _GLOB_, *--chain*
	Compare other windows than delays: see CHOOSING WINDOWS in *whylate*(1).

*--json*
	Print one JSON document in place of text.

*-h*, *--help*
	Show a summary of the options.

# EXAMPLES

; sh guest
```
sudo whylate record --detail events -o before.dat -- ./player song.flac
sudo whylate record --detail events -o after.dat -- ./player song.flac
whylate diff before.dat after.dat --task audio
```

# SEE ALSO

*whylate*(1), *whylate-explain*(1), *whylate-latency*(1)
