/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Follows every task's state through the scheduler's events, and reports each wait. */
#ifndef WL_STATE_TRACKER_H
#define WL_STATE_TRACKER_H

#include "state/tasks.h"

/* The events that it needs. */
struct wl_query wl_tracker_query(const struct wl_tracker *tracker);
/* A wl_event_fn, with the tracker as its context. */
int wl_tracker_feed(const struct wl_event *event, void *context);

/*
 * Ends a whole pass, for which wl_trace_walk() returned @ret. Fails for a trace without
 * sched_switch, and warns of what could not be counted.
 */
int wl_tracker_finish(struct wl_tracker *tracker, int ret, struct wl_error *error);

/*
 * The wait that @task is in, as if it ended with the last event so far. Where the task sleeps,
 * it is due at that moment, or when its timer was. Returns false if there is no such wait.
 */
bool wl_open_wait(const struct wl_tracker *tracker, const struct wl_task *task,
		  struct wl_wait *wait);
/* For how long @task has been due, or blocked, without running; else 0. */
uint64_t wl_open_delay_ns(const struct wl_tracker *tracker, const struct wl_task *task,
			  bool blocked);

#endif
