// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * A sleep runs from a switch-out to the wake-up. Several events may tell of one wake-up, and stacks
 * follow their events, so a sleep is added up only when the task is next seen to run.
 */
#include "summary/sleep.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "model/limits.h"
#include "state/tracker.h"
#include "summary/sleep_rows.h"
#include "summary/sleep_wakers.h"

enum phase {
	AWAKE,
	ASLEEP,
	RACED,	/* asleep, though a sched_waking came just before the switch-out */
	WAKING, /* the end is known; a sched_wakeup would give it better */
	WOKEN,
};

struct sleeper {
	enum phase phase;
	struct wl_sleep sleep; /* the present one, or while it is awake the last */
	struct wl_wake wake;   /* what ended that */
	struct wl_wake early;  /* a sched_waking that found no sleep to end */
	uint64_t early_ns;
	int cpu;       /* of the switch-out */
	bool switched; /* the trace has had a switch-out of it */
	uint64_t without_end, without_wakeup;
};

/* A stack belongs to the event before it on its CPU. */
struct cpu {
	struct sleeper *wants_stack;
	struct wl_wake *wake_wants_stack;
	int tid;
	const struct wl_function *wheel_timer;
};

struct search {
	struct wl_tracker tracker;
	struct wl_sleep_stacks stacks;
	struct wl_sleep_rows rows;
	struct cpu *cpus;
	bool saw_idle_leave;
};

static struct sleeper *sleeper_of(struct search *search, struct wl_task *task)
{
	struct sleeper *sleeper = task->data;

	if (!sleeper)
		sleeper = task->data = wl_arena_zalloc(&search->tracker.arena, sizeof(*sleeper));
	if (sleeper)
		sleeper->sleep.task = task;
	return sleeper;
}

static bool is_asleep(const struct sleeper *sleeper)
{
	return sleeper->phase == ASLEEP || sleeper->phase == RACED;
}

static bool missed_nothing(const struct search *search, const struct sleeper *sleeper)
{
	return sleeper->sleep.chain[0].start_ns >= search->tracker.whole_from_ns;
}

static void begin(struct sleeper *sleeper, uint64_t start_ns, char state)
{
	sleeper->phase = ASLEEP;
	sleeper->wake = wl_unknown_wake;
	sleeper->sleep.iowait = false;
	sleeper->sleep.chain_length = 1;
	sleeper->sleep.chain[0] = (struct wl_wake_link){
		.start_ns = start_ns,
		.end_ns = start_ns,
		.state = state,
		.stack = &wl_no_stack,
		.user_stack = &wl_no_stack,
	};
}

static void discard(struct sleeper *sleeper)
{
	sleeper->phase = AWAKE;
	sleeper->sleep.chain_length = 0;
}

static void end(const struct search *search, struct sleeper *sleeper, uint64_t ts_ns,
		enum phase phase)
{
	struct wl_wake_link *link = &sleeper->sleep.chain[0];

	if (missed_nothing(search, sleeper)) {
		link->end_ns = WL_MAX(ts_ns, link->start_ns);
		sleeper->phase = phase;
	} else if (is_asleep(sleeper)) {
		discard(sleeper);
	}
}

/* The waker's own last sleep held this one up, if it ended after this one began. */
static void extend_chain(struct sleeper *sleeper)
{
	const struct sleeper *waker = sleeper->wake.task ? sleeper->wake.task->data : NULL;
	struct wl_sleep *sleep = &sleeper->sleep;
	unsigned int length = 1;

	for (; waker && waker->phase == AWAKE && length <= waker->sleep.chain_length; length++) {
		const struct wl_wake_link *link = &waker->sleep.chain[length - 1];

		if (length == WL_MAX_WAKE_CHAIN || link->end_ns <= sleep->chain[0].start_ns)
			break;
		sleep->chain[length] = *link;
	}
	sleep->chain_length = length;
}

