# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# For the guests' scripts, which define "run_block FILE". What the blocks write goes back to the host.

mkdir -p /tmp/bin
printf '#!/bin/sh\nexec env "$@"\n' >/tmp/bin/sudo
chmod +x /tmp/bin/sudo
PATH=/tmp/bin:$PATH

# make_player COMMAND: what ./player runs.
make_player() {
	printf '#!/bin/sh\nexec %s >/dev/null\n' "$1" >/tmp/player
	chmod +x /tmp/player
}

# run_page FOLDER KIND
run_page() {
	local block blocks=("$1"/*."$2")

	[[ -e ${blocks[0]} ]] || return 0
	mkdir /tmp/page && cd /tmp/page && ln -s "$TOP"/* /tmp/player . || exit
	for block in "${blocks[@]}"; do
		run_block "$block" >/tmp/log 2>&1
		echo $? >"$block.status"
		cp /tmp/log "$block.log"
	done
	find . -maxdepth 1 -type f -exec cp -t "$1/checkout" {} +
	cd / && rm -rf /tmp/page
}
