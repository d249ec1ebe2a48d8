/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Waits that have not ended. */
#ifndef WL_STATE_OPEN_WAIT_H
#define WL_STATE_OPEN_WAIT_H

#include "state/tasks.h"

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
