/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The signs of what kind of sleep a task goes to: a lock, a rest, or a yield. */
#ifndef WL_STATE_SLEEP_KIND_H
#define WL_STATE_SLEEP_KIND_H

#include "state/tasks.h"

/* These return 0 or -ENOMEM. The first is for a WL_CALL, the second for a WL_BLOCKED_REASON. */
int wl_sleep_see_call(struct wl_tracker *tracker, const struct wl_event *event);
int wl_sleep_see_reason(struct wl_tracker *tracker, const struct wl_event *event);
/* A futex or a yield on a CPU whose task is @task, or NULL where that is not known. */
int wl_sleep_see_syscall(struct wl_tracker *tracker, struct wl_task *task,
			 const struct wl_event *event);

/* @stack is that of the switch that began @wait. */
void wl_sleep_see_stack(struct wl_tracker *tracker, struct wl_wait *wait,
			const struct wl_stack *stack);

#endif
