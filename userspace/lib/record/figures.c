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

int wl_figures_on_window(struct wl_task *task, const struct wl_bounds *bounds, void *context)
{
	struct wl_figures *figures = context;
	uint64_t ns = bounds->end_ns - bounds->start_ns;
	size_t bucket = 0;

	while (bucket < WL_DELAY_BOUNDS && ns > wl_delay_bounds_ns[bucket])
		bucket++;
	figures->all.buckets[bucket]++;
	figures->all.total_ns += ns;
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
