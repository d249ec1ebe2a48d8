/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Who or what wakes a task, and since when that makes it due. */
#ifndef WL_STATE_WAKER_H
#define WL_STATE_WAKER_H

#include "state/tasks.h"

/* Fills in the wait of @task from @event on @cpu, the first sign of its wake-up. */
void wl_note_waker(const struct wl_tracker *tracker, const struct wl_cpu *cpu, struct wl_task *task,
		   const struct wl_event *event);

/* A timer is armed on @cpu, which has a task. Returns 0 or -ENOMEM. */
int wl_note_arming(struct wl_tracker *tracker, const struct wl_cpu *cpu,
		   const struct wl_event *event);

/* The task no longer sleeps on the timer that it armed. */
static inline void wl_clear_alarm(struct wl_task *task)
{
	if (task->extras)
		task->extras->alarm.due_ns = 0;
}

#endif
