/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes what a stopped session holds as trace.dat, with all it takes to read it elsewhere. */
#ifndef WL_CAPTURE_SAVE_H
#define WL_CAPTURE_SAVE_H

#include "capture/facts.h"
#include "capture/markers.h"
#include "capture/spool.h"
#include "write/tracedat.h"

struct wl_save {
	struct wl_session *session;
	struct wl_spool *spool;
	struct wl_markers *markers;
	const struct wl_facts *facts;
	/* A second buffer, and the format of its events. Either may be NULL. */
	const struct wl_tracedat_buffer *extra_buffer;
	const struct wl_tracedat_format *extra_format;

	/* What was saved. */
	int cpu_count;
	uint64_t events;
	uint64_t overwritten;  /* before they could be read */
	uint64_t dropped;      /* for any other reason */
	uint64_t held_from_ns; /* where buffers wrapped, from when all CPUs are present; else 0 */
	uint64_t last_ns;      /* of any event */
};

/* Empties the buffers into @output, which the caller commits or discards. */
int wl_save(struct wl_save *save, struct wl_output *output, struct wl_error *error);

#endif
