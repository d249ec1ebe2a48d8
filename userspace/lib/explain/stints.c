// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/stints.h"

#include <errno.h>

#define MAX_CHAIN 8
/* Past these a block is still reported, but not all that its holders did. */
#define MAX_OTHER_WAITS 65536
#define MAX_STINTS 131072

struct other_wait {
	int tid;
	struct wl_wait wait;
};

struct planner {
	struct wl_plan *plan;
	struct wl_tally *tallies;
	size_t count;
	struct wl_tracker *tracker;
	bool gathered;
	WL_VEC(struct other_wait) waits; /* of any task, during blocks; by task, then time */
};

/* The part of a block that one task answers for. */
struct link {
	struct wl_tally *tally;
	const char *comm;
	int tid, waiter;
	unsigned int depth;
	struct wl_range span;
};

/* Adds the part of @stint that lies within @span. */
static int add_stint(struct wl_plan *plan, struct wl_stint stint, struct wl_range span)
{
	struct wl_stint *slot;

	stint.from_ns = WL_MAX(stint.from_ns, span.from);
	stint.to_ns = WL_MIN(stint.to_ns, span.to);
	if (stint.from_ns >= stint.to_ns)
		return 0;
	slot = wl_vec_add(&plan->stints);
	if (!slot)
		return -ENOMEM;
	*slot = stint;
	return 0;
}

static int add_queued(struct wl_plan *plan, struct wl_stint stint, const struct wl_wait *wait,
		      struct wl_range span)
{
	for (size_t i = 0; i < wait->move_count; i++) {
		stint.cpu = wait->moves[i].cpu;
		stint.from_ns = wait->moves[i].ts_ns;
		stint.to_ns = i + 1 < wait->move_count ? wait->moves[i + 1].ts_ns : wait->end_ns;
		if (stint.cpu >= 0 && add_stint(plan, stint, span))
			return -ENOMEM;
	}
	return 0;
}

static int plan_delay(struct wl_plan *plan, struct wl_tally *tally)
{
	const struct wl_wait *wait = &tally->window->wait;
	struct wl_range span = { wait->due_ns, wait->end_ns };
	struct wl_stint queued = { .tally = tally, .kind = WL_QUEUED, .task = tally->window->task };
	struct wl_stint late = queued, waking = queued;

	late.kind = WL_TIMER_LATE;
	late.to_ns = wait->waking_ns;
	late.cpu = wait->waking_cpu;
	waking.kind = WL_WAKING_UP;
	waking.from_ns = wait->waking_ns;
	waking.to_ns = wait->runnable_ns;
	waking.cpu = wait->wakeup_cpu;
	if (add_stint(plan, late, span) || add_stint(plan, waking, span))
		return -ENOMEM;
	return add_queued(plan, queued, wait, span);
}

static int keep_wait(struct wl_task *task, const struct wl_wait *wait, void *context)
{
	struct planner *planner = context;
	uint64_t from_ns = WL_MIN(wait->out_ns, wait->due_ns);

	for (size_t i = 0; i < planner->count && planner->waits.count < MAX_OTHER_WAITS; i++) {
		const struct wl_window *window = planner->tallies[i].window;
		struct other_wait *other;

		if (!window->blocked || from_ns >= window->wait.due_ns ||
		    wait->end_ns <= window->start_ns)
			continue;
		other = wl_vec_add(&planner->waits);
		if (!other)
			return -ENOMEM;
		*other = (struct other_wait){ task->id.tid, *wait };
		break;
	}
	return 0;
}

static int by_task_and_time(const void *left, const void *right)
{
	const struct other_wait *a = left, *b = right;

	return a->tid != b->tid ? WL_ORDER(a->tid, b->tid) :
				  WL_ORDER(a->wait.end_ns, b->wait.end_ns);
}

