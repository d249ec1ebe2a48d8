#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
#
# usage: cost.sh [peers]
#
# In a guest with -icount: prints "CASE INSTRUCTIONS", per call of an empty function.
set -eu
# shellcheck source=tests/guest/kernel/common.sh
. "$TOP/tests/guest/kernel/common.sh"

NEW=function:function_call
OLD=ftrace:function

# measure CASE CALLS [COMMAND...]: the command runs the one that makes the calls.
measure() {
	local elapsed_ns

	"${@:3}" sh -c "echo $2 >$CALLS/task" >/tmp/log 2>&1 || { cat /tmp/log >&2 && exit 1; }
	elapsed_ns=$(<"$CALLS/elapsed_ns")
	printf '%s %d.%d\n' "$1" $((elapsed_ns / $2)) $((elapsed_ns * 10 / $2 % 10))
}

# while_set FILE ON OFF COMMAND...
while_set() {
	echo "$2" >"$1"
	"${@:4}"
	echo "$3" >"$1"
}

# Neither ring may fill up, or the rest of the calls would be dropped cheaply.
record() {
	perf record -q --no-buildid --no-bpf-event --synth=no --overwrite -m 256 -o /tmp/perf.data -e "$@"
}

# On a stock kernel, with a calls.ko for it in $OUT.
if [[ ${1-} == peers ]]; then
	insmod "$OUT/calls.ko"
	measure stock-floor 100000 while_set "$CALLS/floor" 1 0
	measure kprobe-multi 100000 "$OUT/kprobe_multi" calls_empty 100000
	echo 'f:calls/empty calls_empty' >"$TRACING/dynamic_events"
	measure fprobe-count 100000 perf stat -e calls:empty
	echo mono >"$TRACING/trace_clock"
	measure fprobe-tracefs 100000 while_set "$TRACING/events/calls/empty/enable" 1 0
	exit
fi

insmod "$MODULES/calls.ko"
measure untraced 100000
measure count-other 100000 perf stat -e $NEW --filter 'ip.function ~ "vfs_*"'
measure unused 100000
measure floor 100000 while_set "$CALLS/floor" 1 0

measure old-count 20000 perf stat -e $OLD
measure old-count-4 2000 perf stat -e $OLD,$OLD,$OLD,$OLD
measure old-count-filtered 100000 perf stat -e $OLD --filter 'ip == calls_empty'
measure old-record 5000 record $OLD

echo mono >"$TRACING/trace_clock"
measure function-tracer 100000 while_set "$TRACING/current_tracer" function nop

# The peers are done: they would have had to share their call sites with this.
keep_patched
measure count 100000 perf stat -e $NEW
measure count-4 100000 perf stat -e $NEW,$NEW,$NEW,$NEW
measure count-filtered 100000 perf stat -e $NEW --filter 'ip.function == calls_empty'
measure record 20000 record $NEW
measure tracefs 100000 while_set "$EVENT/enable" 1 0
echo '!(ip.function ~ "unwind_* *orc_find* stack_trace_*")' >"$EVENT/filter"
measure tracefs-filtered 100000 while_set "$EVENT/enable" 1 0
