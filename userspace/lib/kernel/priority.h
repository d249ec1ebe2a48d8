/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Priorities, on the scale of the scheduler's events: lower outranks higher. */
#ifndef WL_KERNEL_PRIORITY_H
#define WL_KERNEL_PRIORITY_H

#include "model/event.h"

#define WL_DEADLINE_PRIO (-1)
/* Priorities below this are real-time or deadline ones. */
#define WL_FAIR_PRIO 100
#define WL_NICE_0_PRIO 120

struct wl_priority {
	int now;  /* what the scheduler goes by */
	int base; /* that of its policy, which priority inheritance does not change */
};

#define WL_NO_PRIORITY ((struct wl_priority){ WL_NO_PRIO, WL_NO_PRIO })

static inline bool wl_is_real_time(int prio)
{
	return prio != WL_NO_PRIO && prio < WL_FAIR_PRIO;
}

static inline bool wl_is_boosted(struct wl_priority priority)
{
	return priority.now != priority.base;
}

/* A scheduler event shows @prio. */
static inline void wl_priority_see(struct wl_priority *priority, int prio)
{
	if (prio == WL_NO_PRIO)
		return;
	if (!wl_is_boosted(*priority) || prio > priority->base)
		priority->base = prio;
	priority->now = prio;
}

/* sched_pi_setprio gives it @prio. A task that was not seen before is taken for a normal one. */
static inline void wl_priority_inherit(struct wl_priority *priority, int prio)
{
	if (priority->base == WL_NO_PRIO)
		priority->base = WL_NICE_0_PRIO;
	priority->base = WL_MAX(priority->base, prio);
	priority->now = prio;
}

#endif
