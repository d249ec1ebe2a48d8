whylate-count(1)
; SPDX-License-Identifier: GPL-2.0-or-later

# NAME

whylate-count - count a command's calls of kernel functions

# SYNOPSIS

*whylate count* [_options_] *--* _COMMAND_...

# DESCRIPTION

Counts the calls that the kernel makes while _COMMAND_ and its descendants run, interrupts included.
It needs root, and a kernel with the event function:function_call.

# OPTIONS

*--functions* _GLOB_
	Count calls of these functions, in a row of their own. May repeat.

*--all-tasks*
	Count on the whole machine while _COMMAND_ runs.

*--by-function*
	Print a row for each function, most called first.

*--as-user*
	Under sudo, run _COMMAND_ as the user who ran that, not as root.

*--json*
	Print one JSON document in place of text. _COMMAND_'s own output goes to standard error.

*-h*, *--help*
	Show a summary of the options.

# EXAMPLES

See which file operations a command causes:

; sh guest
```
sudo whylate count --functions 'vfs_*' --by-function -- cat /proc/uptime
```

# SEE ALSO

*whylate*(1), *whylate-check*(1), *perf-stat*(1)
