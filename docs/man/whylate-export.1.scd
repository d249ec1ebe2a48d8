whylate-export(1)
; SPDX-License-Identifier: GPL-2.0-or-later

# NAME

whylate-export - write a page that shows the worst delays, or a trace for Perfetto

# SYNOPSIS

*whylate export* [_options_] [_FILE_...] *--format* _FORMAT_ *-o* _OUT_

*whylate export* [_options_] _DIR_ *--format html* *-o* _OUT_

# DESCRIPTION

*html* is one small page that works offline and can be attached to a bug report: each of the worst
windows, with its verdict and its timeline, and an overview of all tasks. *perfetto* is the whole
trace in Perfetto's own format, with those windows marked.

A _DIR_ that *whylate watch* has filled becomes one page of its findings. A recording in it that
cannot be read is left out, and the exit status is then 3.

# OPTIONS

*--format* *html*|*perfetto*
	What to write.

*-o*, *--output* _OUT_
	The file to write, or - for standard output. It is replaced only once the new one is whole.

*--top* _N_
	Take the worst _N_ windows. The default is 10, or 1 of each recording in _DIR_.

*--at* _SECONDS_
	Take the windows that contain this trace timestamp.

*--blocked*
	Rank waits for locks and devices too: from a sleep in state D, or in a futex, to running.

*--cycles*, *--span* _GLOB_, *--chain*
	Rank whole cycles or marked spans in place of delays, or begin each window with the tasks
	that woke its task: see CHOOSING WINDOWS in *whylate*(1).

*--task* _T_
	Only this task.
	_T_ is a thread id, or else a task name or glob. May repeat.

*--pid* _PID_, *--cgroup* _GLOB_, *--rt*, *--any-priority*
	Choose tasks by process, cgroup or policy: see CHOOSING TASKS in *whylate*(1).

*--kallsyms* _FILE_
	A copy of the traced kernel's _/proc/kallsyms_, for a file that has no symbols.

*--same-clock*
	Merge files that do not name their clock.

*-h*, *--help*
	Show a summary of the options.

# EXAMPLES

Make a page from a recording:

; sh guest
```
sudo whylate record --detail events -- ./player song.flac
whylate export --format html -o report.html
```

# SEE ALSO

*whylate*(1), *whylate-explain*(1)
