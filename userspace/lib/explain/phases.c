// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/phases.h"

#include <errno.h>

#include "explain/waits.h"

#define MAX_DEPTH 8
/* Past this a window is still reported, but a part of it is unknown. */
#define MAX_PHASES 65536

/* A stretch of one task's life that a window depends on. */
struct life {
	struct wl_phase phase; /* what all its phases share, with the stretch as its time */
	unsigned int depth;    /* 0 for the window's own task */
	size_t awaited;	       /* else its place among the window's holders or links */
};

struct planner {
	const struct wl_tracker *tracker;
	struct wl_plan *plan;
	struct wl_waits waits;
	bool chain;
	WL_VEC(struct life) lives; /* of one window */
	struct wl_map awaited;	   /* places from 1, for one window */
};

/* Adds the part of @phase that lies between the two times. */
static int add_phase(struct wl_plan *plan, struct wl_phase phase, enum wl_phase_kind kind,
		     uint64_t from_ns, uint64_t to_ns)
{
	struct wl_phase *slot;

	phase.kind = kind;
	phase.since_ns = from_ns;
	phase.time = wl_range_clip(phase.time, from_ns, to_ns);
	if (!wl_range_ns(phase.time))
		return 0;
	slot = wl_vec_add(&plan->phases);
	if (!slot)
		return -ENOMEM;
	*slot = phase;
	return 0;
}

static int add_queued(struct wl_plan *plan, struct wl_phase phase, const struct wl_wait *wait)
{
	for (size_t i = 0; i < wait->move_count; i++) {
		const struct wl_move *move = &wait->moves[i];
		bool last = i + 1 == wait->move_count;

		phase.cpu = move->cpu;
		phase.ran_on = last && move->cpu != wait->cpu ? wait->cpu : -1;
		if (move->cpu >= 0 && add_phase(plan, phase, WL_QUEUED, move->ts_ns,
						last ? wait->end_ns : move[1].ts_ns))
			return -ENOMEM;
		phase.preempted = false;
	}
	return 0;
}

/* From @due_ns until the task runs. */
static int add_delay(struct wl_plan *plan, struct wl_phase phase, const struct wl_wait *wait,
		     uint64_t due_ns)
{
	phase.prio = wait->prio;
	phase.timer_prio = wait->by_timer ? wait->timer_prio : WL_NO_PRIO;
	phase.last_turn_ns = wait->last_turn_ns;
	phase.refill_ns = wait->refill_ns;
	phase.preempted = wait->preempted;
	phase.stand_in = wait->stand_in;
	phase.cpu = wait->waking_cpu;
	if (add_phase(plan, phase, WL_TIMER_LATE, due_ns, wait->waking_ns))
		return -ENOMEM;
	phase.cpu = wait->wakeup_cpu;
	phase.remote = wait->wakeup_cpu != wait->waking_cpu;
	if (add_phase(plan, phase, WL_WAKING_UP, WL_MAX(wait->waking_ns, due_ns),
		      wait->runnable_ns))
		return -ENOMEM;
	phase.remote = wait->wakeup_cpu != wait->moves[0].cpu;
	return add_queued(plan, phase, wait);
}

static struct wl_awaited_list *list_of(const struct life *life)
{
	struct wl_window *window = life->phase.tally->window;

	return life->phase.of_holder ? &window->holders : &window->links;
}

static struct wl_task_id waker_of(const struct planner *planner, const struct wl_wait *wait)
{
	struct wl_task_id waker = { .tid = wait->link, .comm = wait->waker_comm };

	wl_trace_describe(planner->tracker->trace, &waker);
	return waker;
}

/* The waker of @wait answers for @time of the life of @waiter: as a holder within @block. */
static int follow_waker(struct planner *planner, const struct life *waiter,
			const struct wl_wait *wait, struct wl_range time, struct wl_block *block)
{
	uint64_t key = (uint64_t)wait->link << 33 | (uint64_t)waiter->phase.task.tid << 1 | !!block;
	struct life life = { waiter->phase, waiter->depth + 1,
			     (uintptr_t)wl_map_get(&planner->awaited, key) };
	struct life *slot = wl_vec_add(&planner->lives);
	struct wl_awaited_list *list;

	life.phase.task = waker_of(planner, wait);
	life.phase.time = time;
	life.phase.block = block;
	life.phase.of_holder = block;
	if (block && !waiter->phase.of_holder)
		life.depth = 1;
	list = list_of(&life);
	if (!slot || (!life.awaited && !wl_vec_add(&list->list)))
		return -ENOMEM;
	if (!life.awaited) {
		life.awaited = list->list.count;
		list->list.items[life.awaited - 1] =
			(struct wl_awaited){ .task = life.phase.task,
					     .priority = wait->waker_priority,
					     .waiter = waiter->phase.task.tid,
					     .depth = life.depth,
					     .start_ns = time.from };
		/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
		if (wl_map_put(&planner->awaited, key, (void *)(uintptr_t)life.awaited))
			return -ENOMEM;
	}
	*slot = life;
	return 0;
}

