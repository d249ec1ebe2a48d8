# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# In a guest: record-plants.sh KIND[+WAIT].DETAIL...
#
# Plants each delay under "whylate record". Starting a recording is slow to emulate, so all the
# delays of one DETAIL share it. Leaves in $OUT the recording DETAIL.dat, the recorder's messages
# in DETAIL.log, and what each delayed task measured in KIND[+WAIT].DETAIL.json.

insmod "$MODULES/plant.ko" || exit
# Reading the host's files takes unknown guest time: have it over before anything is recorded.
mkdir /tmp/bin /tmp/results
cp "$WHYLATE" "$(type -P plant)" /tmp/bin
PATH=/tmp/bin:$PATH
sh -c :
cd /tmp/results || exit

# Some kinds need an idle CPU, so each waits until the recorder has read the calls of its start.
declare -A script_for
for name; do
	IFS=+ read -r kind wait <<<"${name%.*}"
	script_for[${name##*.}]+="plant --start-up 120 --cycles 3 --after 1"
	script_for[${name##*.}]+=" --wait ${wait:-nanosleep} $kind >$name.json;"
done

status=0
for detail in "${!script_for[@]}"; do
	whylate record -o "$detail.dat" --detail "$detail" --task control --blocked --buffer 48M -- \
		sh -c "${script_for[$detail]}" 2>"$detail.log" ||
		{ status=$? && cat "$detail.log" >&2; }
done
cp ./* "$OUT" && exit "$status"
