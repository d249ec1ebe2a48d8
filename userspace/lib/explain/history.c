// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/history.h"

#include <errno.h>

struct search {
	struct wl_finder finder;
	const struct wl_explanation *explanation;
	struct wl_histories *histories;
};

/* The task's place among the histories, decided at its first wait. NULL when out of memory. */
static const size_t *index_of(struct search *search, struct wl_task *task)
{
	size_t *index = task->data;

	if (index)
		return index;
	index = wl_arena_zalloc(&search->finder.tracker.arena, sizeof(*index));
	if (!index)
		return NULL;
	task->data = index;
	*index = WL_NO_HISTORY;
	wl_vec_for_each(window, &search->explanation->windows)
		if (window->task.tid == task->id.tid)
			*index = search->histories->tasks.count;
	return *index == WL_NO_HISTORY || wl_vec_add(&search->histories->tasks) ? index : NULL;
}

static int on_window(struct wl_task *task, const struct wl_bounds *bounds, void *context)
{
	struct search *search = context;
	struct wl_histories *histories = search->histories;
	const struct wl_window *windows = search->explanation->windows.items;
	uint64_t delay_ns = bounds->end_ns - bounds->start_ns;
	uint64_t column = (bounds->end_ns - histories->from_ns) / histories->column_ns;
	const size_t *index = index_of(search, task);
	struct wl_history *history;

	if (!index || *index == WL_NO_HISTORY)
		return index ? 0 : -ENOMEM;
	for (size_t i = 0; i < search->explanation->windows.count; i++)
		if (windows[i].task.tid == task->id.tid && bounds->start_ns <= windows[i].end_ns)
			histories->of_window[i] = *index;
	history = &histories->tasks.items[*index];
	column = WL_MIN(column, WL_HISTORY_COLUMNS - 1);
	history->worst_ns[column] = WL_MAX(history->worst_ns[column], delay_ns);
	return wl_histogram_add(&history->delays, delay_ns);
}

int wl_histories_find(struct wl_trace *trace, const struct wl_explanation *explanation,
		      const struct wl_ranking *ranking, struct wl_histories *histories,
		      struct wl_error *error)
{
	struct search search = { .explanation = explanation, .histories = histories };
	struct wl_ranking shown = *ranking;
	int ret;

	/* A marker can put a cycle first although delays are ranked. */
	shown.cycles |= explanation->windows.count && explanation->windows.items->kind == WL_CYCLE;
	ret = wl_finder_init(&search.finder, trace, NULL, &shown);
	*histories = (struct wl_histories){
		.from_ns = trace->first_ns,
		.column_ns = (trace->last_ns - trace->first_ns) / WL_HISTORY_COLUMNS + 1,
	};
	for (size_t i = 0; i < WL_MAX_TOP; i++)
		histories->of_window[i] = WL_NO_HISTORY;
	search.finder.on_window = on_window;
	search.finder.context = &search;
	ret = ret ? wl_fail_memory(error) : wl_finder_run(&search.finder, error);
	wl_finder_free(&search.finder);
	return ret;
}

void wl_histories_free(struct wl_histories *histories)
{
	wl_vec_for_each(history, &histories->tasks)
		wl_histogram_free(&history->delays);
	wl_vec_free(&histories->tasks);
}
