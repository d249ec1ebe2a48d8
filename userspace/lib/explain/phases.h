/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Cuts windows into phases. Their kinds differ only in where they start and end. */
#ifndef WL_EXPLAIN_PHASES_H
#define WL_EXPLAIN_PHASES_H

#include "explain/tally.h"

/*
 * Where a window holds more than one wait, this takes a pass of @tracker, which is rewound. With
 * @chain, a sleep goes to the chain of wake-ups that ended it. Call wl_plan_free() either way.
 */
int wl_plan_phases(struct wl_tracker *tracker, struct wl_tally *tallies, size_t count, bool chain,
		   struct wl_plan *plan, struct wl_error *error);
void wl_plan_sort(struct wl_plan *plan);
void wl_plan_free(struct wl_plan *plan);

#endif