/* While a holder sleeps until another task wakes it, that task answers for the time. */
static int add_holders_sleep(struct planner *planner, const struct life *life,
			     const struct wl_wait *wait, struct wl_range time)
{
	if (wait->waker == WL_NO_TID || life->depth == MAX_DEPTH)
		return add_phase(planner->plan, life->phase, WL_ASLEEP, time.from, time.to);
	return follow_waker(planner, life, wait, time, life->phase.block);
}

static int add_block(struct planner *planner, const struct life *life, const struct wl_wait *wait,
		     struct wl_range time)
{
	struct wl_block *block = wl_arena_zalloc(&planner->plan->arena, sizeof(*block));
	struct wl_phase phase = life->phase;
	bool has_holder = wait->waker != WL_NO_TID && wait->link != WL_NO_TID;

	if (!block)
		return -ENOMEM;
	*block = (struct wl_block){ .holder = has_holder ? waker_of(planner, wait) : WL_NO_TASK,
				    .holder_priority =
					    has_holder ? wait->waker_priority : WL_NO_PRIORITY,
				    .woken_by = wait->woken_by,
				    .slept_in = wait->slept_in,
				    .in_futex = wait->futex,
				    .share = WL_NO_SHARE };
	phase.block = block;
	phase.prio = wait->prio;
	if (add_phase(planner->plan, phase, WL_ASLEEP, time.from, time.to))
		return -ENOMEM;
	return has_holder ? follow_waker(planner, life, wait, time, block) : 0;
}

static int add_sleep(struct planner *planner, const struct life *life, const struct wl_wait *wait,
		     struct wl_range time)
{
	struct wl_range linked = wl_range_clip(time, wait->chain_ns, time.to);

	if (!wl_range_ns(time))
		return 0;
	if (life->phase.of_holder)
		return add_holders_sleep(planner, life, wait, time);
	if (!planner->chain || wl_wait_is_block(wait) || wait->link == WL_NO_TID ||
	    !wl_range_ns(linked) || life->depth == MAX_DEPTH)
		return add_block(planner, life, wait, time);
	time.to = linked.from;
	if (wl_range_ns(time) && add_block(planner, life, wait, time))
		return -ENOMEM;
	return follow_waker(planner, life, wait, linked, NULL);
}

static void count_time(const struct life *life, uint64_t running_ns, uint64_t asleep_ns,
		       uint64_t queued_ns)
{
	struct wl_awaited *awaited =
		life->depth ? &list_of(life)->list.items[life->awaited - 1] : NULL;

	if (!awaited)
		return;
	awaited->running_ns += running_ns;
	awaited->asleep_ns += asleep_ns;
	awaited->queued_ns += queued_ns;
}

/* The part of @life from @at_ns to the end of @wait. */
static int add_wait(struct planner *planner, const struct life *life, const struct wl_wait *wait,
		    uint64_t at_ns)
{
	struct wl_window *window = life->phase.tally->window;
	struct wl_range time = { at_ns, life->phase.time.to };
	/* A task that reports its own latency knows when it was due. */
	uint64_t due_ns = window->reported && at_ns == window->start_ns ?
				  WL_MIN(wait->due_ns, at_ns) :
				  wait->due_ns;
	uint64_t out_ns = wait->out_ns;
	struct wl_range running, asleep, late = wl_range_clip(time, due_ns, wait->end_ns);

	/* A holder that the trace has not seen leave a CPU was asleep before it began. */
	if (wait->out_ns == WL_UNKNOWN)
		out_ns = life->phase.of_holder ? at_ns : planner->chain ? wait->chain_ns : due_ns;
	running = wl_range_clip(time, at_ns, WL_MIN(out_ns, due_ns));
	asleep = wl_range_clip(time, running.to, due_ns);
	if (!life->depth && window->runnable_ns == window->start_ns && window->kind == WL_SPAN &&
	    wait->runnable_ns > at_ns && wait->end_ns <= time.to) {
		window->runnable_ns = wait->runnable_ns;
		window->cpu = wait->cpu;
	}
	count_time(life, wl_range_ns(running), wl_range_ns(asleep), wl_range_ns(late));
	if (add_phase(planner->plan, life->phase, WL_AT_WORK, running.from, running.to) ||
	    add_sleep(planner, life, wait, asleep))
		return -ENOMEM;
	return add_delay(planner->plan, life->phase, wait, WL_MAX(due_ns, at_ns));
}

