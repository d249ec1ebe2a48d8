// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/history.h"

#include <errno.h>

struct search {
	struct wl_finder finder;
	const struct wl_explanation *explanation;
	struct wl_histories *histories;
};

/* NULL when out of memory. */
static struct wl_history *history_of(struct search *search, struct wl_task *task)
{
	struct wl_history *history = task->data, **slot;

	if (history)
		return history;
	history = calloc(1, sizeof(*history));
	slot = history ? wl_vec_add(&search->histories->tasks) : NULL;
	if (!slot) {
		free(history);
		return NULL;
	}
	task->data = *slot = history;
	wl_vec_for_each(window, &search->explanation->windows)
		history->has_window |= window->task.tid == task->id.tid;
	return history;
}

static int add_peak(struct wl_history *history, size_t column, uint64_t ns)
{
	size_t count = history->peaks.count;
	struct wl_peak *peak = count && history->peaks.items[count - 1].column >= column ?
				       &history->peaks.items[count - 1] :
				       wl_vec_add(&history->peaks);

	if (!peak)
		return -ENOMEM;
	peak->column = WL_MAX(peak->column, column);
	peak->ns = WL_MAX(peak->ns, ns);
	return 0;
}

static int on_window(struct wl_task *task, const struct wl_bounds *bounds, void *context)
{
	struct search *search = context;
	struct wl_histories *histories = search->histories;
	const struct wl_window *windows = search->explanation->windows.items;
	uint64_t ns = bounds->end_ns - bounds->start_ns;
	uint64_t column = (bounds->end_ns - histories->from_ns) / histories->column_ns;
	struct wl_history *history = history_of(search, task);

	if (!history)
		return -ENOMEM;
	for (size_t i = 0; history->has_window && i < search->explanation->windows.count; i++)
		if (windows[i].task.tid == task->id.tid && bounds->start_ns <= windows[i].end_ns)
			histories->of_window[i] = history;
	history->task = task->id;
	history->max_ns = WL_MAX(history->max_ns, ns);
	return add_peak(history, WL_MIN(column, WL_HISTORY_COLUMNS - 1), ns) ?:
		       wl_histogram_add(&history->lengths, ns);
}

static bool can_join(const struct search *search, const struct wl_loss *loss, uint64_t from_ns)
{
	if (from_ns > loss->to_ns + search->histories->column_ns)
		return false;
	wl_vec_for_each(window, &search->explanation->windows)
		if (window->start_ns >= loss->to_ns && window->start_ns < from_ns)
			return false;
	return true;
}

static int add_loss(const struct search *search, const struct wl_event *event)
{
	struct wl_histories *histories = search->histories;
	uint64_t last_ns = search->finder.tracker.trace->last_ns;
	size_t count = histories->losses.count;
	struct wl_loss *loss = count ? &histories->losses.items[count - 1] : NULL;
	uint64_t from_ns = WL_MIN(WL_MAX(event->ts_ns, histories->from_ns), last_ns);

	if (!loss || !can_join(search, loss, from_ns)) {
		loss = wl_vec_add(&histories->losses);
		if (!loss)
			return -ENOMEM;
		*loss = (struct wl_loss){ .from_ns = from_ns, .to_ns = from_ns, .cpu = event->cpu };
	}
	loss->to_ns = WL_MAX(loss->to_ns, WL_MIN(event->lost.until_ns, last_ns));
	if (event->lost.count == WL_UNKNOWN)
		loss->uncounted = true;
	else
		loss->count += event->lost.count;
	if (loss->cpu != event->cpu)
		loss->cpu = -1;
	return 0;
}

static int on_event(const struct wl_event *event, void *context)
{
	struct search *search = context;

	if (unlikely(event->kind == WL_LOST) && add_loss(search, event))
		return -ENOMEM;
	return wl_finder_feed(event, &search->finder);
}

static int by_interest(const void *left, const void *right)
{
	const struct wl_history *a = *(struct wl_history *const *)left;
	const struct wl_history *b = *(struct wl_history *const *)right;

	if (a->has_window != b->has_window)
		return a->has_window ? -1 : 1;
	return WL_ORDER(b->max_ns, a->max_ns) ?: WL_ORDER(a->task.tid, b->task.tid);
}

static int run_search(struct search *search, struct wl_trace *trace, struct wl_error *error)
{
	struct wl_query query = wl_finder_query(&search->finder);

	search->finder.on_window = on_window;
	search->finder.context = search;
	return wl_finder_finish(&search->finder,
				wl_trace_walk(trace, &query, on_event, search, error), error);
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
	*histories = (struct wl_histories){
		.kind = shown.cycles ? WL_CYCLE : WL_DELAY,
		.from_ns = trace->first_ns,
		.column_ns = (trace->last_ns - trace->first_ns) / WL_HISTORY_COLUMNS + 1,
	};
	if (shown.span)
		histories->kind = WL_SPAN;
	ret = wl_finder_init(&search.finder, trace, NULL, &shown);
	ret = ret ? wl_fail_memory(error) : run_search(&search, trace, error);
	wl_finder_free(&search.finder);
	wl_vec_sort(&histories->tasks, by_interest);
	return ret;
}

void wl_histories_free(struct wl_histories *histories)
{
	wl_vec_for_each(each, &histories->tasks) {
		wl_histogram_free(&(*each)->lengths);
		wl_vec_free(&(*each)->peaks);
		free(*each);
	}
	wl_vec_free(&histories->tasks);
	wl_vec_free(&histories->losses);
}
