/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds where windows begin and end, in one pass, from a file or live. */
#ifndef WL_STATE_WINDOWS_H
#define WL_STATE_WINDOWS_H

#include "state/tracker.h"

#define WL_SPAN_NAME_SIZE 96

enum wl_window_kind {
	WL_DELAY, /* from due to running */
	WL_BLOCK, /* from the switch-out to running */
	WL_CYCLE, /* from due after a rest to the next rest, or to a marker */
	WL_SPAN,  /* between two markers, or two times */
};

/* "delay" */
const char *wl_window_kind_name(enum wl_window_kind kind);

/* Which windows are ranked. Zeroed memory ranks delays. */
struct wl_ranking {
	bool blocked;	  /* a wait that began with a block counts from there */
	bool cycles;	  /* in place of delays */
	const char *span; /* in place of delays, the spans whose name matches this glob */
	bool chain;	  /* a window begins with the chain of wake-ups that led to it */
};

/* Where the user has ranked nothing, ranks what the recording was made for. */
void wl_ranking_add_recorded(struct wl_ranking *ranking, const struct wl_trace *trace);

static inline bool wl_ranks(const struct wl_ranking *ranking, enum wl_window_kind kind)
{
	if (kind == WL_CYCLE || kind == WL_SPAN)
		return kind == WL_CYCLE ? ranking->cycles : !!ranking->span;
	return !ranking->cycles && !ranking->span;
}

struct wl_bounds {
	enum wl_window_kind kind;
	uint64_t start_ns, end_ns;
	uint64_t runnable_ns, running_ns; /* of its first wait; the start if it has none */
	int cpu;			  /* where the task ran after that */
	int prio, base_prio;
	bool open;		    /* it outlasts the trace, so far */
	bool by_marker;		    /* a marker ended the cycle */
	const struct wl_wait *wait; /* of a delay or a block, else NULL */
	const char *name;	    /* of a span, else NULL */
};

/* It points to itself, so it must not be moved. */
struct wl_finder {
	struct wl_tracker tracker;
	struct wl_ranking ranking;
	/* Report delays and cycles that are not ranked too. */
	bool all_kinds;
	/* For each window as it ends, of any task, but as far as --rt lets it count. */
	int (*on_window)(struct wl_task *task, const struct wl_bounds *bounds, void *context);
	void *context;
	struct wl_map spans; /* those begun and not ended, by thread id */
};

/* Returns 0 or -ENOMEM. Call wl_finder_free() either way. */
int wl_finder_init(struct wl_finder *finder, struct wl_trace *trace, struct wl_selection *selection,
		   const struct wl_ranking *ranking);
void wl_finder_free(struct wl_finder *finder);

struct wl_query wl_finder_query(const struct wl_finder *finder);
/* A wl_event_fn, with the finder as its context. */
int wl_finder_feed(const struct wl_event *event, void *context);
/* Ends a whole pass as wl_tracker_finish() does, and reports the cycles that a last rest ended. */
int wl_finder_finish(struct wl_finder *finder, int ret, struct wl_error *error);
/* One whole pass. */
int wl_finder_run(struct wl_finder *finder, struct wl_error *error);

/*
 * The longest ranked window of @task that has not been reported. A cycle is reported only when the
 * next begins, so it may have ended. @bounds may point to @wait. Returns false if there is none.
 */
bool wl_finder_open(const struct wl_finder *finder, const struct wl_task *task,
		    struct wl_bounds *bounds, struct wl_wait *wait);
/* The length of that, or 0. */
uint64_t wl_finder_open_ns(const struct wl_finder *finder, const struct wl_task *task);

#endif
