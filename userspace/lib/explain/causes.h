/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The table of causes: how each is recognised, and how it is put in words. */
#ifndef WL_EXPLAIN_CAUSES_H
#define WL_EXPLAIN_CAUSES_H

#include "explain/evidence.h"

enum wl_fit {
	WL_NO_FIT,
	WL_OBSERVED,
	WL_INFERRED, /* reached by ruling others out */
};

struct wl_cause_row {
	const char *name; /* "preempt-off" */
	enum wl_fit (*test)(const struct wl_evidence *evidence);
	bool has_culprit; /* the task that has the CPU answers for it */
	bool has_code;	  /* so does the function that runs */
	/*
	 * {task}, {prio}, {its}, {what}, {waiter} and {waiter_prio} stand for the share's. Words in
	 * brackets are left out where the share lacks one of those.
	 */
	const char *verdict;
	const char *gloss;    /* for a row that has no task and no handler */
	const char *suspects; /* what else it may be, where it is inferred */
};

extern const struct wl_cause_row wl_causes[WL_CAUSES];

static inline const char *wl_cause_name(enum wl_cause cause)
{
	return wl_causes[cause].name;
}

/* The share of the first cause that fits, without its time and its reason. */
struct wl_share wl_judge(const struct wl_evidence *evidence);

/* Whether a lesser task, or none, has the CPU although the scheduler knows of the queued one. */
bool wl_is_passed_over(const struct wl_evidence *evidence);

#endif
