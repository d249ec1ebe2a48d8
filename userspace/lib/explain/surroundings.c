// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/surroundings.h"

#include <errno.h>

#include "model/limits.h"

/* As long as the window is shown on either side of it, but at least this. */
#define LEAST_MARGIN_NS (200 * NS_PER_US)
/* These bound the memory. A CPU's turns are merged below the whole time divided by the first. */
#define STEPS 2048
#define ALL_STEPS 200000 /* of all CPUs and windows */
#define MAX_CALLS 1000000
#define MAX_WAKES 60
#define MAX_EARLY_WAKES 20

struct search {
	struct wl_tracker tracker;
	struct wl_functions *functions; /* those that the windows' paths point to */
	WL_VEC(struct wl_surroundings *) by_start;
	WL_VEC(struct wl_surroundings *) open;
	WL_VEC(struct wl_range) ranges;
	size_t begun, steps, calls;
};

bool wl_turn_absorb(struct wl_turn *turn, const struct wl_turn *next, uint64_t step_ns)
{
	struct wl_turn both = next->longest_ns > turn->longest_ns ? *next : *turn;

	if (next->to_ns - turn->from_ns > step_ns)
		return false;
	both.from_ns = turn->from_ns;
	both.to_ns = next->to_ns;
	both.merged = turn->merged + next->merged;
	*turn = both;
	return true;
}

/* Ends the current turn at @next's start, unless that only goes on with it. */
static int begin_turn(struct wl_turns *turns, struct wl_turn next, uint64_t step_ns)
{
	struct wl_turn ended = turns->current, *slot;
	size_t count = turns->list.count;

	if (ended.activity == next.activity && ended.id == next.id && ended.name == next.name)
		return 0;
	turns->current = next;
	if (ended.activity == WL_DOES_UNKNOWN || next.from_ns <= ended.from_ns)
		return 0;
	ended.to_ns = next.from_ns;
	ended.longest_ns = ended.to_ns - ended.from_ns;
	ended.merged = 1;
	if (count && wl_turn_absorb(&turns->list.items[count - 1], &ended, step_ns))
		return 0;
	slot = wl_vec_add(&turns->list);
	if (slot)
		*slot = ended;
	return slot ? 0 : -ENOMEM;
}

static uint64_t step_of(const struct search *search, const struct wl_surroundings *around)
{
	return (around->time.to - around->time.from) / search->steps;
}

/* @cpu is NULL where nothing more is known. */
static int see_cpu(const struct search *search, struct wl_surroundings *around, size_t number,
		   const struct wl_cpu *cpu, uint64_t ts_ns)
{
	struct wl_turn task = { .from_ns = ts_ns, .id = -1 }, handler = task;

	while (around->cpus.count <= number)
		if (!wl_vec_add(&around->cpus))
			return -ENOMEM;
	if (cpu && cpu->task && cpu->task->id.tid > 0) {
		task.activity = WL_DOES_RUN;
		task.id = cpu->task->id.tid;
		task.name = cpu->task->id.comm;
	} else if (cpu && cpu->task && !cpu->task->id.tid) {
		task.activity = WL_DOES_IDLE;
	}
	if (cpu && (cpu->hardirq || cpu->softirq)) {
		handler.activity = cpu->hardirq ? WL_DOES_HARDIRQ : WL_DOES_SOFTIRQ;
		handler.name = cpu->hardirq ?: cpu->softirq;
	}
	if (begin_turn(&around->cpus.items[number].tasks, task, step_of(search, around)))
		return -ENOMEM;
	return begin_turn(&around->cpus.items[number].handlers, handler, step_of(search, around));
}

static enum wl_activity activity_of(const struct wl_tracker *tracker, const struct wl_task *task)
{
	if (!task || task->since_ns < tracker->whole_from_ns)
		return WL_DOES_UNKNOWN;
	if (task->state == WL_SLEEPING)
		return task->wait.out_state == 'D' ? WL_DOES_BLOCK : WL_DOES_SLEEP;
	if (task->state == WL_RUNNABLE)
		return WL_DOES_QUEUE;
	return task->state == WL_RUNNING ? WL_DOES_RUN : WL_DOES_UNKNOWN;
}

