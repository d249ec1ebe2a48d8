/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Adds up one window's time by share and by call path, while the replay goes through it. */
#ifndef WL_EXPLAIN_TALLY_H
#define WL_EXPLAIN_TALLY_H

#include "explain/phase.h"

#define WL_NO_SHARE SIZE_MAX
#define WL_MAX_WEIGHED ((size_t)2 * WL_MAX_ALTERNATIVES)

/* The function that a stretch of time goes to. */
struct wl_naming {
	const struct wl_path *path; /* or NULL */
	const struct wl_function *alternatives[WL_MAX_ALTERNATIVES];
	size_t alternative_count;
	bool entered; /* the stretch began with a call of it */
};

/* Alternatives, heaviest first. */
struct wl_weighed {
	struct {
		const struct wl_function *function;
		uint64_t weight;
	} items[WL_MAX_WEIGHED];
	size_t count;
};

void wl_weigh(struct wl_weighed *weighed, const struct wl_function *function, uint64_t weight);

/* The time of one path, in one task, under one share. */
struct wl_credit {
	const struct wl_path *path;
	struct wl_task_id task;
	size_t share;
	const struct wl_block *block; /* where it is a holder's time: that one's share counts */
	uint64_t ns, calls;
	/* The time that lies for certain within the function so many callers up, and no further in.
	 */
	uint64_t certain_ns[WL_MAX_ALTERNATIVES];
	struct wl_weighed alternatives;
};

/* What is kept of a share beside the result. */
struct wl_share_sums {
	uint64_t inferred_ns, longest_ns;
	/* The origin that leads a vote by time, and by how much. */
	struct wl_task_id origin;
	const struct wl_path *origin_path;
	uint64_t origin_lead_ns;
};

struct wl_tally {
	struct wl_window *window;
	bool shown;	      /* it needs a timeline, and whole paths */
	struct wl_map shares; /* their places from 1, by a hash */
	WL_VEC(struct wl_share_sums) sums;
	struct wl_map credits, inversions;
	uint64_t events, stack_ns; /* what the tracer did in it */
};

/* These return 0 or -ENOMEM. Adds @ns to the share that is like @share, whose place is @index. */
int wl_tally_share(struct wl_tally *tally, const struct wl_share *share, uint64_t ns,
		   size_t *index);
/* Credits the time of @bar to @naming under the share at @index or that of @block, and draws it. */
int wl_tally_bar(struct wl_tally *tally, const struct wl_bar *bar, size_t index,
		 const struct wl_block *block, const struct wl_naming *naming);
int wl_tally_inversion(struct wl_tally *tally, const struct wl_inversion *inversion);

/* Gives the share at @index the origin that most of its time has, or none. */
void wl_tally_name_origin(struct wl_tally *tally, size_t index);

/* Leaves it empty, for the same window. */
void wl_tally_free(struct wl_tally *tally);

#endif
