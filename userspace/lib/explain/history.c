// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/history.h"

#include <errno.h>

#define NO_HISTORY SIZE_MAX

struct search {
	struct wl_tracker tracker;
	const struct wl_explanation *explanation;
	struct wl_histories *histories;
	bool blocked;
};

/* The task's place among the histories, decided at its first wait. NULL when out of memory. */
static const size_t *index_of(struct search *search, struct wl_task *task)
{
	size_t *index = task->data;

	if (index)
		return index;
	index = wl_arena_zalloc(&search->tracker.arena, sizeof(*index));
	if (!index)
		return NULL;
	task->data = index;
	*index = NO_HISTORY;
	wl_vec_for_each(window, &search->explanation->windows)
		if (window->task.tid == task->id.tid)
			*index = search->histories->tasks.count;
	return *index == NO_HISTORY || wl_vec_add(&search->histories->tasks) ? index : NULL;
}

static int on_wait(struct wl_task *task, const struct wl_wait *wait, void *context)
{
	struct search *search = context;
	struct wl_histories *histories = search->histories;
	const struct wl_window *windows = search->explanation->windows.items;
	uint64_t delay_ns = wait->end_ns - wl_wait_start_ns(wait, search->blocked);
	uint64_t column = (wait->end_ns - histories->from_ns) / histories->column_ns;
	const size_t *index = index_of(search, task);
	struct wl_history *history;

	if (!index || *index == NO_HISTORY)
		return index ? 0 : -ENOMEM;
	for (size_t i = 0; i < search->explanation->windows.count; i++)
		if (windows[i].wait.end_ns == wait->end_ns && windows[i].task.tid == task->id.tid)
			histories->of_window[i] = *index;
	history = &histories->tasks.items[*index];
	column = WL_MIN(column, WL_HISTORY_COLUMNS - 1);
	history->worst_ns[column] = WL_MAX(history->worst_ns[column], delay_ns);
	return wl_histogram_add(&history->delays, delay_ns);
}

int wl_histories_find(struct wl_trace *trace, const struct wl_explanation *explanation,
		      bool blocked, struct wl_histories *histories, struct wl_error *error)
{
	struct search search = { .explanation = explanation,
				 .histories = histories,
				 .blocked = blocked };
	int ret = wl_tracker_init(&search.tracker, trace, NULL);

	*histories = (struct wl_histories){
		.from_ns = trace->first_ns,
		.column_ns = (trace->last_ns - trace->first_ns) / WL_HISTORY_COLUMNS + 1,
	};
	search.tracker.on_wait = on_wait;
	search.tracker.context = &search;
	ret = ret ? wl_fail_memory(error) : wl_tracker_run(&search.tracker, error);
	wl_tracker_free(&search.tracker);
	return ret;
}

void wl_histories_free(struct wl_histories *histories)
{
	wl_vec_for_each(history, &histories->tasks)
		wl_histogram_free(&history->delays);
	wl_vec_free(&histories->tasks);
}
