# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# For the benchmarks that run tests/guest/record/cost.sh.

TOP=$(cd "$(dirname "$0")/../.." && pwd -P)
WHYLATE=${WHYLATE:-$TOP/build/whylate}
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

# measure 'PART [ARGUMENT]' GUEST_OPTION...
measure() {
	local part

	read -ra part <<<"$1"
	"$TOP/tests/harness/guest" --faithful --timeout 3000 --out "$out" "${@:2}" \
		"$TOP/tests/guest/record/cost.sh" "${part[@]}" >"$out/${part[0]}"
}

# judge PART PROGRAM: the awk program finds the figures in got[], and may call verdict().
judge() {
	awk 'function verdict(holds, target) {
			missed += !holds
			return (holds ? "within " : "MISSES ") target
		}
		{ got[$1] += $2 }
		END { '"$2"'; exit missed > 0 }' "$out/$1"
}

# run_parts PART...: fails if any does.
run_parts() {
	local part status=0

	for part; do
		"$part" || status=1
	done
	return $status
}