/* The task is running, so any sleep of it is over. */
static int settle(struct search *search, struct sleeper *sleeper)
{
	if (!sleeper || sleeper->phase == AWAKE)
		return 0;
	if (is_asleep(sleeper)) {
		sleeper->without_end += missed_nothing(search, sleeper);
		discard(sleeper);
		return 0;
	}
	sleeper->phase = AWAKE;
	sleeper->sleep.waker = sleeper->wake.task;
	sleeper->sleep.chain[0].waker = sleeper->wake.waker;
	if (!sleeper->wake.task)
		sleeper->sleep.chain_length = 1;
	if (!wl_selection_counts(search->tracker.selection, sleeper->sleep.task->priority.base))
		return 0;
	return wl_sleep_rows_add(&search->rows, &sleeper->sleep);
}

static int switch_out(struct search *search, struct wl_task *task, const struct wl_event *event)
{
	struct sleeper *sleeper = sleeper_of(search, task);

	if (!sleeper || settle(search, sleeper))
		return -ENOMEM;
	sleeper->switched = true;
	if (task->wait.preempted || task->state == WL_DEAD)
		return 0;
	begin(sleeper, event->ts_ns, event->sched_switch.prev_state);
	sleeper->cpu = event->cpu;
	if (task->woken_early && sleeper->early.waker.stack) {
		sleeper->phase = RACED;
		sleeper->wake = sleeper->early;
	}
	search->cpus[event->cpu].wants_stack = sleeper;
	return 0;
}

static int switch_in(struct search *search, struct sleeper *sleeper, uint64_t ts_ns)
{
	if (sleeper && sleeper->phase == RACED) {
		end(search, sleeper, sleeper->sleep.chain[0].start_ns, WOKEN);
	} else if (sleeper && sleeper->phase == ASLEEP) {
		sleeper->without_wakeup += missed_nothing(search, sleeper);
		end(search, sleeper, ts_ns, WOKEN);
	}
	return settle(search, sleeper);
}

static int on_switch(struct search *search, const struct wl_event *event)
{
	const struct wl_cpu *cpu = search->tracker.cpus[event->cpu];

	search->saw_idle_leave |= !cpu->prev->id.tid;
	if (cpu->prev->id.tid > 0 && switch_out(search, cpu->prev, event))
		return -ENOMEM;
	return switch_in(search, cpu->task->data, event->ts_ns);
}

/* Fills @wake from @event, and from the stack that may follow it. */
static int take_wake(struct search *search, const struct wl_event *event, struct wl_wake *wake)
{
	struct cpu *cpu = &search->cpus[event->cpu];
	struct wl_task *current = NULL;

	if (event->tid > 0) {
		current = wl_tracker_meet(&search->tracker, event, event->tid);
		if (!current)
			return -ENOMEM;
	}
	*wake = wl_wake_of(&search->tracker, event, current, cpu->wheel_timer);
	cpu->wake_wants_stack = wake;
	return 0;
}

static int end_by(struct search *search, struct sleeper *sleeper, const struct wl_event *event,
		  enum phase phase)
{
	bool knows_waker = sleeper->phase == RACED && event->kind != WL_WAKING;

	end(search, sleeper, event->ts_ns, phase);
	if (sleeper->phase == AWAKE || knows_waker)
		return 0;
	if (take_wake(search, event, &sleeper->wake))
		return -ENOMEM;
	extend_chain(sleeper);
	return 0;
}

/* sched_waking names the CPU that the task last ran on, which the trace may have left out. */
static bool ran_on_untraced_cpu(const struct search *search, const struct wl_event *event)
{
	int cpu = event->wakeup.target_cpu;

	return search->saw_idle_leave && cpu >= 0 && cpu < WL_MAX_CPUS &&
	       !search->tracker.cpus[cpu];
}