/* The first wait of @tid that ends after @ts_ns, if it has one. */
static size_t find_wait(const struct planner *planner, int tid, uint64_t ts_ns)
{
	struct other_wait key = { .tid = tid, .wait.end_ns = ts_ns };
	size_t low = 0, high = planner->waits.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (by_task_and_time(&planner->waits.items[middle], &key) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct wl_holder *find_holder(const struct planner *planner, const struct link *link)
{
	const struct wl_task *task = wl_tracker_task(planner->tracker, link->tid);
	struct wl_window *window = link->tally->window;
	struct wl_holder *holder;

	wl_vec_for_each(known, &window->holders)
		if (known->task.tid == link->tid && known->waiter == link->waiter)
			return known;
	holder = wl_vec_add(&window->holders);
	if (holder)
		*holder = (struct wl_holder){
			.task = { link->tid, task ? task->id.ns_tid : 0, link->comm },
			.prio = task ? task->prio : WL_NO_PRIO,
			.waiter = link->waiter,
			.depth = link->depth,
		};
	return holder;
}

static struct wl_range clip(struct wl_range span, uint64_t from_ns, uint64_t to_ns)
{
	from_ns = WL_MIN(WL_MAX(from_ns, span.from), span.to);
	return (struct wl_range){ from_ns, WL_MAX(WL_MIN(to_ns, span.to), from_ns) };
}

static int add_holder_stint(struct wl_plan *plan, struct wl_stint stint, enum wl_stint_kind kind,
			    struct wl_range span)
{
	stint.kind = kind;
	stint.to_ns = UINT64_MAX;
	return add_stint(plan, stint, span);
}

struct links {
	WL_VEC(struct link) list;
};

/* While a holder sleeps until another task wakes it, that task answers for the time. */
static int follow_sleep(struct planner *planner, struct links *links, const struct link *link,
			struct wl_stint stint, const struct wl_wait *wait)
{
	struct wl_range span = clip(link->span, WL_MIN(wait->out_ns, wait->due_ns), wait->due_ns);
	struct link *next;

	if (span.from == span.to)
		return 0;
	if (wait->waker == WL_NO_TID || link->depth == MAX_CHAIN)
		return add_holder_stint(planner->plan, stint, WL_HOLDER_ASLEEP, span);
	next = wl_vec_add(&links->list);
	if (!next)
		return -ENOMEM;
	*next = (struct link){ link->tally, wait->waker_comm, wait->waker,
			       link->tid,   link->depth + 1,  span };
	return 0;
}

static int follow(struct planner *planner, struct links *links, struct link link)
{
	struct wl_holder *holder = find_holder(planner, &link);
	struct wl_stint stint = { .tally = link.tally, .cpu = -1 };
	uint64_t at_ns = link.span.from;

	if (!holder)
		return -ENOMEM;
	stint.task = holder->task;
	for (size_t i = find_wait(planner, link.tid, at_ns);
	     i < planner->waits.count && planner->waits.items[i].tid == link.tid; i++) {
		const struct wl_wait *wait = &planner->waits.items[i].wait;
		uint64_t out_ns = WL_MIN(wait->out_ns, wait->due_ns);
		struct wl_range running = clip(link.span, at_ns, out_ns);
		struct wl_range asleep = clip(link.span, out_ns, wait->due_ns);
		struct wl_range queued = clip(link.span, wait->due_ns, wait->end_ns);
		struct wl_stint waiting = stint;

		if (out_ns >= link.span.to || planner->plan->stints.count > MAX_STINTS)
			break;
		waiting.kind = WL_HOLDER_QUEUED;
		if (add_holder_stint(planner->plan, stint, WL_HOLDER_RUNS, running) ||
		    follow_sleep(planner, links, &link, stint, wait) ||
		    add_queued(planner->plan, waiting, wait, queued))
			return -ENOMEM;
		holder->running_ns += running.to - running.from;
		holder->asleep_ns += asleep.to - asleep.from;
		holder->queued_ns += queued.to - queued.from;
		at_ns = queued.to;
	}
	holder->running_ns += link.span.to - at_ns;
	return add_holder_stint(planner->plan, stint, WL_HOLDER_RUNS,
				(struct wl_range){ at_ns, link.span.to });
}

static int follow_chain(struct planner *planner, struct link first)
{
	struct links links = { 0 };
	int ret = follow(planner, &links, first);

	for (size_t i = 0; !ret && i < links.list.count; i++)
		ret = follow(planner, &links, links.list.items[i]);
	wl_vec_free(&links.list);
	return ret;
}

static int plan_block(struct planner *planner, struct wl_tally *tally)
{
	const struct wl_window *window = tally->window;
	const struct wl_wait *wait = &window->wait;
	struct wl_range span = { window->start_ns, wait->due_ns };
	struct wl_share share = { .cause = WL_CAUSE_BLOCKED,
				  .task.tid = WL_NO_TID,
				  .prio = WL_NO_PRIO,
				  .what = wait->woken_by };
	struct wl_stint victim = { .tally = tally, .cpu = -1, .task = window->task };
	size_t index;

	if (span.from == span.to)
		return 0;
	if (wait->waker != WL_NO_TID) {
		if (follow_chain(planner, (struct link){ tally, wait->waker_comm, wait->waker,
							 window->task.tid, 1, span }))
			return -ENOMEM;
		share.task = window->holders.items[0].task;
		share.prio = window->holders.items[0].prio;
	}
	if (add_holder_stint(planner->plan, victim, WL_VICTIM_ASLEEP, span))
		return -ENOMEM;
	return wl_tally_share(tally, &share, span.to - span.from, &index);
}

static int gather_waits(struct planner *planner, struct wl_error *error)
{
	struct wl_tracker *tracker = planner->tracker;
	struct wl_query query = wl_tracker_query(tracker);
	struct wl_trace *trace = tracker->trace;
	int ret;

	planner->gathered = true;
	tracker->on_wait = keep_wait;
	tracker->context = planner;
	ret = wl_trace_walk(trace, &query, wl_tracker_feed, tracker, error);
	wl_vec_sort(&planner->waits, by_task_and_time);
	if (planner->waits.count == MAX_OTHER_WAITS)
		wl_note(&trace->warnings,
			"too much happened during the longest blocks to follow all "
			"that their holders did; narrow the search with --task");
	return ret;
}

static int by_start(const void *left, const void *right)
{
	const struct wl_stint *a = left, *b = right;

	return WL_ORDER(a->from_ns, b->from_ns);
}

int wl_plan_stints(struct wl_tracker *tracker, struct wl_tally *tallies, size_t count,
		   struct wl_plan *plan, struct wl_error *error)
{
	struct planner planner = {
		.plan = plan, .tallies = tallies, .count = count, .tracker = tracker
	};
	int ret = 0;

	for (struct wl_tally *tally = tallies; !ret && tally < tallies + count; tally++) {
		const struct wl_window *window = tally->window;

		if (window->blocked && window->wait.waker != WL_NO_TID && !planner.gathered)
			ret = gather_waits(&planner, error);
		if (!ret &&
		    ((window->blocked && plan_block(&planner, tally)) || plan_delay(plan, tally)))
			ret = wl_fail_memory(error);
	}
	wl_vec_sort(&plan->stints, by_start);
	wl_vec_free(&planner.waits);
	if (planner.gathered)
		wl_tracker_rewind(tracker);
	return ret;
}
