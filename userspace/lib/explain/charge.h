/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Charges the replay's slices to the stints that they fall in. */
#ifndef WL_EXPLAIN_CHARGE_H
#define WL_EXPLAIN_CHARGE_H

#include "explain/slice.h"
#include "explain/thread.h"

struct wl_charger {
	const struct wl_tracker *tracker; /* the replay's: a task's data is its thread */
	struct wl_keep keep;
	struct wl_plan *plan;
	size_t begun; /* how many of the plan's stints */
	WL_VEC(struct wl_stint *) open;
};

/* These return 0 or -ENOMEM. Opens the stints that begin before @ts_ns, and settles past sleeps. */
int wl_charge_until(struct wl_charger *charger, uint64_t ts_ns);
/* @stack_ns of the slice went into taking kernel stacks. */
int wl_charge_slice(struct wl_charger *charger, const struct wl_slice *slice, uint64_t stack_ns);
/* A cgroup's quota was renewed. */
void wl_charge_unthrottle(struct wl_charger *charger);

#endif