static int on_waking(struct search *search, struct sleeper *sleeper, const struct wl_event *event)
{
	if (is_asleep(sleeper) && ran_on_untraced_cpu(search, event))
		return settle(search, sleeper);
	if (is_asleep(sleeper))
		return end_by(search, sleeper, event, WAKING);
	/* A copy for another perf event, or the end of a later sleep whose start was not traced. */
	if (sleeper->phase == WAKING)
		sleeper->phase = WOKEN;
	sleeper->early_ns = event->ts_ns;
	return take_wake(search, event, &sleeper->early);
}

static int on_wakeup(struct search *search, struct sleeper *sleeper, const struct wl_event *event)
{
	if (is_asleep(sleeper))
		return end_by(search, sleeper, event, WOKEN);
	if (sleeper->phase == WAKING)
		end(search, sleeper, event->ts_ns, WOKEN);
	return 0;
}

/* For a task whose switches are not in the trace, the kernel's own figure is all there is. */
static int begin_by_stat(struct search *search, struct sleeper *sleeper,
			 const struct wl_event *event)
{
	uint64_t delay_ns = event->sleep_stat.delay_ns, start_ns = event->ts_ns - delay_ns;
	uint64_t last_end_ns = sleeper->sleep.chain[0].end_ns;

	/* sched_stat_iowait and sched_stat_blocked both tell of one sleep. */
	if (delay_ns > event->ts_ns - search->tracker.trace->first_ns ||
	    start_ns + delay_ns / 2 <= last_end_ns)
		return 0;
	if (settle(search, sleeper))
		return -ENOMEM;
	begin(sleeper, WL_MAX(start_ns, last_end_ns), event->sleep_stat.state);
	if (sleeper->early_ns > start_ns) {
		sleeper->phase = RACED;
		sleeper->wake = sleeper->early;
	}
	return 0;
}

static int on_stat(struct search *search, struct sleeper *sleeper, const struct wl_event *event)
{
	if (!sleeper->switched && begin_by_stat(search, sleeper, event))
		return -ENOMEM;
	sleeper->sleep.iowait |= event->sleep_stat.iowait;
	return is_asleep(sleeper) ? end_by(search, sleeper, event, WAKING) : 0;
}

/* These run in the waker, and their payload names the sleeper. */
static int on_wake_event(struct search *search, const struct wl_event *event)
{
	const struct wl_event_task *named =
		event->kind == WL_SLEEP_STAT ? &event->sleep_stat.task : &event->wakeup.task;
	struct wl_tracker *tracker = &search->tracker;
	struct wl_task *current = wl_tracker_task(tracker, event->tid), *task;
	struct sleeper *sleeper;

	if (named->tid <= 0)
		return 0;
	task = wl_tracker_named(tracker, tracker->cpus[event->cpu], named);
	sleeper = task ? sleeper_of(search, task) : NULL;
	if (!sleeper || (current && settle(search, current->data)))
		return -ENOMEM;
	if (event->kind == WL_SLEEP_STAT)
		return on_stat(search, sleeper, event);
	if (event->kind == WL_WAKING)
		return on_waking(search, sleeper, event);
	return on_wakeup(search, sleeper, event);
}

static int take_stack(struct search *search, struct cpu *cpu, const struct wl_stack *stack)
{
	const struct wl_seen_stack *seen;

	if (!stack->depth || (!cpu->wants_stack && !cpu->wake_wants_stack))
		return 0;
	seen = wl_keep_kernel_stack(&search->stacks, stack);
	if (!seen)
		return -ENOMEM;
	if (cpu->wants_stack)
		cpu->wants_stack->sleep.chain[0].stack = seen->whole;
	else
		wl_wake_add_stack(cpu->wake_wants_stack, seen);
	cpu->wants_stack = NULL;
	cpu->wake_wants_stack = NULL;
	return 0;
}

