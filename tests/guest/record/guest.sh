# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# For the guest's side of the recorder's tests. Results gather in the guest's own /tmp, and reach
# $OUT when the script ends.

T=/sys/kernel/tracing
mkdir /tmp/results && cd /tmp/results || exit
trap 'cp -r /tmp/results/. "$OUT"' EXIT
insmod "$MODULES/plant.ko"
# Under --icount, waiting for a file of the host takes unknown guest time.
mkdir /tmp/bin
cp "$WHYLATE" "$(type -P plant)" "$(type -P crowd)" /tmp/bin
PATH=/tmp/bin:$PATH
sh -c 'whylate --version; sleep 0' >/dev/null

# job NAME COMMAND...: keeps its output and status as NAME.out, NAME.err and NAME.status.
job() {
	"${@:2}" >"$1.out" 2>"$1.err"
	echo $? >"$1.status"
}

# record NAME OPTION...: into NAME.dat.
record() {
	job "$1" whylate record -o "$1.dat" --json "${@:2}"
}

# start NAME OPTION...: the same in the background. Returns once it records, with $recorder set.
start() {
	launch "$1" whylate record -o "$1.dat" --json "${@:2}"
}

# launch NAME COMMAND...: as start, for any command that records.
launch() {
	rm -f "$1.err"
	"${@:2}" >"$1.out" 2>"$1.err" &
	recorder=$!
	until [[ -s $1.err && $(<"$1.err") == *recording* ]] || ! kill -0 "$recorder"; do
		sleep 0.1
	done
}

# finish NAME PID
finish() {
	wait "$2"
	echo $? >"$1.status"
}

# now_ms: since the boot.
now_ms() {
	local seconds

	read -r seconds _ </proc/uptime
	echo "$((10#${seconds/./}0))"
}

# kill_and_look NAME: SIGKILL for $recorder, and two seconds later the state NAME.
kill_and_look() {
	kill -KILL "$recorder"
	sleep 2 &
	wait "$recorder" $! 2>/dev/null
	state "$1"
}

# state NAME: all that a recorder could leave changed, as NAME.state.
state() {
	local file

	echo $T/instances/* >"$1.state"
	for file in dynamic_events set_event current_tracer tracing_on trace_clock \
		trace_options set_ftrace_filter set_event_pid enabled_functions error_log \
		events/ftrace/print/trigger events/sched/sched_switch/trigger; do
		printf '%s: %s\n' "$file" "$(<"$T/$file")"
	done >>"$1.state"
	# The size that its next user gets: "7 (expanded: 1408)" may become 1408, or a page more.
	awk '{ print int($NF / 16) }' $T/buffer_size_kb >>"$1.state"
}
