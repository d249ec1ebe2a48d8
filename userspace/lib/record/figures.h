/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The figures of the watched tasks, as `whylate latency` gives them, in bounded memory. */
#ifndef WL_RECORD_FIGURES_H
#define WL_RECORD_FIGURES_H

#include "record/watched.h"
#include "summary/latency.h"

/* The upper bounds of the buckets, but for the last, which has none. */
#define WL_DELAY_BOUNDS 19
extern const uint64_t wl_delay_bounds_ns[WL_DELAY_BOUNDS];

struct wl_delay_counts {
	uint64_t buckets[WL_DELAY_BOUNDS + 1];
	uint64_t total_ns;
};

/* Zeroed memory is empty. */
struct wl_figures {
	struct wl_delay_counts all;
	struct wl_latency gone; /* it owns the strings of its tasks */
	uint64_t counted_ns;	/* when @all was last taken from the kernel, or 0 */
	bool out_of_memory;
};

/* For struct wl_lookout_options, with the figures as the context. */
int wl_figures_on_window(struct wl_task *task, const struct wl_bounds *bounds, void *context);
void wl_figures_on_gone(struct wl_task *task, uint64_t open_ns, void *context);

/* Where only the kernel counts every wait: renews @all, if it is a second old at @now_ns. */
void wl_figures_take_counts(struct wl_figures *figures, const struct wl_watched *watched,
			    uint64_t now_ns);
/* The same at the end, when every task is gone: for their rows too. */
void wl_figures_take_tasks(struct wl_figures *figures, const struct wl_watched *watched);

/* Of the tasks that are gone, keeps only the worst. */
void wl_figures_trim(struct wl_figures *figures);
void wl_figures_free(struct wl_figures *figures);

#endif
