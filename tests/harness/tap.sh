# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# Helpers for tests that print TAP. A test starts with
#
#	. "$(dirname "$0")/../harness/tap.sh"
#
# and needs no ending: it exits non-zero if any assertion failed. Every assertion takes its
# description first, prints one result, and returns whether it held.
#
#	$TOP		the checkout
#	$WHYLATE	the program under test
#	$SCRATCH	an empty directory, removed at exit unless KEEP_SCRATCH is set

TOP=$(cd -P "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
WHYLATE=${WHYLATE:-$TOP/build/whylate}
SCRATCH=$(mktemp -d "${TMPDIR:-/tmp}/whylate-test.XXXXXX") || exit 1
export TOP WHYLATE SCRATCH

# Beside the scratch directory, so that a test finds only its own files in there.
tap_state=$SCRATCH.tap
mkdir "$tap_state" || exit 1

tap_finish() {
	local code=$?

	if declare -F cleanup >/dev/null; then
		cleanup
	fi
	# A file, not a variable: assertions also run in pipelines and subshells.
	[[ -e $tap_state/failed ]] && code=1
	rm -rf "$tap_state"
	if [[ ${KEEP_SCRATCH-} ]]; then
		note "scratch directory: $SCRATCH"
	else
		rm -rf "$SCRATCH"
	fi
	exit "$code"
}
trap tap_finish EXIT
trap 'exit 143' TERM
trap 'exit 130' INT

# note TEXT...: a comment in the log.
note() {
	local text

	for text; do
		printf '# %s\n' "${text//$'\n'/$'\n'# }"
	done
}

# pass WHAT
pass() {
	printf 'ok - %s\n' "${1//$'\n'/ }"
}

# fail WHAT [DETAIL...]
fail() {
	printf 'not ok - %s\n' "${1//$'\n'/ }"
	: >"$tap_state/failed"
	note "${@:2}"
	return 1
}

# skip WHAT WHY
skip() {
	printf 'ok - %s # SKIP %s\n' "$1" "${2:?a skip needs a reason}"
}

# run COMMAND...: sets $status, $stdout and $stderr. The same text, byte for byte, is in the
# files $STDOUT and $STDERR until the next run, check, must or expect.
STDOUT=$tap_state/stdout
STDERR=$tap_state/stderr
run() {
	status=0
	"$@" >"$STDOUT" 2>"$STDERR" || status=$?
	{ stdout=$(<"$STDOUT") stderr=$(<"$STDERR"); } 2>/dev/null # NUL bytes draw a warning
}

tap_fail_run() {
	fail "$1" "command: ${*:2}" "status: $status" "stdout: ${stdout:0:4000}" \
		"stderr: ${stderr:0:4000}"
}

# check WHAT COMMAND...: the command succeeds.
check() {
	run "${@:2}"
	if ((status == 0)); then pass "$1"; else tap_fail_run "$@"; fi
}

# must WHAT COMMAND...: as check, but the rest of the test makes no sense without it.
must() {
	check "$@" || exit 1
}

# expect WHAT STATUS REGEX COMMAND...: the command exits with STATUS, and its standard error
# matches the extended regular expression.
expect() {
	run "${@:4}"
	if ((status == $2)) && [[ $stderr =~ $3 ]]; then
		pass "$1"
	else
		tap_fail_run "$1" "${@:4}"
		note "wanted status $2 and stderr matching: $3"
		return 1
	fi
}

# is WHAT GOT WANTED
is() {
	if [[ $2 == "$3" ]]; then pass "$1"; else fail "$1" "   got: $2" "wanted: $3"; fi
}

# like WHAT TEXT REGEX
like() {
	if [[ $2 =~ $3 ]]; then pass "$1"; else fail "$1" "got: ${2:0:4000}" "wanted a match of: $3"; fi
}

# unlike WHAT TEXT REGEX
unlike() {
	if [[ $2 =~ $3 ]]; then fail "$1" "got: ${2:0:4000}" "wanted no match of: $3"; else pass "$1"; fi
}

# within WHAT GOT WANTED PERCENT: for integers.
within() {
	if [[ $2 =~ ^[0-9]+$ && $3 =~ ^[0-9]+$ ]] && ((($2 > $3 ? $2 - $3 : $3 - $2) * 100 <= $3 * $4)); then
		pass "$1"
	else
		fail "$1" "   got: $2" "wanted: $3, within $4%"
	fi
}

# same_files WHAT GOT_FILE WANTED_FILE
same_files() {
	if cmp -s "$2" "$3"; then pass "$1"; else fail "$1" "$(diff -u "$3" "$2" 2>&1 | head -n 40)"; fi
}

# jq_is WHAT FILE FILTER WANTED [JQ_OPTION...]: the filter's raw, compact output is WANTED.
jq_is() {
	local got

	if got=$(jq -rc "${@:5}" "$3" "$2" 2>&1) && [[ $got == "$4" ]]; then
		pass "$1"
	else
		fail "$1" "filter: $3" "   got: ${got:0:4000}" "wanted: $4" "input: $(head -c 2000 "$2")"
	fi
}

# jq_true WHAT FILE FILTER [JQ_OPTION...]: the filter yields exactly one value, true.
jq_true() {
	jq_is "$1" "$2" "$3" true "${@:4}"
}

# in_guest WHAT GUEST_OPTION... SCRIPT: boots a guest whose writable directory is $SCRATCH.
# The script's output, TAP lines included, becomes the test's. The test ends if the guest fails.
in_guest() {
	if "$TOP/tests/harness/guest" --out "$SCRATCH" "${@:2}"; then
		pass "$1"
	else
		fail "$1" "the guest ended with status $?"
		exit 1
	fi
}
