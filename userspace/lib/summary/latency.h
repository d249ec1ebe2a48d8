/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each task's windows, in figures. For the windows one by one, use a finder. */
#ifndef WL_SUMMARY_LATENCY_H
#define WL_SUMMARY_LATENCY_H

#include "base/histogram.h"
#include "state/counted.h"
#include "state/windows.h"

struct wl_task_latency {
	struct wl_task_id task;
	struct wl_histogram delays; /* its count is the number of waits */
	uint64_t total_wait_ns, max_wait_ns;
	uint64_t max_delay_ns, max_start_ns, max_end_ns;
	int max_cpu, max_base_prio;
	uint64_t real_time_count; /* of the windows, those with a real-time policy */
	uint64_t max_block_ns;
	uint64_t open_delay_ns; /* a lower bound for a wait that outlasts the trace, or 0 */
};

struct wl_latency {
	/* The selected tasks that waited, worst counted delay first. */
	WL_VEC(struct wl_task_latency) tasks;
};

/* A delay is whatever window @ranking ranks. Call wl_latency_free() whatever it returns. */
int wl_latency_measure(struct wl_trace *trace, struct wl_selection *selection,
		       const struct wl_ranking *ranking, struct wl_latency *latency,
		       struct wl_error *error);
void wl_latency_free(struct wl_latency *latency);

/* For one who has a finder of its own. Adding returns 0 or -ENOMEM. */
int wl_task_latency_add(struct wl_task_latency *row, const struct wl_bounds *bounds);
/* Puts the kernel's count of all waits in the place of that of the late ones. */
int wl_task_latency_take(struct wl_task_latency *row, const struct wl_counted *counted);
void wl_latency_sort(struct wl_latency *latency);

#endif
