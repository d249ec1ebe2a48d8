/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A gated trace holds only the late waits. The kernel's count of all of them is in its facts. */
#ifndef WL_STATE_COUNTED_H
#define WL_STATE_COUNTED_H

#include "base/histogram.h"
#include "model/trace.h"

/* One line of the watcher's `stats`, which is the value of a WL_FACT_WAITS. */
struct wl_counted {
	struct wl_event_task task; /* WL_NO_TID for the sum of tasks that ended long ago */
	uint64_t waits, total_ns, max_ns;
	const char *buckets; /* within the line */
};

/* Returns false for any other fact. */
bool wl_counted_parse(const struct wl_fact *fact, struct wl_counted *counted);
/* Returns false if @trace has no count for @tid. */
bool wl_counted_find(const struct wl_trace *trace, int tid, struct wl_counted *counted);
/* Replaces @delays. A bucket is at most an eighth wide. Returns 0 or -ENOMEM. */
int wl_counted_histogram(const struct wl_counted *counted, struct wl_histogram *delays);

#endif
