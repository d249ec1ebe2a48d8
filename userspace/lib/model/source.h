/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A source yields events in time order. Each input format is one, and so is a merge of several. */
#ifndef WL_MODEL_SOURCE_H
#define WL_MODEL_SOURCE_H

#include "base/error.h"
#include "model/event.h"

/* Both ends are included. */
struct wl_range {
	uint64_t from, to;
};

/*
 * The events that a pass needs. It lets a source skip the rest without decoding it; a source may
 * yield more than this. WL_LOST is always wanted, and so is any event that carries a stack when
 * WL_STACK is.
 */
struct wl_query {
	uint64_t kinds;		       /* WL_KIND() bits wanted throughout */
	uint64_t kinds_in_ranges;      /* wanted too within @ranges */
	const struct wl_range *ranges; /* times, ascending and apart */
	size_t range_count;
	struct wl_range call_ips; /* calls to these addresses are wanted throughout */
	bool again;		  /* another pass will follow, for which a source may keep notes */
};

struct wl_source;

struct wl_source_ops {
	/* Begins a pass at the first event. @query outlives the pass. Returns 0 or -errno. */
	int (*start)(struct wl_source *source, const struct wl_query *query,
		     struct wl_error *error);
	/*
	 * Returns 1 with an event, 0 at the end, or -errno if the job cannot go on. Damage is no
	 * error: note it in the trace's @damage, yield WL_LOST for the gap, and go on.
	 */
	int (*next)(struct wl_source *source, const struct wl_event **event,
		    struct wl_error *error);
	/* Calls @emit for each field of the event that was yielded last, but the common ones. */
	void (*fields)(struct wl_source *source, const struct wl_event *event, wl_field_fn emit,
		       void *context);
	void (*close)(struct wl_source *source);
};

struct wl_source {
	const struct wl_source_ops *ops;
	const char *format; /* "trace.dat", "perf.data", "text" */
	const char *clock;  /* tracefs's name for it, or NULL if the file does not say */
	int cpus;
	uint64_t covered_from_ns; /* where buffers wrapped, else 0; known before the first pass */
	uint64_t events;	  /* in this pass so far, skipped ones included, WL_LOST not */
	uint64_t bytes_done, bytes_total; /* for a progress display; may be rough */
};

#endif
