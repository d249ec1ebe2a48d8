/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The second pass of an explanation: replays the CPUs around the windows. */
#ifndef WL_ANALYZE_REPLAY_H
#define WL_ANALYZE_REPLAY_H

#include "analyze/stints.h"

/*
 * Gives every slice that falls in a stint of @plan to that stint's tally. @first is the tracker of
 * the first pass, which has seen what each task's priority will turn out to be.
 */
int wl_replay(const struct wl_tracker *first, struct wl_plan *plan,
	      struct wl_explanation *explanation, uint64_t *event_cost_ns, struct wl_error *error);

#endif
