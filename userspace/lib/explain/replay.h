/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Replays the CPUs around the windows, and gives every interval to the phases that it falls in. */
#ifndef WL_EXPLAIN_REPLAY_H
#define WL_EXPLAIN_REPLAY_H

#include "explain/ranges.h"

struct wl_replay_job {
	struct wl_tracker *tracker; /* rewound, and so again afterwards */
	struct wl_plan *plan;
	const struct wl_ranges *ranges;
	struct wl_paths *paths;
	bool is_first; /* so it counts calls, and gathers the evidence for hindsight */

	/* What it has seen. */
	uint64_t event_cost_ns, calls;
	bool has_stacks;
};

int wl_replay(struct wl_replay_job *job, struct wl_error *error);

#endif
