// SPDX-License-Identifier: LGPL-2.1-or-later
#include "record/figures.h"

#include <errno.h>
#include <string.h>

#define MOST_GONE 100

#define DECADE(ns) (ns), 2 * (ns), 5 * (ns)
const uint64_t wl_delay_bounds_ns[WL_DELAY_BOUNDS] = {
	DECADE(10 * NS_PER_US),	 DECADE(100 * NS_PER_US), DECADE(NS_PER_MS), DECADE(10 * NS_PER_MS),
	DECADE(100 * NS_PER_MS), DECADE(NS_PER_S),	  10 * NS_PER_S,
};

static size_t bucket_of(uint64_t ns)
{
	size_t bucket = 0;

	while (bucket < WL_DELAY_BOUNDS && ns > wl_delay_bounds_ns[bucket])
		bucket++;
	return bucket;
}

int wl_figures_on_window(struct wl_task *task, const struct wl_bounds *bounds, void *context)
{
	struct wl_figures *figures = context;
	uint64_t ns = bounds->end_ns - bounds->start_ns;

	if (likely(!figures->counted_ns)) {
		figures->all.buckets[bucket_of(ns)]++;
		figures->all.total_ns += ns;
	}
	if (unlikely(!task->data))
		task->data = calloc(1, sizeof(struct wl_task_latency));
	return task->data ? wl_task_latency_add(task->data, bounds) : -ENOMEM;
}

static const char *copy(struct wl_figures *figures, const char *text)
{
	const char *kept = text ? strdup(text) : NULL;

	figures->out_of_memory |= text && !kept;
	return kept;
}

void wl_figures_on_gone(struct wl_task *task, uint64_t open_ns, void *context)
{
	struct wl_task_latency *measured = task->data, *row;
	struct wl_figures *figures = context;

	if (!measured && !open_ns)
		return;
	row = wl_vec_add(&figures->gone.tasks);
	if (row) {
		if (measured)
			*row = *measured;
		row->open_delay_ns = open_ns;
		row->task = task->id;
		row->task.comm = copy(figures, task->id.comm);
		row->task.process = copy(figures, task->id.process);
		row->task.cgroup = copy(figures, task->id.cgroup);
	} else if (measured) {
		wl_histogram_free(&measured->delays);
	}
	figures->out_of_memory |= !row;
	free(measured);
}

static int add_to_all(const struct wl_counted *counted, void *context)
{
	struct wl_delay_counts *all = context;
	struct wl_histogram delays = { 0 };
	int ret = wl_counted_histogram(counted, &delays);

	wl_vec_for_each(bucket, &delays.buckets)
		all->buckets[bucket_of(bucket->largest)] += bucket->count;
	all->total_ns += counted->total_ns;
	wl_histogram_free(&delays);
	return ret;
}

void wl_figures_take_counts(struct wl_figures *figures, const struct wl_watched *watched,
			    uint64_t now_ns)
{
	if (!wl_watched_counts(watched) || now_ns - figures->counted_ns < NS_PER_S)
		return;
	figures->counted_ns = now_ns;
	figures->all = (struct wl_delay_counts){ 0 };
	figures->out_of_memory |= wl_watched_walk(watched, add_to_all, &figures->all) != 0;
}

static int take_row(const struct wl_counted *counted, void *context)
{
	struct wl_figures *figures = context;
	struct wl_task_latency *row;

	if (counted->task.tid == WL_NO_TID)
		return 0;
	wl_vec_for_each(known, &figures->gone.tasks)
		if (known->task.tid == counted->task.tid)
			return wl_task_latency_take(known, counted);
	row = wl_vec_add(&figures->gone.tasks);
	if (!row)
		return -ENOMEM;
	row->task = (struct wl_task_id){ .tid = counted->task.tid,
					 .comm = copy(figures, counted->task.comm) };
	return wl_task_latency_take(row, counted);
}

void wl_figures_take_tasks(struct wl_figures *figures, const struct wl_watched *watched)
{
	wl_figures_take_counts(figures, watched, UINT64_MAX);
	figures->out_of_memory |= wl_watched_walk(watched, take_row, figures) != 0;
}

static void keep(struct wl_figures *figures, size_t count)
{
	while (figures->gone.tasks.count > count) {
		struct wl_task_latency *row =
			&figures->gone.tasks.items[--figures->gone.tasks.count];

		wl_histogram_free(&row->delays);
		free((char *)row->task.comm);
		free((char *)row->task.process);
		free((char *)row->task.cgroup);
	}
}

void wl_figures_trim(struct wl_figures *figures)
{
	if (figures->gone.tasks.count <= MOST_GONE)
		return;
	wl_latency_sort(&figures->gone);
	keep(figures, MOST_GONE);
}

void wl_figures_free(struct wl_figures *figures)
{
	keep(figures, 0);
	wl_latency_free(&figures->gone);
}
