#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
#
# In a guest with -icount: prints "CASE NUMBER" lines for tests/bench/late.bench.
set -eu
# shellcheck source=tests/guest/kernel/common.sh
. "$TOP/tests/guest/kernel/common.sh"

mkdir /tmp/work && cd /tmp/work
cp "$WHYLATE" /usr/bin/{chrt,cyclictest,dd,hackbench,sed,sleep,wc} .
PATH=$PWD:$PATH
insmod "$MODULES/calls.ko"

# Returns once the cyclictest that was started last measures. Until then it may wait for the host.
await_cyclictest() {
	until (($(compgen -G "/proc/$!/task/*" | wc -l) > 1)); do
		sleep 0.01
	done
}

# Each workload times itself, so that the recorder's start and end are not counted.
run_hackbench() {
	cyclictest -q -m -p 80 -i 1000 >/dev/null 2>&1 &
	await_cyclictest
	sleep 0.1
	# How often its tasks switch differs from run to run, so this is a sum over several.
	for _ in 1 2 3 4 5; do
		hackbench -g 2 -f 10 -l 300 | sed -n "s/^Time:/hackbench-$1/p"
	done
	kill $!
	wait $! || true
}

# As batch tasks neither preempts the other, so each loop is two wake-ups.
run_pipe() {
	chrt -b 0 perf bench sched pipe -l 20000 | sed -n "s,^ *\([0-9.]*\) usecs/op,pipe-$1 \1,p"
}

# An interval that divides the tick would meet it always or never.
run_cyclictest() {
	cyclictest -q -N -m -p 80 -i 1013 -l 2000 2>/dev/null |
		sed -n "s/.*Avg: *\([0-9]*\).*/cyclictest-$1 \1/p"
}

# window CASE COMMAND...: cyclictest's worst delay behind a fixed amount of work, three times.
window() {
	for _ in 1 2 3; do
		cyclictest -q -N -m -p 80 -i 100 >worst 2>/dev/null &
		await_cyclictest
		sleep 0.03
		chrt -f 90 "${@:2}"
		kill $!
		wait $!
		sed -n "s/.*Max: *\([0-9]*\).*/$1 \1/p" worst
	done
}

run_window() {
	window "window-$1" dd if=/dev/zero of=/dev/null bs=1 count=10000 status=none
}

run_empty() {
	window "empty-$1" sh -c "echo 1000000 >$CALLS/task"
}

# watched DETAIL WORKLOAD...
watched() {
	local workload recorder

	whylate record -o late.dat --detail "$1" --threshold 1m --task cyclictest --task sched-pipe \
		"${grace[@]}" 2>log &
	recorder=$!
	until grep -qs 'watching for' log; do
		kill -0 $recorder || { cat log >&2 && exit 1; }
		sleep 0.1
	done
	for workload in "${@:2}"; do
		"run_$workload" "$1"
	done
	kill -INT $recorder
	wait $recorder
	rm log
}

# The first runs read their libraries from the host.
perf bench sched pipe -l 1 >/dev/null
hackbench -g 1 -f 2 -l 1 >/dev/null
run_window warm >/dev/null
run_empty warm >/dev/null
for workload in hackbench pipe cyclictest window empty; do
	"run_$workload" untraced
done
grace=()
watched events hackbench pipe cyclictest window empty
grace=(--grace 250us)
watched late hackbench pipe cyclictest window empty
