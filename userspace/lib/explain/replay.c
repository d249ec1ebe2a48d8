// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/replay.h"

#include <errno.h>

#include "explain/charge.h"
#include "explain/cost.h"
#include "explain/ranges.h"
#include "model/limits.h"
#include "state/tasks.h"

/* The slice that is open on one CPU. */
struct lane {
	struct wl_edge start;
	struct wl_task *task; /* NULL before the CPU's first event */
	const struct wl_function *soft_callback;
	uint64_t stack_ns;
	bool irqs_off, scheduling;
};

struct replay {
	struct wl_tracker *tracker;
	struct wl_explanation *explanation;
	struct wl_charger charger;
	struct wl_cost_meter cost;
	struct wl_ranges ranges;
	size_t range; /* the one under way, or else the next */
	struct lane *lanes;
	int lane_count;
	WL_VEC(struct wl_thread *) threads; /* those seen in this range */
	bool shows_resched;
};

static struct wl_thread *thread_of(struct replay *replay, struct wl_task *task)
{
	struct wl_thread *thread = task->data, **slot;

	if (thread)
		return thread;
	thread = calloc(1, sizeof(*thread));
	slot = thread ? wl_vec_add(&replay->threads) : NULL;
	if (!slot) {
		free(thread);
		return NULL;
	}
	thread->task = task;
	task->data = *slot = thread;
	return thread;
}

static int end_slice(struct replay *replay, int cpu, uint64_t end_ns, const struct wl_step *end,
		     bool in_nmi)
{
	struct lane *lane = &replay->lanes[cpu];
	uint64_t stack_ns = lane->stack_ns;
	const struct wl_thread *thread;
	struct wl_slice slice;

	lane->stack_ns = 0;
	if (!replay->charger.open.count || !lane->task)
		return 0;
	thread = thread_of(replay, lane->task);
	if (!thread)
		return -ENOMEM;
	slice = (struct wl_slice){
		.cpu = cpu,
		.start = lane->start,
		.end_ns = end_ns,
		.end = end,
		.task = lane->task,
		.prio = lane->task->prio,
		.calls = &thread->calls,
		.context = WL_HARDIRQ_CONTEXT,
		.what = "NMI",
		.irqs_off = lane->irqs_off,
		.scheduling = lane->scheduling,
		.shows_resched = replay->shows_resched,
		.shows_unthrottle =
			replay->explanation->has_timers || replay->explanation->has_calls,
	};
	if (!in_nmi)
		wl_slice_place(&slice, replay->tracker->cpus[cpu], lane->soft_callback);
	return wl_charge_slice(&replay->charger, &slice, stack_ns);
}

static int forget_threads(struct replay *replay)
{
	int ret = 0;

	wl_vec_for_each(thread, &replay->threads)
		if (wl_thread_end(*thread, replay->charger.keep))
			ret = -ENOMEM;
	replay->threads.count = 0;
	return ret;
}

/* Calls are skipped from here on, so what is known of them ends. */
static int leave_range(struct replay *replay)
{
	uint64_t end_ns = replay->ranges.list.items[replay->range++].to;

	if (wl_charge_until(&replay->charger, end_ns))
		return -ENOMEM;
	for (int cpu = 0; cpu < replay->lane_count; cpu++) {
		if (end_slice(replay, cpu, end_ns, NULL, false))
			return -ENOMEM;
		replay->lanes[cpu].soft_callback = NULL;
		replay->lanes[cpu].irqs_off = replay->lanes[cpu].scheduling = false;
	}
	replay->charger.open.count = 0;
	return forget_threads(replay);
}

/* An NMI is reported as it ends, with its length, and leaves the CPU as it found it. */
static int on_nmi(struct replay *replay, const struct wl_event *event)
{
	struct lane *lane = &replay->lanes[event->cpu];
	uint64_t began_ns =
		event->ts_ns - WL_MIN(event->nmi.duration_ns, event->ts_ns - lane->start.ts_ns);

	if (end_slice(replay, event->cpu, began_ns, NULL, false))
		return -ENOMEM;
	lane->start.ts_ns = began_ns;
	if (end_slice(replay, event->cpu, event->ts_ns, NULL, true))
		return -ENOMEM;
	lane->start.ts_ns = event->ts_ns;
	return 0;
}

