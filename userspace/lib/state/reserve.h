/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which real-time task uses up a CPU, and when the kernel's reserve for normal tasks steps in. */
#ifndef WL_STATE_RESERVE_H
#define WL_STATE_RESERVE_H

#include "state/tasks.h"

/* @event is a switch that @cpu has not taken in yet. */
void wl_follow_reserve(const struct wl_tracker *tracker, struct wl_cpu *cpu,
		       const struct wl_event *event);

#endif
