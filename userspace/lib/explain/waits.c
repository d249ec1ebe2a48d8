// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/waits.h"

#include <errno.h>

#include "state/open_wait.h"

/* Past these a window is still reported, but a part of it is unknown. */
#define MAX_OTHER_WAITS 32768
#define MAX_OWN_WAITS 32768

struct gatherer {
	struct wl_tracker *tracker;
	struct wl_waits *waits;
	struct wl_window **windows; /* by their start */
	size_t count, begun;
	size_t first_open; /* those before it are over */
	size_t own, others;
	bool cut_short;
};

static int keep(struct gatherer *gatherer, int tid, const struct wl_wait *wait, size_t *kept,
		size_t limit)
{
	struct wl_task_wait *slot;

	gatherer->cut_short |= *kept == limit;
	if (*kept == limit)
		return 0;
	slot = wl_vec_add(&gatherer->waits->list);
	if (!slot)
		return -ENOMEM;
	*slot = (struct wl_task_wait){ tid, *wait };
	++*kept;
	return 0;
}

static void close_window(struct gatherer *gatherer, size_t index)
{
	struct wl_window *window = gatherer->windows[index];

	gatherer->windows[index] = gatherer->windows[gatherer->first_open];
	gatherer->windows[gatherer->first_open++] = window;
}

static int on_wait(struct wl_task *task, const struct wl_wait *wait, void *context)
{
	struct gatherer *gatherer = context;
	bool own = false, awaited = false;

	while (gatherer->begun < gatherer->count &&
	       gatherer->windows[gatherer->begun]->start_ns < wait->end_ns)
		gatherer->begun++;
	for (size_t i = gatherer->first_open; i < gatherer->begun; i++) {
		const struct wl_window *window = gatherer->windows[i];
		const struct wl_task *subject =
			wl_tracker_task(gatherer->tracker, window->task.tid);
		bool away = subject && subject->state != WL_RUNNING && subject->state != WL_DEAD;

		own |= window->task.tid == task->id.tid &&
		       WL_MIN(wait->out_ns, wait->due_ns) < window->end_ns;
		awaited |= away && subject->state != WL_RUNNABLE && wait->end_ns <= window->end_ns;
		if (!away && wait->end_ns >= window->end_ns)
			close_window(gatherer, i);
	}
	if (own && keep(gatherer, task->id.tid, wait, &gatherer->own, MAX_OWN_WAITS))
		return -ENOMEM;
	if (!own && awaited &&
	    keep(gatherer, task->id.tid, wait, &gatherer->others, MAX_OTHER_WAITS))
		return -ENOMEM;
	return gatherer->first_open == gatherer->count;
}

static int keep_open_waits(struct gatherer *gatherer)
{
	for (size_t i = gatherer->first_open; i < gatherer->count; i++) {
		int tid = gatherer->windows[i]->task.tid;
		const struct wl_task *task = wl_tracker_task(gatherer->tracker, tid);
		struct wl_wait wait;

		if (task && wl_open_wait(gatherer->tracker, task, &wait) &&
		    keep(gatherer, tid, &wait, &gatherer->own, MAX_OWN_WAITS))
			return -ENOMEM;
	}
	return 0;
}

static int by_start(const void *left, const void *right)
{
	struct wl_window *const *a = left, *const *b = right;

	return WL_ORDER((*a)->start_ns, (*b)->start_ns);
}

static int by_task_and_time(const void *left, const void *right)
{
	const struct wl_task_wait *a = left, *b = right;

	return a->tid != b->tid ? WL_ORDER(a->tid, b->tid) :
				  WL_ORDER(a->wait.end_ns, b->wait.end_ns);
}

int wl_gather_waits(struct wl_tracker *tracker, struct wl_window *const *windows, size_t count,
		    struct wl_waits *waits, struct wl_error *error)
{
	struct gatherer gatherer = { .tracker = tracker, .waits = waits, .count = count };
	struct wl_query query = wl_tracker_query(tracker);
	int ret;

	gatherer.windows = calloc(count, sizeof(struct wl_window *));
	if (!gatherer.windows)
		return wl_fail_memory(error);
	for (size_t i = 0; i < count; i++)
		gatherer.windows[i] = windows[i];
	wl_sort(gatherer.windows, count, sizeof(struct wl_window *), by_start);
	tracker->on_wait = on_wait;
	tracker->context = &gatherer;
	ret = wl_trace_walk(tracker->trace, &query, wl_tracker_feed, tracker, error);
	if (!ret && keep_open_waits(&gatherer))
		ret = wl_fail_memory(error);
	wl_vec_sort(&waits->list, by_task_and_time);
	if (gatherer.cut_short)
		wl_note(&tracker->trace->warnings,
			"too much happened during the longest windows to follow all of it; narrow "
			"the search with --task");
	free(gatherer.windows);
	wl_tracker_rewind(tracker);
	return ret;
}

const struct wl_wait *wl_first_wait(const struct wl_waits *waits, int tid, uint64_t ts_ns)
{
	const struct wl_task_wait *items = waits->list.items;
	size_t low = 0, high = waits->list.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (items[middle].tid < tid ||
		    (items[middle].tid == tid && items[middle].wait.end_ns <= ts_ns))
			low = middle + 1;
		else
			high = middle;
	}
	return low < waits->list.count && items[low].tid == tid ? &items[low].wait : NULL;
}
