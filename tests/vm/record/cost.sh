#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
#
# usage: cost.sh speed|loss|memory
#
# In a guest: prints "CASE NUMBER" lines for tests/bench/record.bench.
# shellcheck source=tests/vm/record/guest.sh
. "$TOP/tests/vm/record/guest.sh"
mkdir /tmp/work && cd /tmp/work || exit

stop() {
	kill -INT "$recorder"
	wait "$recorder"
}

# Sets $same to trace-cmd's options for the events that whylate records.
learn_events() {
	local event

	start probe --detail events
	while read -r event; do
		[[ $event == *whylate* ]] || same+=(-e "$event")
	done < <(cat "$T"/instances/*/set_event)
	stop
}

# Each workload times itself, so that neither tool's start and end are counted.
cp /usr/bin/{hackbench,cyclictest,sed} .
PATH=$PWD:$PATH
cat >workload <<'END'
#!/bin/bash
# How often its tasks switch differs from run to run, so the small costs are sums over several.
for ((round = $2; round > 0; round--)); do
	hackbench -g 2 -f 10 -l "$3" | sed -n "s/^Time:/hackbench-$1/p"
done
[[ ${4-} ]] || exit 0
# An interval that divides the tick would meet it always or never.
cyclictest -q -N -m -p 80 -i 1013 -l 1000 2>/dev/null |
	sed -n "s/.*Avg: *\([0-9]*\) *Max: *\([0-9]*\).*/average-$1 \1\nworst-$1 \2/p"
END
chmod +x workload

peer() {
	trace-cmd record -q -o peer.dat -C mono "${same[@]}" "$@" 2>/dev/null
}

speed() {
	local detail

	./workload warm-up 1 1 latency >/dev/null
	learn_events
	./workload untraced 1 20 latency
	for detail in events calls graph; do
		whylate record -o "/tmp/results/$detail.dat" --detail $detail -- ./workload $detail 1 20 latency 2>/dev/null
	done
	peer -p function ./workload peer-function 1 20 latency
	cp peer.dat "$OUT/peer-function.dat"

	cyclictest -q -m -p 80 -i 1000 >/dev/null 2>&1 &
	sleep 1
	./workload unwatched 5 300
	start watch --threshold 1m --task cyclictest
	./workload watched 5 300
	stop
	peer ./workload peer-events 5 300
	start watch --threshold 1m
	./workload all-watched 5 300
	stop
	kill %cyclictest
}

loss() {
	local busy='for cpu in 0 1 2 3; do
		taskset -c $cpu dd if=/dev/zero of=/dev/null bs=1 count=8000 2>/dev/null &
	done; wait'

	sh -c "${busy/8000/1}"
	learn_events
	whylate record -o "/tmp/results/default.dat" --json -- sh -c "$busy" >"$OUT/default.json" 2>/dev/null
	whylate record -o "/tmp/results/small.dat" --json --buffer 1408K -- sh -c "$busy" >"$OUT/small.json" 2>/dev/null
	peer -p function sh -c "$busy" >/dev/null
	cp peer.dat "$OUT"
}

memory() {
	local part

	start watch --threshold 1m
	for part in 50000 460000; do
		# As batch tasks neither preempts the other, so each loop is two wake-ups.
		chrt -b 0 perf bench sched pipe -l $part >/dev/null
		echo "resident-$part $(sed -n 's/VmRSS:\s*\([0-9]*\).*/\1/p' "/proc/$recorder/status")"
		echo "kernel-$part $(sed -n 's/SUnreclaim:\s*\([0-9]*\).*/\1/p' /proc/meminfo)"
	done
	stop
	echo "wakeups $(jq .wakeups watch.out)"
}

same=()
"$1"
