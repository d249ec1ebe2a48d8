#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
#
# usage: ftracetest.sh CASE...
#
# In a guest: runs the kernel's ftracetest cases, named from its test.d, and prints
# "CASE RESULT..." for each. A case has two results if it runs in an instance as well.
set -u

cp -r "$KERNEL/source/tools/testing/selftests/ftrace" /tmp/ftrace
cd /tmp/ftrace/test.d || exit

../ftracetest -v "$@" >/tmp/log 2>&1
cut -c 1-200 /tmp/log >"$OUT/ftracetest.log"

# ftracetest prints descriptions: those of the cases in order, then again for instances.
awk -F '\t' -v cases="$*" '
	BEGIN { count = split(cases, name, " ") }
	/^\[[0-9]+\].*\[[A-Z]+\]$/ {
		sub(/^\[[0-9]+\] *(\(instance\))? */, "", $1)
		gsub(/[][]/, "", $NF)
		if (++seen <= count)
			number[$1] = seen
		results[number[$1]] = results[number[$1]] " " $NF
	}
	END { for (i = 1; i <= count; i++) print name[i] results[i] }' /tmp/log
