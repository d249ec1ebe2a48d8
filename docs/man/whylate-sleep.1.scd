whylate-sleep(1)
; SPDX-License-Identifier: GPL-2.0-or-later

# NAME

whylate-sleep - show where tasks slept, for how long, and who woke them

# SYNOPSIS

*whylate sleep* [_options_] [_FILE_...]

# DESCRIPTION

Joins the stack of each switch-out with the wake-up that ended it, and prints a row for each task,
state and stack, largest total first. Record with *--stacks* to get the stacks.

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

*--all-tasks*
	Every task, not just those that the recording was made for.

*--top* _N_
	Only the _N_ largest rows. Text shows 10 by default.

*--folded*
	Print folded stacks, in microseconds, for flame graph tools.

*--json*
	Print one JSON document in place of text.

*-h*, *--help*
	Show a summary of the options.

# EXAMPLES

Find where a program's threads sleep:

; sh guest
```
sudo whylate record --detail events --stacks kernel -- ./player song.flac
whylate sleep
whylate sleep --folded >sleeps.folded
```

# SEE ALSO

*whylate*(1), *whylate-record*(1)
