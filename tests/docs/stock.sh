# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# Runs the manual's "sh stock" blocks. Where a block names a scene, ./player plays it; if the block
# does not run ./player, the scene plays beside it.

# shellcheck source=tests/guest/scene-guest.sh
. "$TOP/tests/guest/scene-guest.sh"
# shellcheck source=tests/docs/pages.sh
. "$TOP/tests/docs/pages.sh"

run_block() {
	local scene='' beside='' status=0

	[[ ! -e ${1%.*}.scene ]] || scene=$(<"${1%.*}.scene")
	make_player "scene $scene"
	cp "$1" /tmp/block
	if [[ $scene ]] && ! grep -q player "$1"; then
		/tmp/player &
		beside=$!
		sleep 1 # for it to set itself up
	fi
	bash -e /tmp/block || status=$?
	[[ -z $beside ]] || { kill "$beside" && wait; }
	return "$status"
}

# Reading the host's files takes unknown guest time: have it over before anything is recorded.
cp "$(type -P mixer)" /tmp/bin
sudo sh -c 'cyclictest --help; sleep 0' >/dev/null
for page in "$OUT"/pages/*; do
	# A page may have applied its remedy.
	echo voluntary >/sys/kernel/debug/sched/preempt || exit
	run_page "$page" stock
done
