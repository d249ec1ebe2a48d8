/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What the kernel's watcher of late tasks reports. In a gated trace, a CPU has events only while a
 * watched task is late for it. The scheduler's events then say nothing of any task's state, and
 * each wait is built from the watcher's.
 */
#ifndef WL_STATE_LATE_H
#define WL_STATE_LATE_H

#include "state/tasks.h"

/* For WL_LATE. Returns as a wl_event_fn. */
int wl_late_feed(struct wl_tracker *tracker, const struct wl_event *event);

/* For WL_SAMPLE, which may be all that tells of the current task. Returns 0 or -ENOMEM. */
int wl_late_see_sample(struct wl_tracker *tracker, struct wl_cpu *cpu,
		       const struct wl_event *event);
/* The stack of a sample can show a handler that was entered before the gate opened. */
void wl_late_see_stack(struct wl_tracker *tracker, struct wl_cpu *cpu,
		       const struct wl_event *event);

/* After a gated trace: meets the tasks that were never late. Returns 0 or -ENOMEM. */
int wl_late_finish(struct wl_tracker *tracker);

#endif
