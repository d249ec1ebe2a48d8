/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The second pass of an explanation: replays the CPUs around the windows. */
#ifndef WL_EXPLAIN_REPLAY_H
#define WL_EXPLAIN_REPLAY_H

#include "explain/stints.h"

/* Gives every slice that falls in a stint of @plan to that stint's tally. @tracker is rewound. */
int wl_replay(struct wl_tracker *tracker, struct wl_plan *plan, struct wl_explanation *explanation,
	      uint64_t *event_cost_ns, struct wl_error *error);

#endif
