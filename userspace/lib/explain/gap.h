/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A gap is the time between two calls of one task in one context. Interrupts may break it up.
 * Which function held it can be told only once it ends, so its parts of windows wait here.
 */
#ifndef WL_EXPLAIN_GAP_H
#define WL_EXPLAIN_GAP_H

#include "explain/tally.h"
#include "state/calls.h"

struct wl_piece {
	struct wl_tally *tally;
	size_t share;
	struct wl_span span;
	bool unsampled; /* the stacks around it say nothing of it */
};

/* Where an interrupt found the code. */
struct wl_sample {
	uint64_t ts_ns;
	const struct wl_path *path; /* NULL for user mode */
};

/* Zeroed memory is an empty gap. */
struct wl_gap {
	WL_VEC(struct wl_piece) pieces;
	WL_VEC(struct wl_sample) samples;
	const struct wl_function *callback; /* what events say is running, where no call does */
	bool opened_by_call;
	bool in_kernel; /* an interrupt returned to kernel mode in it */
};

/* These return 0 or -ENOMEM. */
int wl_gap_add_piece(struct wl_gap *gap, const struct wl_piece *piece);
int wl_gap_add_sample(struct wl_gap *gap, struct wl_sample sample);

/* Names the pieces and empties the gap. @next is the call or return that ends it, or NULL. */
int wl_gap_close(struct wl_gap *gap, const struct wl_calls *calls, enum wl_context context,
		 const struct wl_step *next, struct wl_paths *paths);
void wl_gap_free(struct wl_gap *gap);

#endif
