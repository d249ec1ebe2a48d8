/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Cuts windows into stints: stretches in which one CPU, or one task, is the one in question. */
#ifndef WL_EXPLAIN_STINTS_H
#define WL_EXPLAIN_STINTS_H

#include "explain/tally.h"

enum wl_stint_kind {
	WL_TIMER_LATE, /* from the expiry of the task's timer to its callback's wake-up */
	WL_WAKING_UP,  /* from there until it is queued */
	WL_QUEUED,
	WL_VICTIM_ASLEEP, /* the rest are parts of a block */
	WL_HOLDER_RUNS,
	WL_HOLDER_QUEUED,
	WL_HOLDER_ASLEEP,
};

struct wl_stint {
	struct wl_tally *tally;
	enum wl_stint_kind kind;
	uint64_t from_ns, to_ns;
	int cpu; /* -1 where it follows @task instead */
	struct wl_task_id task;

	/* What the replay has seen in it so far. */
	bool interrupted;
	bool withheld; /* the task's cgroup is throttled */
};

struct wl_plan {
	WL_VEC(struct wl_stint) stints; /* by their start */
};

/* Where a window is a block, this takes a pass of @tracker to find who held the task up. */
int wl_plan_stints(struct wl_tracker *tracker, struct wl_tally *tallies, size_t count,
		   struct wl_plan *plan, struct wl_error *error);

#endif
