# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Made-up traces for the page, as ftrace text. A task is NAME:TID:PRIO.
IDLE=swapper:0:120 AUDIO=audio:57:19 MIXER=mixer:58:120 DECODER=decoder:59:120

# at US CPU TASK FLAGS TEXT
at() {
	local name tid
	IFS=: read -r name tid _ <<<"$3"
	printf '%16s-%-7d [%03d] %s 100.%06d: %s\n' "$name" "$tid" "$2" "$4" "$1" "$5"
}

# fields PREFIX TASK
fields() {
	local name tid prio
	IFS=: read -r name tid prio <<<"$2"
	echo "$1comm=$name $1pid=$tid $1prio=$prio"
}

# switch US CPU PREV STATE NEXT
switch() {
	at "$1" "$2" "$3" d..2. "sched_switch: $(fields prev_ "$3") prev_state=$4 ==> $(fields next_ "$5")"
}

# wake US CPU WAKER FLAGS: of audio, on CPU 0
wake() {
	at "$1" "$2" "$3" "$4" "sched_waking: $(fields '' $AUDIO) target_cpu=000"
	at "$1" "$2" "$3" "$4" "sched_wakeup: $(fields '' $AUDIO) target_cpu=000"
}

# decoder wakes audio from CPU 1. mixer is in one call for 4 ms, which an interrupt crosses, and
# in which a path loses its start. Later, CPU 1 loses events.
scene_crossed() {
	switch 0 0 $AUDIO S $MIXER
	switch 0 1 $IDLE R $DECODER
	at 4990 0 $MIXER ..... "vfs_write <-ksys_write"
	at 4995 0 $MIXER ...1. "card_reset <-vfs_write"
	wake 5000 1 $DECODER d..3.
	at 5002 0 $MIXER .N.1. "card_poll <-card_reset"
	switch 6000 1 $DECODER S backup:60:120
	at 7000 0 $MIXER dNh1. "irq_handler_entry: irq=9 name=eth0"
	at 7001 0 $MIXER dNh1. "eth_interrupt <-__handle_irq_event_percpu"
	at 7100 0 $MIXER dNh1. "irq_handler_exit: irq=9 ret=handled"
	at 8000 0 $MIXER .N.1. "card_read <-card_untraced"
	at 8600 0 $MIXER .N.1. "card_check <-card_poll"
	at 9002 0 $MIXER .N... "preempt_schedule <-card_reset"
	switch 9005 0 $MIXER R+ $AUDIO
	switch 9400 0 $AUDIO S $MIXER
	switch 20000 1 backup:60:120 S $IDLE
	echo "CPU:1 [LOST 1234 EVENTS]"
	switch 30000 1 $IDLE R $DECODER
	switch 40000 0 $MIXER S $IDLE
}

# audio sleeps on a device for 3 ms, and later for 2 ms on a lock that mixer holds.
scene_blocked() {
	local frame
	switch 0 0 $IDLE R $AUDIO
	switch 1000 0 $AUDIO D $MIXER
	at 1000 0 $AUDIO d..2. "<stack trace>"
	for frame in __schedule schedule io_schedule folio_wait_bit filemap_read; do echo " => $frame"; done
	at 3990 0 $MIXER d.h1. "irq_handler_entry: irq=9 name=nvme0"
	wake 3995 0 $MIXER dNh3.
	at 3998 0 $MIXER dNh1. "irq_handler_exit: irq=9 ret=handled"
	switch 4000 0 $MIXER R+ $AUDIO
	switch 5000 0 $AUDIO D $MIXER
	wake 6995 0 $MIXER dN.3.
	switch 7000 0 $MIXER R+ $AUDIO
	switch 7100 0 $AUDIO S $MIXER
}

# audio works for 1 ms in each of 20 cycles. In one, sensor takes its CPU for 3 ms.
scene_cycles() {
	local us
	for ((us = 10000; us <= 200000; us += 10000)); do
		wake $us 0 $IDLE dNh3.
		switch $((us + 5)) 0 $IDLE R $AUDIO
		if ((us == 100000)); then
			switch $((us + 500)) 0 $AUDIO R+ sensor:61:9
			switch $((us + 3500)) 0 sensor:61:9 S $AUDIO
		fi
		switch $((us + (us == 100000 ? 4000 : 1000))) 0 $AUDIO S $IDLE
	done
}

# mixer queues a work item, which keeps a kworker from giving way to audio.
scene_work() {
	local worker=kworker/0:62:120 work="work struct 00000000deadbeef: function card_flush"
	switch 0 0 $AUDIO S $MIXER
	at 900 0 $MIXER d..1. "workqueue_queue_work: work struct=00000000deadbeef function=card_flush workqueue=events req_cpu=8 cpu=0"
	switch 1000 0 $MIXER S $worker
	at 1010 0 $worker ..... "workqueue_execute_start: $work"
	wake 2000 0 $worker dNh3.
	at 5000 0 $worker .N... "workqueue_execute_end: $work"
	switch 5005 0 $worker I $AUDIO
}

# function_graph's text: card_scan calls card_probe 6,000 times, which is too many to draw.
scene_returns() {
	local us line='100.%06d |   0)  %s  |  %-11s |  %s\n'
	# shellcheck disable=SC2059
	graph() { printf "$line" "$@"; }
	echo "# tracer: function_graph"
	graph 0 audio-57 '' "/* sched_switch: $(fields prev_ $AUDIO) prev_state=S ==> $(fields next_ $MIXER) */"
	graph 1000 mixer-58 '' "/* sched_wakeup: $(fields '' $AUDIO) target_cpu=000 */"
	graph 1001 mixer-58 '' 'card_scan() {'
	for ((us = 1020; us < 19020; us += 3)); do
		graph $us mixer-58 '2.000 us' '  card_probe();'
	done
	graph 19020 mixer-58 '18019.00 us' '}'
	graph 19025 mixer-58 '' "/* sched_switch: $(fields prev_ $MIXER) prev_state=R+ ==> $(fields next_ $AUDIO) */"
}
