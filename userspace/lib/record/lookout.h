/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Runs the finder that reads files over a recorder's events as they come, and decides which of its
 * windows are catches.
 */
#ifndef WL_RECORD_LOOKOUT_H
#define WL_RECORD_LOOKOUT_H

#include "record/recorder.h"

enum wl_catch_kind {
	WL_CAUGHT_WINDOW,
	WL_CAUGHT_MARKER,
	WL_CAUGHT_REQUEST, /* the caller's own, for whatever the rings hold */
};

struct wl_catch {
	enum wl_catch_kind kind;
	int tid;
	char comm[WL_COMM_SIZE];
	uint64_t start_ns, end_ns;
	uint64_t armed_ns; /* when the timer that began it was armed, at the earliest; else its
			      start */
	uint64_t needs_ns; /* its explanation needs the events from here on */
	uint64_t to_ns;	   /* and its recording ends here */
	bool open;	   /* it has not ended */
	bool again;	   /* it was caught before, while it was open */
	bool real_time;	   /* its task's policy was */
};

struct wl_lookout_options {
	uint64_t threshold_ns; /* 0 makes each new worst window a catch */
	/* Once a real-time task is among those that the user named, only such tasks are caught. */
	bool rt_first;
	bool any_marker; /* those of spans and counters are catches too */

	/* These may be NULL. For each window of a watched task; it returns 0 or -ENOMEM. */
	int (*on_window)(struct wl_task *task, const struct wl_bounds *bounds, void *context);
	/* For each task that was watched, before it is forgotten; @open_ns is as
	 * wl_finder_open_ns(). */
	void (*on_gone)(struct wl_task *task, uint64_t open_ns, void *context);
	void *context;
};

#define WL_MOST_PENDING 64

struct wl_lookout_figures {
	uint64_t wakeups;
	uint64_t worst_ns;
	bool has_rt;		    /* a watched task has had a real-time policy */
	uint64_t gaps, lost_events; /* the reader fell behind */
	uint64_t passed_over;	    /* catches that came too close together to be returned */
	uint64_t other_ns;	    /* the worst window that @rt_first kept from being caught */
	int other_tid;
	char other_comm[WL_COMM_SIZE];
};

/* It points to itself, so it must not be moved. Zeroed memory can be freed. */
struct wl_lookout {
	struct wl_lookout_options options;
	struct wl_lookout_figures figures;
	size_t watched; /* living tasks, as of the last wl_lookout_next() that returned 0 */

	struct wl_recorder *recorder;
	struct wl_dictionary dictionary;
	struct wl_trace *trace;
	struct wl_finder *finder;
	struct wl_query query;
	uint64_t bar_ns;   /* a longer window is a catch */
	uint64_t done_ns;  /* the events until here have been seen */
	uint64_t limit_ns; /* where the pass under way ends */
	uint64_t scanned_ns, counted_ns;
	size_t events_to_scan;
	size_t tasks_to_renew, changes;
	bool replaying;
	struct wl_map caught_open; /* the start of the window, by thread id */
	struct wl_catch pending[WL_MOST_PENDING];
	size_t pending_count;
};

/* Call it before the recorder starts. These return 0 or -errno. */
int wl_lookout_init(struct wl_lookout *lookout, struct wl_recorder *recorder,
		    const struct wl_lookout_options *options, struct wl_error *error);
void wl_lookout_free(struct wl_lookout *lookout);

/* The time until which events can be looked at now: all of them once the recorder has stopped. */
uint64_t wl_lookout_horizon(const struct wl_lookout *lookout);
/*
 * Looks at events until there is a catch, or else until @horizon_ns. Returns 1 with the catch, 0
 * or -errno. The rings hold its events only until the next call.
 */
int wl_lookout_next(struct wl_lookout *lookout, uint64_t horizon_ns, struct wl_catch *catch,
		    struct wl_error *error);

/* With --detail late the figures are the kernel's, and otherwise up to a second old. */
void wl_lookout_take_counts(struct wl_lookout *lookout);

/* A catch of what has been looked at so far. */
struct wl_catch wl_lookout_request(const struct wl_lookout *lookout);

#endif
