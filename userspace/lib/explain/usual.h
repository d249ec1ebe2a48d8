/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What is usual for one task, and the cycle and the chain that were farthest from it. */
#ifndef WL_EXPLAIN_USUAL_H
#define WL_EXPLAIN_USUAL_H

#include "base/histogram.h"
#include "explain/result.h"

/* Zeroed memory is a task without windows. */
struct wl_usual {
	struct wl_histogram delays, cycles, spans, chains;
	struct wl_range longest_cycle, longest_chain;
	bool real_time;
};

/* Without @exact, a cycle's length is kept only roughly, which is faster. Returns 0 or -ENOMEM. */
int wl_usual_add(struct wl_usual *usual, const struct wl_bounds *bounds, bool exact);
/* Says how @window compares with its task's others. */
void wl_usual_describe(const struct wl_usual *usual, struct wl_window *window);
/* Mentions the cycle and the chain of @task in @explanation, if they stand out more than those
 * there. */
void wl_usual_mention(const struct wl_usual *usual, const struct wl_task_id *task,
		      struct wl_explanation *explanation);
void wl_usual_free(struct wl_usual *usual);

#endif
