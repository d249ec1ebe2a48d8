/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The tracker's own access to its tables. Each returns NULL when out of memory. */
#ifndef WL_STATE_TASKS_H
#define WL_STATE_TASKS_H

#include "state/tracker.h"

struct wl_cpu *wl_tracker_add_cpu(struct wl_tracker *tracker, int number);

static inline struct wl_cpu *wl_tracker_cpu(struct wl_tracker *tracker, int number)
{
	return likely(tracker->cpus[number]) ? tracker->cpus[number] :
					       wl_tracker_add_cpu(tracker, number);
}

/* Begins a new lifetime of @tid. */
struct wl_task *wl_tracker_add_task(struct wl_tracker *tracker, int tid);
/* The living task that a payload names, with its name and priority brought up to date. */
struct wl_task *wl_tracker_named(struct wl_tracker *tracker, struct wl_cpu *cpu,
				 const struct wl_event_task *named);

#endif
