/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The table of reasons: the root cause behind a cause, its evidence and its remedy. */
#ifndef WL_EXPLAIN_REASONS_H
#define WL_EXPLAIN_REASONS_H

#include "explain/evidence.h"

#define WL_REMEDY_SIZE 512

struct wl_reason {
	const char *name;    /* "lazy-preemption" */
	unsigned int causes; /* WL_CAUSE() bits: those that it can be the reason for */
	/* Where it holds, it may set the @what and @origin of @share, which has its cause. */
	bool (*test)(const struct wl_evidence *evidence, struct wl_share *share);
	/* As a cause's verdict, with {origin} too. It takes that one's place, unless it is NULL. */
	const char *verdict;
	const char *why; /* a sentence under the verdict, or NULL */
	/* Writes a sentence that fits the recorded machine, or nothing. */
	void (*remedy)(const struct wl_trace *trace, const struct wl_share *share,
		       char text[WL_REMEDY_SIZE]);
};

/* The most specific come first. The last has no name. */
extern const struct wl_reason wl_reasons[];

/* Gives @share the first reason that holds. */
void wl_find_reason(const struct wl_evidence *evidence, struct wl_share *share);

#endif
