# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# Runs the manual's guest blocks. They find a periodic real-time task called audio, and a program
# ./player whose thread of that name is delayed once. What they write goes back to the host.

insmod "$MODULES/plant.ko" || exit
mkdir /tmp/bin
printf '#!/bin/sh\nexec env "$@"\n' >/tmp/bin/sudo
printf '#!/bin/sh\nexec plant --name audio preempt >/dev/null\n' >/tmp/player
chmod +x /tmp/bin/sudo /tmp/player
PATH=/tmp/bin:$PATH

for page in "$OUT"/pages/*; do
	blocks=("$page"/*.guest)
	[[ -e ${blocks[0]} ]] || continue
	mkdir /tmp/page && cd /tmp/page && ln -s "$TOP"/* /tmp/player . || exit
	for block in "${blocks[@]}"; do
		audio=
		if grep -q -e '--task audio' "$block" && ! grep -q player "$block"; then
			plant --name audio --period 20000 --cycles 1000000 nothing &
			audio=$!
			until grep -qsx audio /proc/"$audio"/task/*/comm; do sleep 0.1; done
		fi
		timeout 120 bash -e "$block" >/tmp/log 2>&1
		echo $? >"$block.status"
		tail -n 40 /tmp/log >"$block.log"
		[[ -z $audio ]] || kill "$audio"
	done
	find . -maxdepth 1 -type f -exec cp -t "$page/checkout" {} +
	cd / && rm -rf /tmp/page
done
