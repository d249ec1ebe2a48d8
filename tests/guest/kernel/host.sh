# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# For the host's side of the kernel tests.

# shellcheck source=tests/harness/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../harness/tap.sh"

HERE=$TOP/tests/guest/kernel

# compile FLAVOUR: puts the series' perf selftests and churn.c in $SCRATCH.
compile() {
	local kernel selftests source cc=cc

	[[ ${WHYLATE_ARCH-} != arm64 ]] || cc=aarch64-linux-gnu-gcc
	kernel=$("$TOP/kernel-patches/build.sh" "$1") || return
	selftests=$kernel/source/tools/testing/selftests
	install -D "$kernel/source/include/uapi/linux/perf_event.h" "$SCRATCH/linux/perf_event.h"
	cp -r "$selftests"/{kselftest.h,perf_events} "$SCRATCH"
	# Their limit of 30 s is too short for a stressed guest, which has a limit of its own.
	sed 's/^\(#define TEST_TIMEOUT_DEFAULT\).*/\1 3600/' "$selftests/kselftest_harness.h" \
		>"$SCRATCH/kselftest_harness.h"
	for source in "$SCRATCH"/perf_events/{function_call,target_task}.c "$HERE/churn.c"; do
		$cc -O1 -Wall -Werror -I "$SCRATCH" -o "$SCRATCH/$(basename "$source" .c)" "$source" || return
	done
}

# relay PREFIX FILE: the results in a kselftest's output become this test's own.
relay() {
	local line count=0 details

	details=$(grep -v '^ok' "$2" | tail -n 40)
	while IFS= read -r line; do
		[[ $line =~ ^(not\ )?ok\ [0-9]+\ +(.*) ]] || continue
		count=$((count + 1))
		if [[ ${BASH_REMATCH[1]} || $line == *'# SKIP'* ]]; then
			fail "$1: ${BASH_REMATCH[2]/\# SKIP/skipped}" "$details"
		else
			pass "$1: ${BASH_REMATCH[2]}"
		fi
	done <"$2"
	is "$1 ran all that it planned" "1..$count" "$(grep -m 1 '^1\.\.' "$2")"
}

# ftracetest_matches: runs the cases on standard input, lines of "CASE RESULT...". Those that
# do not pass there are left out.
ftracetest_matches() {
	local case wanted cases cases_folder

	cases_folder=$("$TOP/kernel-patches/build.sh" fast)/source/tools/testing/selftests/ftrace/test.d
	grep -v -E ' (FAIL|UN[A-Z]+)' >"$SCRATCH/wanted"
	mapfile -t cases < <(cut -d' ' -f1 "$SCRATCH/wanted")
	must "the guest runs ${#cases[@]} ftracetest cases" \
		"$TOP/tests/harness/guest" --out "$SCRATCH" --timeout 580 "$HERE/ftracetest.sh" "${cases[@]}"
	while read -r case wanted; do
		# The baseline is of 6.12. A later kernel may run a case in an instance as well.
		[[ $wanted == *' '* ]] || ! grep -q '^# flags:.*instance' "$cases_folder/$case" ||
			wanted+=" $wanted"
		is "ftracetest $case" "$(grep -F "$case " <<<"$stdout")" "$case $wanted" ||
			note "$(grep -A 300 "^execute.*$case" "$SCRATCH/ftracetest.log" | grep -B 15 -m 1 '^+ exit')"
	done <"$SCRATCH/wanted"
}

# rerun TEST...: the results of those tests of tests/guest, on the kernel that the environment names.
rerun() {
	local name

	for name; do
		SECONDS=0
		"$TOP/tests/guest/$name.test" 2>&1 | sed -uE "s/^(not )?ok - /&$name: /"
		is "$name ends well" "${PIPESTATUS[0]}" 0
		note "$name took $SECONDS s"
	done
}
