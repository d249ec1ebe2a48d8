/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Estimates what recording one event costs, from how closely events can follow one another. */
#ifndef WL_EXPLAIN_COST_H
#define WL_EXPLAIN_COST_H

#include "base/histogram.h"
#include "model/event.h"

/* Zeroed memory is a meter that has seen nothing. */
struct wl_cost_meter {
	struct wl_histogram gaps;
	struct wl_histogram mixed_gaps; /* between a call and another event */
};

/* Takes the time between two events of one CPU, by their kinds. Returns 0 or -ENOMEM. */
int wl_cost_add(struct wl_cost_meter *meter, enum wl_kind first, enum wl_kind second,
		uint64_t gap_ns);
/* Frees the meter too. */
uint64_t wl_cost_finish(struct wl_cost_meter *meter);

#endif
