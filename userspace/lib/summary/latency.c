// SPDX-License-Identifier: LGPL-2.1-or-later
#include "summary/latency.h"

#include <errno.h>

static struct wl_task_latency *row_of(struct wl_tracker *tracker, struct wl_task *task)
{
	if (!task->data)
		task->data = wl_arena_zalloc(&tracker->arena, sizeof(struct wl_task_latency));
	return task->data;
}

int wl_task_latency_add(struct wl_task_latency *row, const struct wl_bounds *bounds)
{
	const struct wl_wait *wait = bounds->wait;
	uint64_t wait_ns = bounds->running_ns - bounds->runnable_ns;
	uint64_t delay_ns = bounds->end_ns - bounds->start_ns;

	row->total_wait_ns += wait_ns;
	row->max_wait_ns = WL_MAX(row->max_wait_ns, wait_ns);
	if (wl_is_real_time(bounds->base_prio))
		row->real_time_count++;
	if (wait && wl_wait_is_block(wait))
		row->max_block_ns = WL_MAX(row->max_block_ns, wait->end_ns - wait->out_ns);
	if (delay_ns > row->max_delay_ns || !row->delays.count) {
		row->max_delay_ns = delay_ns;
		row->max_start_ns = bounds->start_ns;
		row->max_end_ns = bounds->end_ns;
		row->max_cpu = bounds->cpu;
		row->max_base_prio = bounds->base_prio;
	}
	return wl_histogram_add(&row->delays, delay_ns);
}

/* Every task is measured: one that is renamed later may turn out to be selected. */
static int on_window(struct wl_task *task, const struct wl_bounds *bounds, void *context)
{
	struct wl_task_latency *row = row_of(context, task);

	return row ? wl_task_latency_add(row, bounds) : -ENOMEM;
}

/* The kernel counts whole delays, so they stand in for the waits on a run queue. */
int wl_task_latency_take(struct wl_task_latency *row, const struct wl_counted *counted)
{
	if (wl_counted_histogram(counted, &row->delays))
		return -ENOMEM;
	if (row->real_time_count)
		row->real_time_count = row->delays.count;
	/* The worst may have been too short to be recorded, or overwritten since. */
	if (row->max_delay_ns < counted->max_ns) {
		row->max_delay_ns = row->max_wait_ns = counted->max_ns;
		row->max_start_ns = row->max_end_ns = 0;
		row->max_cpu = -1;
		row->max_base_prio = WL_NO_PRIO;
	}
	row->total_wait_ns = counted->total_ns;
	return 0;
}

static int take_kernels_counts(struct wl_tracker *tracker)
{
	struct wl_counted counted;

	wl_vec_for_each(fact, &tracker->trace->facts) {
		struct wl_task *task = wl_counted_parse(fact, &counted) ?
					       wl_tracker_task(tracker, counted.task.tid) :
					       NULL;
		struct wl_task_latency *row = task ? row_of(tracker, task) : NULL;

		if (task && (!row || wl_task_latency_take(row, &counted)))
			return -ENOMEM;
	}
	return 0;
}

static int compare_rows(const void *left, const void *right)
{
	const struct wl_task_latency *a = left, *b = right;

	if (a->max_delay_ns != b->max_delay_ns)
		return WL_ORDER(b->max_delay_ns, a->max_delay_ns);
	if (a->task.tid != b->task.tid)
		return WL_ORDER(a->task.tid, b->task.tid);
	return WL_ORDER(a->max_start_ns, b->max_start_ns);
}

void wl_latency_sort(struct wl_latency *latency)
{
	wl_vec_sort(&latency->tasks, compare_rows);
}

/* Moves the task's figures to @latency, or frees them. */
static int collect(const struct wl_finder *finder, const struct wl_task *task,
		   struct wl_latency *latency)
{
	uint64_t open_ns = wl_finder_open_ns(finder, task);
	struct wl_task_latency *measured = task->data, *row = NULL;
	bool wanted = task->selected && (measured || open_ns);

	if (wanted)
		row = wl_vec_add(&latency->tasks);
	if (!row) {
		if (measured)
			wl_histogram_free(&measured->delays);
		return wanted ? -ENOMEM : 0;
	}
	if (measured)
		*row = *measured;
	row->task = task->id;
	row->open_delay_ns = open_ns;
	return 0;
}

int wl_latency_measure(struct wl_trace *trace, struct wl_selection *selection,
		       const struct wl_ranking *ranking, struct wl_latency *latency,
		       struct wl_error *error)
{
	struct wl_finder finder;
	int ret = wl_finder_init(&finder, trace, selection, ranking);

	*latency = (struct wl_latency){ 0 };
	finder.on_window = on_window;
	finder.context = &finder.tracker;
	ret = ret ? wl_fail_memory(error) : wl_finder_run(&finder, error);
	if (!ret && finder.tracker.gated && take_kernels_counts(&finder.tracker))
		ret = wl_fail_memory(error);
	wl_vec_for_each(task, &finder.tracker.tasks)
		if (collect(&finder, *task, latency))
			ret = wl_fail_memory(error);
	wl_latency_sort(latency);
	wl_finder_free(&finder);
	return ret;
}

void wl_latency_free(struct wl_latency *latency)
{
	wl_vec_for_each(row, &latency->tasks)
		wl_histogram_free(&row->delays);
	wl_vec_free(&latency->tasks);
}
