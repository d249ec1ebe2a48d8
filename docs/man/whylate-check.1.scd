whylate-check(1)
; SPDX-License-Identifier: GPL-2.0-or-later

# NAME

whylate-check - say what this kernel allows, and the remedy for each lack

# SYNOPSIS

*whylate check* [_options_]

# DESCRIPTION

Looks at the running kernel, and without *--clean* changes nothing. It checks permissions,
lockdown, the options that tracing needs, whylate's kernel patches, hidden symbols, the clocksource
and other tracers. Without root it can see only a part. The exit status is 2 if nothing can be
recorded.

# OPTIONS

*--clean*
	Check nothing, but remove what killed runs have left in tracefs. The exit status is 2 if
	something stays.

*--json*
	Print one JSON document in place of text.

*-h*, *--help*
	Show a summary of the options.

# EXAMPLES

Before a first recording:

; sh guest
```
sudo whylate check
```

# SEE ALSO

*whylate*(1), *whylate-record*(1)
