/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A finding is what windows have in common that have one fix. It owns its strings, and is the same
 * across recordings and boots.
 */
#ifndef WL_SUMMARY_FINDINGS_H
#define WL_SUMMARY_FINDINGS_H

#include "explain/explain.h"

/* A string is empty where the finding has none. */
struct wl_finding {
	enum wl_cause cause;
	const char *reason; /* the table's name, or NULL */
	char what[128];
	char culprit[WL_COMM_SIZE]; /* a process's name, without a suffix such as "/3" */
	char function[128];

	uint64_t count, max_ns;
};

struct wl_findings {
	WL_VEC(struct wl_finding) list;
};

/* With a count of 1. */
struct wl_finding wl_finding_of(const struct wl_window *window);
/* Whether they are the same but for their figures. */
bool wl_finding_is(const struct wl_finding *a, const struct wl_finding *b);

/* NULL if it is not there. */
struct wl_finding *wl_findings_find(const struct wl_findings *findings,
				    const struct wl_finding *finding);
/* Adds its figures to those of the same finding. Returns that, or NULL when out of memory. */
struct wl_finding *wl_findings_add(struct wl_findings *findings, const struct wl_finding *finding);
/* Adds every window that was explained, shown or not, and sorts. Returns 0 or -ENOMEM. */
int wl_findings_collect(struct wl_findings *findings, const struct wl_explanation *explanation);
/* The worst first. */
void wl_findings_sort(struct wl_findings *findings);
void wl_findings_free(struct wl_findings *findings);

#endif
