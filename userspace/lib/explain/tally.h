/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Adds up one window's time by cause and by function. */
#ifndef WL_EXPLAIN_TALLY_H
#define WL_EXPLAIN_TALLY_H

#include "explain/explain.h"

/* Time that belongs to no share: what a lock's holder did is all part of `blocked`. */
#define WL_NO_SHARE SIZE_MAX

/* The function that a stretch of time goes to. */
struct wl_naming {
	const struct wl_path *path; /* or NULL */
	const struct wl_function *alternatives[WL_MAX_ALTERNATIVES];
	size_t alternative_count;
	bool entered; /* the stretch began with a call of it */
};

struct wl_tally {
	struct wl_window *window;
	bool shown; /* it needs a timeline */
	struct wl_map credits;
	WL_VEC(struct wl_inversion) inversions;
	uint64_t events, stack_ns; /* what the tracer did in it */
};

/* These return 0 or -ENOMEM. @share is the cause, task and handler; @index says which it became. */
int wl_tally_share(struct wl_tally *tally, const struct wl_share *share, uint64_t ns,
		   size_t *index);
int wl_tally_span(struct wl_tally *tally, const struct wl_span *span, size_t share,
		  const struct wl_naming *naming);
int wl_tally_inversion(struct wl_tally *tally, const struct wl_inversion *inversion);

/* Gives what is left of the window to `unknown`, and sorts its lists. */
int wl_tally_finish(struct wl_tally *tally, uint64_t event_cost_ns);
void wl_tally_free(struct wl_tally *tally);

#endif
