#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
#
# usage: cost.sh speed|loss|memory|disturbance|watching HACKBENCH_LOOPS
#
# In a guest: prints "CASE NUMBER" lines for tests/bench/record.bench and watch.bench.
# shellcheck source=tests/guest/record/guest.sh
. "$TOP/tests/guest/record/guest.sh"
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
	whylate record -o /tmp/results/cycles.dat --detail events --cycles -- ./workload cycles 1 20 latency 2>/dev/null
	peer -p function ./workload peer-function 1 20 latency
	cp peer.dat "$OUT/peer-function.dat"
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

# The three workloads, of which each is itself watched.
three() {
	perf bench sched pipe -l 60000 | sed -n "s/.*Total time: *\([0-9.]*\).*/pipe-$1 \1/p"
	./workload "$1" 3 "$hackbench_loops" latency
	# On an idle CPU no timer interrupt is checked for lateness.
	chrt -i 0 sh -c 'while :; do :; done' &
	./workload "busy-$1" 0 0 latency
	kill $!
}

watching() {
	export -f three
	export hackbench_loops=$1
	perf bench sched pipe -l 1 >/dev/null
	./workload warm-up 1 1 latency >/dev/null
	learn_events
	three untraced
	launch watch whylate watch --threshold 1m --any-priority --json \
		--task sched-pipe --task hackbench --task cyclictest
	three watched
	stop
	echo "gaps $(jq .gaps watch.out)"
	peer bash -c 'three peer'
}

resident() {
	echo "resident-$1 $(sed -n 's/VmRSS:\s*\([0-9]*\).*/\1/p' "/proc/$recorder/status")"
}

# round NAME TENTHS: of a million wake-ups, a thousand catches and a hundred thousand tasks.
round() {
	local catch

	# As batch tasks neither preempts the other, so each loop is two wake-ups.
	chrt -b 0 perf bench sched pipe -l $(($2 * 50000)) >/dev/null
	crowd churn $(($2 * 10000))
	for ((catch = 0; catch < $2 * 100; catch++)); do
		echo "catch $catch" >$T/trace_marker
		crowd condvar 60 # time enough for each to be explained
	done
	resident "$1"
}

memory() {
	launch watch whylate watch --threshold 1m --json
	round early 3
	round late 7
	stop
	tail -n 1 watch.out | jq -r '"wakeups \(.wakeups)"'
	echo "catches $(($(wc -l <watch.out) - 1))"
}

# worst NAME COMMAND...: the worst latency of a real-time task while COMMAND starts and stops.
worst() {
	cyclictest -q -N -m -p 80 -i 200 2>/dev/null >cyclictest.out &
	sleep 0.2
	"${@:2}" >/dev/null 2>&1
	kill $!
	wait $!
	sed -n "s/.*Max: *\([0-9]*\).*/$1 \1/p" cyclictest.out
}

disturbance() {
	local model began

	learn_events
	peer true >/dev/null
	for model in none full; do
		echo $model >/sys/kernel/debug/sched/preempt
		worst "watch-$model" whylate watch --threshold 1m --duration 10ms
		worst "calls-$model" whylate record --duration 10ms
		worst "peer-$model" peer sleep 0.01
	done
	mkfifo ready
	crowd threads 2000 >ready &
	read -r _ <ready
	began=$(now_ms)
	launch watch whylate watch --task idler
	echo "start $(($(now_ms) - began))"
	stop
}

same=()
"$@"
