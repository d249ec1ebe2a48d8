# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# Runs the manual's "sh guest" blocks. They find a periodic real-time task called audio, and a
# program ./player whose thread of that name is delayed once.

# shellcheck source=tests/docs/pages.sh
. "$TOP/tests/docs/pages.sh"

run_block() {
	local audio='' status=0

	if grep -q -e '--task audio' "$1" && ! grep -q player "$1"; then
		plant --name audio --period 20000 --cycles 1000000 nothing &
		audio=$!
		until grep -qsx audio /proc/"$audio"/task/*/comm; do sleep 0.1; done
	fi
	timeout 120 bash -e "$1" || status=$?
	[[ -z $audio ]] || kill "$audio"
	return "$status"
}

insmod "$MODULES/plant.ko" || exit
make_player 'plant --name audio preempt'
for page in "$OUT"/pages/*; do
	run_page "$page" guest
done