/* Android names the function that a task slept in, just before it wakes the task. */
static int on_blocked_reason(struct search *search, const struct wl_event *event)
{
	const struct wl_task *task = wl_tracker_task(&search->tracker, event->blocked_reason.tid);
	struct sleeper *sleeper = task ? task->data : NULL;
	const struct wl_seen_stack *seen;

	if (!sleeper || sleeper->phase == AWAKE)
		return 0;
	sleeper->sleep.iowait |= event->blocked_reason.iowait;
	if (!event->blocked_reason.caller || sleeper->sleep.chain[0].stack->depth)
		return 0;
	seen = wl_keep_kernel_stack(&search->stacks,
				    &(struct wl_stack){ &event->blocked_reason.caller, 1 });
	if (!seen)
		return -ENOMEM;
	sleeper->sleep.chain[0].stack = seen->whole;
	return 0;
}

static int take_user_stack(struct search *search, struct sleeper *sleeper,
			   const struct wl_event *event)
{
	const struct wl_sleep_stack *stack;

	if (!event->user_stack.depth || !sleeper || sleeper->phase == AWAKE ||
	    sleeper->cpu != event->cpu || sleeper->sleep.chain[0].user_stack->depth)
		return 0;
	stack = wl_keep_user_stack(&search->stacks, &event->user_stack);
	if (!stack)
		return -ENOMEM;
	sleeper->sleep.chain[0].user_stack = stack;
	return 0;
}

static int dispatch(struct search *search, struct cpu *cpu, const struct wl_event *event)
{
	switch (event->kind) {
	case WL_SWITCH:
		return on_switch(search, event) ?: take_user_stack(search, cpu->wants_stack, event);
	case WL_WAKING:
	case WL_WAKEUP:
	case WL_SLEEP_STAT:
		return on_wake_event(search, event);
	case WL_BLOCKED_REASON:
		return on_blocked_reason(search, event);
	case WL_CALLBACK_ENTRY:
		if (strstr(event->name, "timer"))
			cpu->wheel_timer =
				wl_function_at(search->tracker.functions, event->timer.function);
		return 0;
	case WL_CALLBACK_EXIT:
	case WL_SOFTIRQ_EXIT:
	case WL_LOST:
		cpu->wheel_timer = NULL;
		return 0;
	default:
		return 0;
	}
}

static int on_event(const struct wl_event *event, void *context)
{
	struct search *search = context;
	struct cpu *cpu = &search->cpus[event->cpu];
	struct wl_task *task;

	if (wl_tracker_feed(event, &search->tracker))
		return -ENOMEM;
	switch (event->kind) {
	case WL_CALL:
	case WL_RETURN:
		return 0;
	case WL_USER_STACK:
		task = wl_tracker_task(&search->tracker, event->tid);
		return task ? take_user_stack(search, task->data, event) : 0;
	case WL_STACK:
		if (event->tid == cpu->tid && take_stack(search, cpu, &event->stack))
			return -ENOMEM;
		return 0;
	default:
		cpu->wants_stack = NULL;
		cpu->wake_wants_stack = NULL;
		cpu->tid = event->tid;
		return dispatch(search, cpu, event) ?: take_stack(search, cpu, &event->stack);
	}
}

static int by_start(const void *a, const void *b)
{
	const struct wl_open_sleep *left = a, *right = b;

	return WL_ORDER(left->sleep.start_ns, right->sleep.start_ns);
}

static void warn(struct wl_trace *trace, uint64_t without_end, uint64_t without_wakeup)
{
	if (trace->loss)
		wl_note(&trace->warnings,
			"the trace lost events; sleeps that overlap a gap are not "
			"counted (record with a larger --buffer)");
	if (without_end)
		wl_note(&trace->warnings,
			"sleeps not counted because the trace lacks their wake-up: %" PRIu64
			"; record sched:sched_waking on every CPU and for every task (perf record -a)",
			without_end);
	if (without_wakeup)
		wl_note(&trace->warnings,
			"sleeps counted until the task ran, because the trace lacks their wake-up: "
			"%" PRIu64 "; they include the wait for a CPU",
			without_wakeup);
}