/* With @ending, the last turn of each ends. */
static int see_tasks(const struct search *search, struct wl_surroundings *around, uint64_t ts_ns,
		     bool ending)
{
	for (size_t i = 0; i < around->followed_count; i++) {
		struct wl_followed *followed = &around->followed[i];
		const struct wl_task *task =
			ending ? NULL : wl_tracker_task(&search->tracker, followed->task.tid);
		struct wl_turn turn = { .from_ns = ts_ns,
					.activity = activity_of(&search->tracker, task),
					.id = -1 };

		if (task && turn.activity == WL_DOES_RUN)
			turn.id = task->running_on;
		if (begin_turn(&followed->states, turn, step_of(search, around)))
			return -ENOMEM;
	}
	return 0;
}

static int see_all(const struct search *search, struct wl_surroundings *around, bool ending)
{
	uint64_t ts_ns = ending ? around->time.to : around->time.from;

	for (size_t i = 0; i < WL_MAX_CPUS; i++)
		if (search->tracker.cpus[i] &&
		    see_cpu(search, around, i, ending ? NULL : search->tracker.cpus[i], ts_ns))
			return -ENOMEM;
	return see_tasks(search, around, ts_ns, ending);
}

static bool follows(const struct wl_surroundings *around, int tid)
{
	for (size_t i = 0; i < around->followed_count; i++)
		if (around->followed[i].task.tid == tid)
			return true;
	return false;
}

static int see_wake(const struct search *search, struct wl_surroundings *around,
		    const struct wl_event *event)
{
	const struct wl_task *task = wl_tracker_task(&search->tracker, event->wakeup.task.tid);
	size_t count = around->wakes.count;
	const struct wl_task *waker;
	struct wl_wake_seen *wake;

	/* Of sched_waking and sched_wakeup, the first shows the waker. */
	if (!task || !follows(around, task->id.tid) || task->wait.waking_ns != event->ts_ns ||
	    (count && around->wakes.items[count - 1].ts_ns == event->ts_ns &&
	     around->wakes.items[count - 1].tid == task->id.tid) ||
	    count >= (event->ts_ns < around->window->start_ns ? MAX_EARLY_WAKES : MAX_WAKES))
		return 0;
	waker = task->wait.waker > 0 ? wl_tracker_task(&search->tracker, task->wait.waker) : NULL;
	wake = wl_vec_add(&around->wakes);
	if (!wake)
		return -ENOMEM;
	*wake = (struct wl_wake_seen){ event->ts_ns, task->id.tid, event->cpu,
				       waker ? waker->id : WL_NO_TASK, task->wait.woken_by };
	return 0;
}

static int see_call(struct search *search, struct wl_surroundings *around,
		    const struct wl_event *event)
{
	struct wl_call_time *call;

	if (event->ts_ns < around->window->start_ns || event->ts_ns >= around->window->end_ns ||
	    around->too_many_calls)
		return 0;
	if (search->calls == MAX_CALLS) {
		search->calls -= around->calls.count;
		wl_vec_free(&around->calls);
		around->too_many_calls = true;
		return 0;
	}
	call = wl_vec_add(&around->calls);
	if (!call)
		return -ENOMEM;
	search->calls++;
	*call = (struct wl_call_time){ event->ts_ns,
				       wl_function_at(search->functions, event->call.ip),
				       event->cpu };
	return 0;
}

static int see_event(struct search *search, struct wl_surroundings *around,
		     const struct wl_event *event)
{
	bool wakes = event->kind == WL_WAKING || event->kind == WL_WAKEUP ||
		     event->kind == WL_WAKEUP_NEW;

	if (event->kind == WL_CALL)
		return see_call(search, around, event);
	if ((wakes && see_wake(search, around, event)) ||
	    see_cpu(search, around, event->cpu, search->tracker.cpus[event->cpu], event->ts_ns))
		return -ENOMEM;
	return see_tasks(search, around, event->ts_ns, false);
}

/* Opens and closes all that begin and end before @ts_ns. */
static int advance(struct search *search, uint64_t ts_ns)
{
	while (search->begun < search->by_start.count &&
	       search->by_start.items[search->begun]->time.from <= ts_ns) {
		struct wl_surroundings **slot = wl_vec_add(&search->open);

		if (!slot)
			return -ENOMEM;
		*slot = search->by_start.items[search->begun++];
		if (see_all(search, *slot, false))
			return -ENOMEM;
	}
	for (size_t i = search->open.count; i--;) {
		if (search->open.items[i]->time.to >= ts_ns)
			continue;
		if (see_all(search, search->open.items[i], true))
			return -ENOMEM;
		search->open.items[i] = search->open.items[--search->open.count];
	}
	return 0;
}

