/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A recording that has not been written yet. It owns what it holds, so any thread can have it. */
#ifndef WL_RECORD_RECORDING_H
#define WL_RECORD_RECORDING_H

#include "record/census.h"
#include "record/facts.h"
#include "record/output.h"
#include "record/ring_source.h"

/* Zeroed memory can be freed. */
struct wl_recording {
	const struct wl_description *description;
	struct wl_symbol_text *names;
	struct wl_facts facts;
	WL_VEC(struct wl_census_task) tasks; /* their cgroups are among the strings of @facts */
	WL_VEC(struct wl_ring) rings;	     /* none where the pages are elsewhere */
	size_t bytes;			     /* that those take */
};

/* These two return 0 or -ENOMEM. The tasks that were not gone before @from_ns. */
int wl_recording_add_tasks(struct wl_recording *recording, const struct wl_census *census,
			   uint64_t from_ns);
int wl_recording_add_rings(struct wl_recording *recording, const struct wl_feed *feed,
			   struct wl_range range);
void wl_recording_free(struct wl_recording *recording);

/* What reading its file would give. NULL when out of memory. */
struct wl_trace *wl_recording_trace(const struct wl_recording *recording,
				    const struct wl_dictionary *dictionary);

/* What its rings hold. */
struct wl_holdings {
	uint64_t events;
	uint64_t lost;	  /* in gaps between them, as far as the kernel counted; at least 1 a gap */
	uint64_t held_ns; /* for how long every CPU is there */
};

struct wl_holdings wl_recording_holdings(const struct wl_recording *recording);

/*
 * Writes trace.dat to @output, which the caller commits or discards. @pages is the main buffer, or
 * NULL for the rings; @extra is a second buffer, or NULL.
 */
int wl_recording_write(const struct wl_recording *recording, const struct wl_tracedat_buffer *pages,
		       const struct wl_tracedat_buffer *extra, struct wl_output *output,
		       struct wl_error *error);

#endif