static int add_life(struct planner *planner, struct life life)
{
	const struct wl_window *window = life.phase.tally->window;
	uint64_t at_ns = life.phase.time.from, to_ns = life.phase.time.to;

	if (!life.depth && window->has_wait)
		return add_wait(planner, &life, &window->wait, at_ns);
	while (at_ns < to_ns && planner->plan->phases.count < MAX_PHASES) {
		const struct wl_wait *wait =
			wl_first_wait(&planner->waits, life.phase.task.tid, at_ns);

		if (!wait)
			break;
		if (add_wait(planner, &life, wait, at_ns))
			return -ENOMEM;
		at_ns = WL_MIN(wait->end_ns, to_ns);
	}
	count_time(&life, to_ns - at_ns, 0, 0);
	return add_phase(planner->plan, life.phase, WL_AT_WORK, at_ns, to_ns);
}

static int plan_window(struct planner *planner, struct wl_tally *tally)
{
	const struct wl_window *window = tally->window;
	struct life own = { .phase = { .tally = tally,
				       .time = { window->start_ns, window->end_ns },
				       .cpu = -1,
				       .task = window->task,
				       .prio = window->prio,
				       .timer_prio = WL_NO_PRIO,
				       .ran_on = -1 } };
	int ret = add_life(planner, own);

	for (size_t i = 0; !ret && i < planner->lives.count; i++)
		ret = add_life(planner, planner->lives.items[i]);
	planner->lives.count = 0;
	wl_map_free(&planner->awaited);
	return ret;
}

static bool needs_waits(const struct wl_window *window)
{
	return !window->has_wait ||
	       (window->start_ns < window->wait.due_ns && window->wait.link != WL_NO_TID);
}

static int gather_waits(struct wl_tracker *tracker, struct wl_tally *tallies, size_t count,
			struct wl_waits *waits, struct wl_error *error)
{
	struct wl_window **windows = calloc(count + 1, sizeof(struct wl_window *));
	size_t needed = 0;
	int ret = 0;

	if (!windows)
		return wl_fail_memory(error);
	for (size_t i = 0; i < count; i++)
		if (needs_waits(tallies[i].window))
			windows[needed++] = tallies[i].window;
	if (needed)
		ret = wl_gather_waits(tracker, windows, needed, waits, error);
	free(windows);
	return ret;
}

int wl_plan_phases(struct wl_tracker *tracker, struct wl_tally *tallies, size_t count, bool chain,
		   struct wl_plan *plan, struct wl_error *error)
{
	struct planner planner = { .tracker = tracker, .plan = plan, .chain = chain };
	int ret = gather_waits(tracker, tallies, count, &planner.waits, error);

	for (size_t i = 0; !ret && i < count; i++)
		if (plan_window(&planner, &tallies[i]))
			ret = wl_fail_memory(error);
	wl_plan_sort(plan);
	wl_vec_free(&planner.lives);
	wl_vec_free(&planner.waits.list);
	return ret;
}

static int by_start(const void *left, const void *right)
{
	const struct wl_phase *a = left, *b = right;

	if (a->time.from != b->time.from)
		return WL_ORDER(a->time.from, b->time.from);
	return a->tally != b->tally ? WL_ORDER(a->tally, b->tally) :
				      WL_ORDER(a->task.tid, b->task.tid);
}

void wl_plan_sort(struct wl_plan *plan)
{
	wl_vec_sort(&plan->phases, by_start);
}

void wl_plan_free(struct wl_plan *plan)
{
	wl_vec_free(&plan->phases);
	wl_map_free(&plan->raised);
	wl_arena_free(&plan->arena);
}