static int on_event(const struct wl_event *event, void *context)
{
	struct search *search = context;
	int ret = advance(search, event->ts_ns);

	if (!ret && !search->open.count && search->begun == search->by_start.count)
		return 1;
	if (!ret)
		ret = wl_tracker_feed(event, &search->tracker);
	for (size_t i = 0; !ret && i < search->open.count; i++)
		ret = see_event(search, search->open.items[i], event);
	return ret;
}

static void follow(struct wl_surroundings *around, const struct wl_task_id *task)
{
	if (around->followed_count < WL_MAX_FOLLOWED && task->tid > 0 &&
	    !follows(around, task->tid))
		around->followed[around->followed_count++].task = *task;
}

static void surround(struct wl_surroundings *around, const struct wl_window *window,
		     const struct wl_trace *trace)
{
	uint64_t margin_ns = WL_MAX(window->duration_ns, LEAST_MARGIN_NS);
	uint64_t before_ns = window->start_ns - WL_MIN(trace->first_ns, window->start_ns);
	uint64_t after_ns = WL_MAX(trace->last_ns, window->end_ns) - window->end_ns;

	around->window = window;
	around->time = (struct wl_range){ window->start_ns - WL_MIN(margin_ns, before_ns),
					  window->end_ns + WL_MIN(margin_ns, after_ns) };
	follow(around, &window->task);
	wl_vec_for_each(link, &window->links.list)
		follow(around, &link->task);
	wl_vec_for_each(holder, &window->holders.list)
		follow(around, &holder->task);
}

static int by_start(const void *left, const void *right)
{
	const struct wl_surroundings *a = *(struct wl_surroundings *const *)left;
	const struct wl_surroundings *b = *(struct wl_surroundings *const *)right;

	return WL_ORDER(a->time.from, b->time.from);
}

static int plan(struct search *search, const struct wl_explanation *explanation,
		struct wl_surroundings *all)
{
	struct wl_range *range = NULL;

	for (size_t i = 0; i < explanation->windows.count; i++) {
		struct wl_surroundings **slot = wl_vec_add(&search->by_start);

		if (!slot)
			return -ENOMEM;
		*slot = &all[i];
		surround(*slot, &explanation->windows.items[i], search->tracker.trace);
	}
	wl_vec_sort(&search->by_start, by_start);
	wl_vec_for_each(each, &search->by_start) {
		if (!range || (*each)->time.from > range->to) {
			range = wl_vec_add(&search->ranges);
			if (!range)
				return -ENOMEM;
			range->from = (*each)->time.from;
		}
		range->to = WL_MAX(range->to, (*each)->time.to);
	}
	return 0;
}

static int run_search(struct search *search, struct wl_error *error)
{
	struct wl_query query = wl_tracker_query(&search->tracker);
	int ret;

	query.kinds_in_ranges = WL_KIND(WL_CALL);
	query.ranges = search->ranges.items;
	query.range_count = search->ranges.count;
	ret = wl_trace_walk(search->tracker.trace, &query, on_event, search, error);
	return !ret && advance(search, UINT64_MAX) ? wl_fail_memory(error) : ret;
}

int wl_surroundings_find(struct wl_trace *trace, const struct wl_explanation *explanation,
			 struct wl_surroundings *all, struct wl_error *error)
{
	size_t cpus = WL_MAX(trace->source->cpus, 1), windows = explanation->windows.count;
	struct search search = { .functions = explanation->function_table };
	int ret;

	if (!windows)
		return 0;
	search.steps = WL_MIN(STEPS, ALL_STEPS / cpus / windows + 16);
	if (wl_tracker_init(&search.tracker, trace, NULL) || plan(&search, explanation, all))
		ret = wl_fail_memory(error);
	else
		ret = run_search(&search, error);
	wl_tracker_free(&search.tracker);
	wl_vec_free(&search.by_start);
	wl_vec_free(&search.open);
	wl_vec_free(&search.ranges);
	return ret;
}

void wl_surroundings_free(struct wl_surroundings *surroundings)
{
	wl_vec_for_each(cpu, &surroundings->cpus) {
		wl_vec_free(&cpu->tasks.list);
		wl_vec_free(&cpu->handlers.list);
	}
	for (size_t i = 0; i < surroundings->followed_count; i++)
		wl_vec_free(&surroundings->followed[i].states.list);
	wl_vec_free(&surroundings->cpus);
	wl_vec_free(&surroundings->wakes);
	wl_vec_free(&surroundings->calls);
}