static int take_stacks(struct replay *replay, struct wl_thread *thread,
		       const struct wl_event *event)
{
	struct lane *lane = &replay->lanes[event->cpu];
	bool at_switch = (event->kind == WL_STACK ? lane->start.kind : event->kind) == WL_SWITCH &&
			 !(event->flags & (WL_IN_HARDIRQ | WL_IN_NMI));

	if (event->kind == WL_STACK && lane->task)
		lane->stack_ns = WL_MIN(event->ts_ns - lane->start.ts_ns, NS_PER_MS);
	replay->explanation->has_stacks |= event->stack.depth;
	if (event->stack.depth &&
	    wl_thread_take_stack(thread, event, at_switch, replay->charger.keep))
		return -ENOMEM;
	if (event->user_stack.depth && (event->kind == WL_USER_STACK || event->kind == WL_SWITCH))
		return wl_thread_take_user_stack(thread, &event->user_stack,
						 &replay->tracker->trace->strings);
	return 0;
}

static void note_state(struct replay *replay, struct lane *lane, const struct wl_step *step)
{
	const struct wl_event *event = step->event;
	const struct wl_function *function = step->function;

	if (event->kind == WL_TIMER_ENTRY || event->kind == WL_CALLBACK_ENTRY)
		function = wl_function_at(replay->charger.keep.functions, event->timer.function);
	if (event->kind == WL_CALLBACK_ENTRY || event->kind == WL_CALLBACK_EXIT)
		lane->soft_callback = function;
	if (event->kind == WL_IRQS_OFF || event->kind == WL_IRQS_ON || event->kind == WL_SWITCH)
		lane->irqs_off = event->kind == WL_IRQS_OFF;
	if (wl_plays(function, WL_ROLE_SCHEDULE_START))
		lane->scheduling = true;
	else if (!(event->flags & WL_IN_IRQS_OFF) || step->context != WL_TASK_CONTEXT ||
		 wl_plays(function, WL_ROLE_ENABLES_IRQS))
		lane->scheduling = false;
	if (wl_plays(function, WL_ROLE_UNTHROTTLE))
		wl_charge_unthrottle(&replay->charger);
	replay->explanation->has_calls |= event->kind == WL_CALL;
}

static int take_step(struct replay *replay, struct wl_thread *thread, const struct wl_event *event)
{
	struct lane *lane = &replay->lanes[event->cpu];
	uint64_t gap_ns = event->ts_ns - lane->start.ts_ns;
	struct wl_step step;

	wl_calls_read(&thread->calls, replay->charger.keep.functions, event, &step);
	/* Where no call leads up to a handler's entry, nothing else shows a new interrupt. */
	if (event->kind == WL_IRQ_ENTRY &&
	    (gap_ns > WL_BRIEF_NS || !(WL_KIND(lane->start.kind) & WL_CALL_KINDS)))
		step.starts_interrupt = true;
	if (!lane->task)
		lane->task = thread->task;
	if (wl_cost_add(&replay->cost, gap_ns) ||
	    end_slice(replay, event->cpu, event->ts_ns, &step, false) ||
	    wl_thread_take(thread, &step, replay->charger.keep))
		return -ENOMEM;
	note_state(replay, lane, &step);
	lane->start = (struct wl_edge){ event->ts_ns, event->kind, step.context, event->flags };
	lane->task = thread->task;
	return 0;
}

static struct wl_task *current_task(struct replay *replay, const struct wl_event *event)
{
	struct wl_task *task = replay->lanes[event->cpu].task;
	int tid = event->kind == WL_SWITCH ? event->sched_switch.prev.tid : event->tid;

	if (likely(task && (task->id.tid == tid || tid == WL_NO_TID)))
		return task;
	return wl_tracker_meet(replay->tracker, event, tid);
}

static int in_range(struct replay *replay, const struct wl_event *event)
{
	struct wl_task *task = current_task(replay, event);
	struct wl_thread *thread = task ? thread_of(replay, task) : NULL;

	if (!thread || wl_charge_until(&replay->charger, event->ts_ns))
		return -ENOMEM;
	if (event->kind == WL_NMI)
		return on_nmi(replay, event);
	if (event->kind != WL_STACK && event->kind != WL_USER_STACK &&
	    take_step(replay, thread, event))
		return -ENOMEM;
	return event->stack.depth || event->user_stack.depth ? take_stacks(replay, thread, event) :
							       0;
}

