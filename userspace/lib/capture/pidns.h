/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Trace events, their filters and so a recording hold the ids of the initial pid namespace. This
 * pairs them with the ids that people see: those of the recorder's namespace if it runs in a
 * container, else those of each task's own.
 */
#ifndef WL_CAPTURE_PIDNS_H
#define WL_CAPTURE_PIDNS_H

#include "capture/facts.h"
#include "capture/perf_watch.h"

/* Zeroed memory is ready for use, and so is what has been freed. */
struct wl_pidns {
	bool contained;	       /* the recorder is not in the initial namespace */
	struct wl_map by_own;  /* if so, the pairs of the last survey, by the recorder's id */
	struct wl_map by_root; /* every pair; while @watch runs, it is that thread's */
	struct wl_perf_watch watch;
};

/* Pairs the ids of the tasks that exist from here until the stop. Returns 0 or -errno. */
int wl_pidns_start(struct wl_pidns *pidns, struct wl_error *error);
/* The initial namespace's id of the living task that the recorder knows as @tid, or -errno. */
int wl_pidns_root_tid(struct wl_pidns *pidns, int tid, struct wl_error *error);
/* Adds the pairs to @facts. */
void wl_pidns_stop(struct wl_pidns *pidns, struct wl_facts *facts);
/* In place of a start and a stop: gives @trace the pairs of the tasks that exist now. */
int wl_pidns_list(struct wl_pidns *pidns, struct wl_trace *trace, struct wl_error *error);
void wl_pidns_free(struct wl_pidns *pidns);

#endif
