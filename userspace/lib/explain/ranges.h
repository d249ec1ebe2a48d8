/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The stretches of a trace whose calls an explanation must read. */
#ifndef WL_EXPLAIN_RANGES_H
#define WL_EXPLAIN_RANGES_H

#include "explain/tally.h"

struct wl_ranges {
	WL_VEC(struct wl_range) list; /* ascending and apart */
};

/* Returns 0 or -ENOMEM. */
int wl_plan_ranges(const struct wl_tally *tallies, size_t count, const struct wl_trace *trace,
		   struct wl_ranges *ranges);

#endif
