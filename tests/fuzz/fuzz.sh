# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# What the short and the long run share. seeds/TARGET holds the recordings that record-seeds
# makes, and findings/TARGET every input that once broke the target.

FUZZ_DIR=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd -P)
FUZZ_BUILD=$FUZZ_DIR/../../build/fuzz

fuzz_targets() {
	basename -a -s _fuzz.c "$FUZZ_DIR"/*_fuzz.c
}

# fuzz TARGET DIRECTORY OPTION...: new inputs go to DIRECTORY/corpus, and findings to DIRECTORY.
fuzz() {
	local inputs=("$2/corpus" "$FUZZ_DIR/seeds/$1")

	[[ ! -d $FUZZ_DIR/findings/$1 ]] || inputs+=("$FUZZ_DIR/findings/$1")
	mkdir -p "$2/corpus"
	"$FUZZ_BUILD/tests/fuzz/$1_fuzz" -timeout=30 -rss_limit_mb=2048 -malloc_limit_mb=512 \
		-print_funcs=0 -artifact_prefix="$2/" "${@:3}" "${inputs[@]}"
}
