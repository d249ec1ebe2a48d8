# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# Real recordings and --json outputs that several tests read. One guest makes them for each build.

# shellcheck source=../harness/cache.sh
. "$TOP/tests/harness/cache.sh"

# The sanitised program is tested as their reader only.
RECORDER=$TOP/build/whylate

record_in_guest() {
	mkdir "$SCRATCH/guest" &&
		WHYLATE=$RECORDER "$TOP/tests/harness/guest" --out "$SCRATCH/guest" --icount - <<'END'
insmod "$MODULES/plant.ko"
whylate --version
mkdir /tmp/out && cd /tmp/out
whylate watch --json -o /tmp/catches --threshold 2ms -- plant --cycles 4 preempt >watch-1.json
whylate check --json >check-1.json
whylate count --json --by-function --functions 'vfs_*' -- plant --help >count-1.json 2>/dev/null
whylate record --json -o events.dat --detail events --stacks kernel -- \
	plant --cycles 4 inversion >record-1.json
whylate --json -o calls.dat --functions 'plant_*' --functions '*irq*' --task control -- \
	plant --cycles 4 preempt >explain-1.json
whylate record -o graph.dat --detail graph --functions 'plant_*' --task control -- \
	plant --cycles 4 preempt
cp ./* "$OUT"
END
}

# Copies events.dat, calls.dat, graph.dat and COMMAND-1.json to $SCRATCH.
get_recordings() (
	local entry

	entry=$CACHE/recordings/$(cat "$RECORDER" "${BASH_SOURCE[0]}" "$TOP"/tests/guest/plant/* \
		"$TOP/tests/guest/modules/plant.c" "$TOP"/kernel-patches/*/* | digest)
	cache_lock recordings
	if ! cache_hit "$entry"; then
		record_in_guest && mkdir -p "$entry.part" && cp "$SCRATCH"/guest/*.{dat,json} "$entry.part" &&
			mv -T "$entry.part" "$entry" || exit
		cache_prune "$CACHE/recordings" 2
	fi
	cp "$entry"/* "$SCRATCH"
)