/* No window overlaps a gap in the trace, but what came before one says nothing of what follows. */
static int on_loss(struct replay *replay, const struct wl_event *event)
{
	if (wl_charge_until(&replay->charger, event->ts_ns) ||
	    end_slice(replay, event->cpu, event->ts_ns, NULL, false))
		return -ENOMEM;
	replay->lanes[event->cpu] = (struct lane){ .start.ts_ns = event->ts_ns };
	return forget_threads(replay);
}

static void follow_tracker(struct replay *replay, const struct wl_event *event, bool inside)
{
	struct lane *lane = &replay->lanes[event->cpu];
	struct wl_task *task = replay->tracker->cpus[event->cpu]->task;

	if (!inside && task)
		lane->start = (struct wl_edge){ event->ts_ns, event->kind, WL_TASK_CONTEXT,
						event->flags };
	if (!task || (inside && event->kind != WL_SWITCH))
		return;
	lane->task = task;
	if (task->data)
		((struct wl_thread *)task->data)->throttled = false;
}

static int on_event(const struct wl_event *event, void *context)
{
	struct replay *replay = context;
	bool inside;
	int ret = 0;

	while (event->ts_ns > replay->ranges.list.items[replay->range].to) {
		if (leave_range(replay))
			return -ENOMEM;
		if (replay->range == replay->ranges.list.count)
			return 1;
	}
	inside = event->ts_ns >= replay->ranges.list.items[replay->range].from;
	replay->lane_count = WL_MAX(replay->lane_count, event->cpu + 1);
	replay->shows_resched |= event->flags & WL_NEED_RESCHED;
	if (!wl_tracker_cpu(replay->tracker, event->cpu))
		return -ENOMEM;
	if (event->kind == WL_LOST)
		ret = on_loss(replay, event);
	else if (inside)
		ret = in_range(replay, event);
	if (ret || WL_KIND(event->kind) & WL_CALL_KINDS)
		return ret;
	ret = wl_tracker_feed(event, replay->tracker);
	follow_tracker(replay, event, inside);
	return ret;
}

static int run(struct replay *replay, struct wl_error *error)
{
	struct wl_query query = wl_tracker_query(replay->tracker);
	int ret;

	/* Outside the ranges it only has to know who runs, and in which handler. */
	query.kinds &= ~(WL_KIND(WL_STACK) | WL_KIND(WL_WAKING) | WL_KIND(WL_WAKEUP) |
			 WL_KIND(WL_MIGRATE) | WL_KIND(WL_TIMER_START));
	query.call_ips = (struct wl_range){ 0 };
	query.kinds_in_ranges = WL_ALL_KINDS;
	query.ranges = replay->ranges.list.items;
	query.range_count = replay->ranges.list.count;
	ret = wl_trace_walk(replay->tracker->trace, &query, on_event, replay, error);
	while (!ret && replay->range < replay->ranges.list.count)
		if (leave_range(replay))
			ret = wl_fail_memory(error);
	return ret;
}

int wl_replay(struct wl_tracker *tracker, struct wl_plan *plan, struct wl_explanation *explanation,
	      uint64_t *event_cost_ns, struct wl_error *error)
{
	struct replay replay = {
		.tracker = tracker,
		.explanation = explanation,
		.charger = { .tracker = tracker,
			     .keep = { tracker->functions, &explanation->paths },
			     .plan = plan },
		.lanes = calloc(WL_MAX_CPUS, sizeof(struct lane)),
	};
	int ret = 0;

	if (!replay.lanes || wl_plan_ranges(plan, tracker->trace, &replay.ranges))
		ret = wl_fail_memory(error);
	else if (replay.ranges.list.count)
		ret = run(&replay, error);
	forget_threads(&replay);
	*event_cost_ns = wl_cost_finish(&replay.cost);
	wl_vec_free(&replay.threads);
	wl_vec_free(&replay.charger.open);
	wl_vec_free(&replay.ranges.list);
	free(replay.lanes);
	return ret;
}
