/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What can be told of a queued phase only once it is over: that a cgroup's quota held the task,
 * which has no event, and when the task moved in a trace without migrations. Where either changes
 * the plan, the windows are replayed a second time.
 */
#ifndef WL_EXPLAIN_HINDSIGHT_H
#define WL_EXPLAIN_HINDSIGHT_H

#include "explain/evidence.h"

/* The last throttling that calls have shown on one CPU. Zeroed memory is none. */
struct wl_throttling {
	uint64_t from_ns;	    /* 0 once it has ended */
	const struct wl_task *task; /* the one that was running */
};

/* These return 0 or -ENOMEM. Takes one stretch of @phase. */
int wl_hindsight_see(struct wl_phase *phase, const struct wl_evidence *evidence,
		     const struct wl_throttling *throttling);
/* Frees what was gathered. Returns 1 if it has changed @plan. */
int wl_hindsight_apply(struct wl_plan *plan);

#endif
