# SPDX-License-Identifier: GPL-2.0-or-later
#
# Holds the output of "whylate explain --json" against what was planted. $name is
# KIND[+WAIT].DETAIL, and $planted is plant's own output. Prints a line for each assertion:
# whether it holds, what it says, and what was seen.

# For each kind: the cause, who it is charged to, and the function where the time went.
# "hidden": a trace without returns cannot tell that function from its callee, and need only
# offer it. "stack": stacks alone, without calls, must find it. "owner": no call shows that
# interrupts were off, and the late one arrives in that function or just after its return.
def answers: {
	preempt:     { cause: "preempt-off", who: "archiver", function: "plant_wait_ready", stack: true },
	remote:      { cause: "preempt-off", who: "archiver", function: "plant_wait_ready", stack: true },
	loop:        { cause: "preempt-off", who: "archiver", function: "plant_scan_entry", stack: true },
	tail:        { cause: "preempt-off", who: "archiver", function: "plant_drain", stack: true },
	split:       { cause: "preempt-off", who: "archiver", function: "plant_rebuild", hidden: true },
	syscall:     { cause: "preempt-off", who: "archiver", function: "plant_checksum", stack: true },
	"irqs-off":  { cause: "irqs-off", who: "archiver", function: "plant_poll_status" },
	silent:      { cause: "irqs-off", who: "archiver", owner: "plant_calibrate" },
	hardirq:     { cause: "hardirq", function: "plant_slow_timer" },
	softirq:     { cause: "softirq", function: "plant_slow_tasklet", stack: true },
	"idle-exit": { cause: "idle-exit", function: "plant_leave_idle" },
	firmware:    { cause: "unknown" },
	hog:         { cause: "higher-priority", who: "archiver", function: "[user]" },
	migrate:     { cause: "higher-priority", who: "indexer", function: "[user]", share: 0.6 },
	peer:        { cause: "run-queue", who: "archiver", function: "[user]" },
	fair:        { cause: "run-queue", who: "archiver", function: "[user]", share: 0.7 },
	quota:       { cause: "throttled" },
	mutex:       { cause: "blocked", who: "archiver", function: "plant_rewrite_table" },
	futex:       { cause: "blocked", who: "archiver", function: "[user]" },
	chain:       { cause: "blocked", who: "indexer", mentions: "archiver" },
	inversion:   { cause: "blocked", who: "archiver", mentions: "indexer" }
};

def assert($what; $holds; $seen): [$holds == true, $what, ($seen | tojson)] | @tsv;

# The task's own figure includes its way back to user mode, which traced calls make longer.
def close_to($wanted): (. - $wanted | fabs) <= $wanted * 0.05 + 150000;

def judge_function($answer; $detail):
	.functions[0] as $top
	| if $detail == "graph" then
		assert("the time is in \($answer.function)"; $top.name == $answer.function; $top)
	elif $detail == "calls" and $answer.hidden then
		assert("\($answer.function) is among the suspects";
			[$top.name, $top.or[]?] | any(. == $answer.function); $top)
	elif $detail == "calls" or $answer.stack then
		assert("the time is in \($answer.function)"; $top.name == $answer.function; $top)
	else empty end;

# A function may be certain of its own small part, never of time that went elsewhere.
def judge_certainty($answer):
	.duration_ns as $whole
	| [.functions[]? | select(.certain and .name != $answer.function and .self_ns > $whole / 4)]
	| assert("no wrong function is called certain"; . == []; .);

def judge_window($answer; $detail; $plant):
	.causes[0] as $first
	| ($answer.share // 0.8) as $share
	| assert("the delayed task, for as long as it measured itself";
		.task.tid == $plant.tids.victim and (.duration_ns | close_to($plant.late_ns));
		{ task, duration_ns, planted: $plant }),
	assert("the causes add up";
		(.causes | map(.ns) | add) == .duration_ns and all(.causes[]; .ns >= 0); .causes),
	assert("the cause is \($answer.cause)" + (if $answer.who then ", by \($answer.who)" else "" end);
		$first.cause == $answer.cause and $first.ns >= .duration_ns * $share
		and ($answer.who == null or $first.task.tid == $plant.tids[$answer.who]); .causes),
	(select($answer.mentions) | assert("the chain leads to \($answer.mentions)";
		[.. | .tid?] | any(. == $plant.tids[$answer.mentions]); .)),
	(select($answer.owner) | assert("it is inferred, from the stack of the late interrupt";
		$first.inferred and any($first.path[]; . == $answer.owner or . == "plant_write"); $first)),
	(select($answer.function) | judge_function($answer; $detail), judge_certainty($answer));

($name | capture("^(?<kind>[^+.]+)[^.]*\\.(?<detail>.*)$")) as { $kind, $detail }
| .windows[0]
| if $kind == "nothing" then
	assert("no delay is made up"; .duration_ns < 500000; .)
elif $kind == "irqs-off" and $detail == "events" then
	# Only the flags of a call show that interrupts were off.
	judge_window(answers.silent + { owner: "plant_reset_device" }; $detail; $planted[0])
else
	judge_window(answers[$kind]; $detail; $planted[0])
end
