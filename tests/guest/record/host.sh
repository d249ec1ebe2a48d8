# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# Judges what guest.sh left in $SCRATCH.
. "$(dirname "${BASH_SOURCE[0]}")/../../harness/tap.sh"
cd "$SCRATCH" || exit

# ended WHAT NAME STATUS REGEX: the job's status and standard error.
ended() {
	like "$1" "status $(<"$2.status"): $(<"$2.err")" "^status $3: .*$4"
}

# untouched WHAT NAME: tracefs is as it was at `state before`.
untouched() {
	same_files "$1" "$2.state" before.state
}

# planted NAME KEY: from the line that plant printed.
planted() {
	grep -h '^{"kind"' "$1.err" | jq -r ".$2"
}

# events NAME [OPTION...]: the recording's stream, as an array in NAME.events.
events() {
	"$WHYLATE" stream "$1.dat" --json "${@:2}" | jq -s . >"$1.events"
}

# caught WHAT NAME [EXPLAIN_OPTION...]: the threshold froze the buffers on the planted delay.
caught() {
	local late

	late=$(planted "$2" "${LATENESS:-late_ns}")
	"$WHYLATE" explain "$2.dat" --json "${@:3}" >"$2.json" 2>>"$2.err"
	jq_true "$1" "$2.out" '
		def near: . > $late * 0.95 and . < $late * 1.05;
		.stopped_by == "threshold" and (.worst_delay_ns | near) and
		($explained[0].windows[0].duration_ns | near)' \
		--argjson late "${late:-0}" --slurpfile explained "$2.json" ||
		note "$(<"$2.err")" "$(jq -c '.windows[0]' "$2.json")"
}
