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

#endif