static int finish(struct search *search, struct wl_sleeps *sleeps)
{
	struct wl_trace *trace = search->tracker.trace;
	uint64_t without_end = 0, without_wakeup = 0;

	wl_vec_for_each(task, &search->tracker.tasks) {
		struct sleeper *sleeper = (*task)->data;
		struct wl_open_sleep *open;

		if (!sleeper || !(*task)->selected)
			continue;
		without_end += sleeper->without_end;
		without_wakeup += sleeper->without_wakeup;
		if (!is_asleep(sleeper) && settle(search, sleeper))
			return -ENOMEM;
		if (sleeper->phase != ASLEEP || (*task)->state != WL_SLEEPING ||
		    !missed_nothing(search, sleeper))
			continue;
		open = wl_vec_add(&sleeps->open);
		if (!open)
			return -ENOMEM;
		*open = (struct wl_open_sleep){ (*task)->id, sleeper->sleep.chain[0] };
		open->sleep.end_ns = trace->last_ns;
		open->sleep.waker = wl_unknown_wake.waker;
	}
	/* A trace of some tasks only does not show that one of them never woke. */
	if (!search->saw_idle_leave && (without_end || !search->tracker.has_wakeup))
		sleeps->open.count = 0;
	wl_vec_sort(&sleeps->open, by_start);
	warn(trace, without_end, without_wakeup);
	return wl_sleep_rows_collect(&search->rows, trace, sleeps);
}

static int find(struct search *search, struct wl_sleeps *sleeps, struct wl_error *error)
{
	struct wl_tracker *tracker = &search->tracker;
	struct wl_query query = { .kinds = wl_tracker_query(tracker).kinds |
					   WL_KIND(WL_SLEEP_STAT) | WL_KIND(WL_USER_STACK) |
					   WL_KIND(WL_CALLBACK_ENTRY) | WL_KIND(WL_CALLBACK_EXIT) };
	int ret = wl_trace_walk(tracker->trace, &query, on_event, search, error);

	if (ret)
		return ret;
	if (!(tracker->trace->kinds & (WL_KIND(WL_SWITCH) | WL_KIND(WL_SLEEP_STAT))))
		return wl_fail(
			error, ENODATA,
			"the trace has no sched_switch events; record sched:sched_switch and "
			"sched:sched_waking, or use `whylate record --stacks kernel`");
	if (tracker->selection && (ret = wl_selection_check(tracker->selection, error)))
		return ret;
	return finish(search, sleeps) ? wl_fail_memory(error) : 0;
}

int wl_sleeps_find(struct wl_trace *trace, struct wl_selection *selection, struct wl_sleeps *sleeps,
		   struct wl_error *error)
{
	struct search search = { .cpus = calloc(WL_MAX_CPUS, sizeof(struct cpu)) };
	int ret = wl_tracker_init(&search.tracker, trace, selection);

	*sleeps = (struct wl_sleeps){ 0 };
	search.stacks.functions = search.tracker.functions;
	search.stacks.kept = &sleeps->stacks;
	ret = ret || !search.cpus ? wl_fail_memory(error) : find(&search, sleeps, error);
	wl_sleep_rows_free(&search.rows);
	wl_sleep_stacks_free(&search.stacks);
	wl_tracker_free(&search.tracker);
	free(search.cpus);
	return ret;
}

void wl_sleeps_free(struct wl_sleeps *sleeps)
{
	wl_vec_for_each(row, &sleeps->rows)
		wl_vec_free(&row->wakers);
	wl_vec_free(&sleeps->rows);
	wl_vec_free(&sleeps->open);
	wl_pool_free(&sleeps->stacks);
}

const char *wl_waker_kind_name(enum wl_waker_kind kind)
{
	static const char *const names[] = {
		[WL_WAKER_UNKNOWN] = "unknown", [WL_WAKER_TASK] = "task",
		[WL_WAKER_TIMER] = "timer",	[WL_WAKER_HARDIRQ] = "hardirq",
		[WL_WAKER_SOFTIRQ] = "softirq",
	};

	return names[kind];
}
