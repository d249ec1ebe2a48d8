/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The table of reasons: the root cause behind a cause, its evidence and its remedy. */
#ifndef WL_EXPLAIN_REASONS_H
#define WL_EXPLAIN_REASONS_H

#include "explain/evidence.h"
#include "explain/remedies.h"

#define WL_REMEDY_SIZE 4096

struct wl_reason {
	const char *name;    /* "lazy-preemption" */
	unsigned int causes; /* WL_CAUSE() bits: those that it can be the reason for */
	/* Where it holds, it may set the @what and @origin of @share, which has its cause. */
	bool (*test)(const struct wl_evidence *evidence, struct wl_share *share);
	/* As a cause's verdict, with {origin} too. It takes that one's place, unless it is NULL. */
	const char *verdict;
	const char *why;   /* a sentence under the verdict, or NULL */
	uint64_t least_ns; /* a share with less time is routine, and loses the reason */
	/* Gives a share that is complete its @what from the recording's settings. May be NULL. */
	void (*name_what)(struct wl_trace *trace, struct wl_share *share);
	wl_remedy_fn *remedy;
};

/* The most specific come first. A name has a row for each of its remedies. The last has none. */
extern const struct wl_reason wl_reasons[];

/* Gives @share the first reason that holds. */
void wl_find_reason(const struct wl_evidence *evidence, struct wl_share *share);
/* Once @share has all its time: its last word on the reason, and the remedy. Returns 0 or -ENOMEM.
 */
int wl_finish_reason(struct wl_share *share, struct wl_trace *trace);

#endif
