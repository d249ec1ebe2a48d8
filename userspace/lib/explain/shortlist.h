/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The best few of a stream of windows, by rank and then by length. */
#ifndef WL_EXPLAIN_SHORTLIST_H
#define WL_EXPLAIN_SHORTLIST_H

#include "explain/window.h"

/* Bounds that own what they point to. */
struct wl_candidate {
	const struct wl_task *task;
	unsigned int rank;
	struct wl_bounds bounds;
	struct wl_wait wait;
	char name[WL_SPAN_NAME_SIZE];
	bool has_wait, reported;
};

static inline uint64_t wl_bounds_ns(const struct wl_bounds *bounds)
{
	return bounds->end_ns - bounds->start_ns;
}

void wl_candidate_set(struct wl_candidate *candidate, const struct wl_task *task,
		      const struct wl_bounds *bounds);
/* With only its task and its times. */
struct wl_window wl_candidate_window(const struct wl_candidate *candidate);

struct wl_shortlist {
	WL_VEC(struct wl_candidate) best; /* the best first */
	size_t limit;
};

/* Returns 0 or -ENOMEM. Sets @added, unless that is NULL, to the new candidate if it got in. */
int wl_shortlist_offer(struct wl_shortlist *list, const struct wl_task *task,
		       const struct wl_bounds *bounds, unsigned int rank,
		       struct wl_candidate **added);
/* Takes out the window of @task whose first wait ended at @running_ns, if it is there. */
void wl_shortlist_remove(struct wl_shortlist *list, const struct wl_task *task,
			 uint64_t running_ns);

#endif
