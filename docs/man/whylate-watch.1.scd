whylate-watch(1)
; SPDX-License-Identifier: GPL-2.0-or-later

# NAME

whylate-watch - keep watch for days: explain each delay as it happens, and keep the worst

# SYNOPSIS

*whylate watch* [_options_] [*--* _COMMAND_...]

# DESCRIPTION

Watches until _COMMAND_ ends, *--duration* is over, or it is interrupted. It needs root.

A delay longer than the threshold is a _catch_. So is a line written to _trace_marker_. Each catch
prints a line with its verdict, and watching goes on meanwhile. Catches that one fix would cure are
one _finding_. The worst recording of each of the worst findings is kept, for *whylate-explain*(1),
and the last output is a table of them. SIGUSR1 saves the latest events in a file of their own.

Memory and disk are bounded. In a storm of delays the worst are explained and the rest are counted.

The systemd unit _whylate-watch.service_, which is installed disabled, watches every real-time task
and keeps its recordings in _/var/lib/whylate_.

# OPTIONS

*-o*, *--output* _DIR_
	Where to keep recordings. The default is _whylate-catches_. Files of an earlier watch stay.

*--threshold* _TIME_
	Catch every longer delay. Without it, each new worst delay is a catch.

*--keep* _N_
	Keep a recording of each of the _N_ worst findings. The default is 10.

*--metrics* _FILE_
	Replace _FILE_ every two seconds with the figures so far, in Prometheus's text format.

*--task* _T_, *--pid* _PID_, *--cgroup* _GLOB_, *--rt*, *--any-priority*
	Whom to watch: see CHOOSING TASKS in *whylate*(1). The default is _COMMAND_ and its
	descendants, or else every task.

*--blocked*, *--cycles*, *--span* _GLOB_, *--chain*
	What to measure: see CHOOSING WINDOWS in *whylate*(1). With *--cycles* or *--span*, the
	threshold is the deadline.

*--detail* *events*|*calls*|*graph*|*late*, *--grace* _TIME_
	As in *whylate-record*(1). The default is *events*.

*--functions* _GLOB_, *--cpu* _LIST_, *--buffer* _SIZE_, *--duration* _TIME_, *--as-user*
	As in *whylate-record*(1).

*--json*
	Print one JSON object for each catch, and one for the summary, each on a line. _COMMAND_'s own
	output goes to standard error.

*-h*, *--help*
	Show a summary of the options.

# EXAMPLES

Watch a program from start to end:

; sh guest
```
sudo whylate watch --threshold 2ms -- ./player song.flac
```

# SEE ALSO

*whylate*(1), *whylate-record*(1), *whylate-explain*(1), *whylate-diff*(1)
