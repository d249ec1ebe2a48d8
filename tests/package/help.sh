# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# What --help lists, for the tests that hold the man pages and completions against it.

commands() {
	"$WHYLATE" --help | awk '/^Commands:/ { on = 1; next } !NF { on = 0 } on { print $1 }' | sort
}

# options_of [COMMAND]
options_of() {
	"$WHYLATE" "$@" --help | awk '/^Options:/ { on = 1; next } !NF { on = 0 }
		on && /^  -|^      -/ { print $1 ~ /,$/ ? $2 : $1 }' | sort
}
