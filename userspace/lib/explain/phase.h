/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A phase is a part of a window in which one task is in one state, on one CPU. */
#ifndef WL_EXPLAIN_PHASE_H
#define WL_EXPLAIN_PHASE_H

#include "explain/window.h"

enum wl_phase_kind {
	WL_TIMER_LATE, /* from the expiry of the task's timer to its callback's wake-up */
	WL_WAKING_UP,  /* from there until it is queued */
	WL_QUEUED,
	WL_AT_WORK,
	WL_ASLEEP,
};

struct wl_tally;

/* A sleep that a window counts as `blocked`, whatever its holders do meanwhile. */
struct wl_block {
	struct wl_task_id holder;
	struct wl_priority holder_priority;
	const char *woken_by; /* where there is no holder */
	const struct wl_function *slept_in;
	bool in_futex;
	size_t share; /* its index in the window, once the sleep is over */
};

/* A stretch in which a cgroup's quota kept the task off every CPU. */
struct wl_quota {
	struct wl_range time;	  /* empty for none */
	bool observed;		  /* by the call that throttled the task */
	bool has_refill;	  /* a quota's timer ended it, so it is nothing else */
	struct wl_task_id origin; /* the task that was running when the quota ran out */
};

struct wl_phase {
	struct wl_tally *tally;
	enum wl_phase_kind kind;
	struct wl_range time;
	int cpu; /* -1 where it follows @task instead */
	struct wl_task_id task;
	int prio; /* when it was queued */
	/* The sleep that it is, or in which @task is a holder. NULL for any other phase. */
	struct wl_block *block;
	bool of_holder;
	uint64_t charged_ns; /* how far the replay has come in it */

	/* From the wait that it is part of. */
	uint64_t since_ns; /* the start of this state on this CPU, which may precede the window */
	uint64_t last_turn_ns, refill_ns;
	int timer_prio; /* of the thread that runs the timer, or WL_NO_PRIO */
	bool remote;	/* another CPU began the wake-up */
	bool preempted, stand_in;
	int ran_on; /* where the task ran next, if the trace lacks its move there; else -1 */

	/* What only hindsight shows: hindsight.c gathers the evidence and draws these from it. */
	struct wl_hindsight *hindsight;
	struct wl_quota quota;
};

struct wl_plan {
	WL_VEC(struct wl_phase) phases; /* by their start */
	struct wl_map
		raised; /* by task and turn: a priority that only the end of the turn showed */
	struct wl_arena arena;
};

static inline struct wl_range wl_range_clip(struct wl_range range, uint64_t from_ns, uint64_t to_ns)
{
	from_ns = WL_MIN(WL_MAX(from_ns, range.from), range.to);
	return (struct wl_range){ from_ns, WL_MAX(WL_MIN(to_ns, range.to), from_ns) };
}

static inline uint64_t wl_range_ns(struct wl_range range)
{
	return range.to - range.from;
}

#endif
