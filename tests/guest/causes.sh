# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# Plants delays in a guest, records them, and judges whylate's explanations on the host.

# shellcheck source=../harness/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/../harness/tap.sh"

# judge NAME: one of the delays that record-plants.sh planted.
judge() {
	local blocked=() verdicts verdict what detail

	[[ ! $1 =~ ^(mutex|futex|chain|inversion)\. ]] || blocked=(--blocked)
	run "$WHYLATE" explain --json "${blocked[@]}" --task "$(jq .tids.victim "$SCRATCH/$1.json")" \
		"$SCRATCH/${1##*.}.dat"
	if ((status != 0)) || ! verdicts=$(jq -r --arg name "$1" --slurpfile planted "$SCRATCH/$1.json" \
		-f "$TOP/tests/guest/causes.jq" "$STDOUT"); then
		fail "$1: is explained" "status $status: $stderr"
		return
	fi
	while IFS=$'\t' read -r verdict what detail; do
		if [[ $verdict == true ]]; then pass "$1: $what"; else fail "$1: $what" "$detail"; fi
	done <<<"$verdicts"
}

# plant_and_judge 'GUEST OPTIONS' KIND[+WAIT].DETAIL...
plant_and_judge() {
	local options name

	read -ra options <<<"$1"
	in_guest "records the plants ($1)" --icount --timeout 550 "${options[@]}" \
		"$TOP/tests/guest/record-plants.sh" "${@:2}"
	for name in "${@:2}"; do
		judge "$name"
	done
}
