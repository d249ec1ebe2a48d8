/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Applications write to the top-level trace_marker, which no instance sees. A trigger there puts a
 * synthetic event in the session at each line. It cannot carry the text, so that is read from the
 * top-level buffer at the end, without consuming it, and the event is saved as an ordinary marker.
 */
#ifndef WL_CAPTURE_MARKERS_H
#define WL_CAPTURE_MARKERS_H

#include "base/arena.h"
#include "capture/session.h"

struct wl_cpu_markers {
	int cpu;
	uint64_t written;	    /* since the start */
	uint64_t saved;		    /* so far; WL_UNKNOWN once lost events have spoilt the count */
	WL_VEC(const char *) lines; /* the last ones written */
};

/* Zeroed memory relays nothing. The trigger goes when the session is closed. */
struct wl_markers {
	struct wl_session *session;
	bool freezing;
	uint16_t relay_id, print_id;
	WL_VEC(struct wl_cpu_markers) cpus;
	struct wl_arena strings;
};

/* Call it after each start of the session. With @freezing, a line in either file stops the session.
 */
int wl_markers_start(struct wl_markers *markers, struct wl_session *session, bool freezing,
		     struct wl_error *error);
/* Call it after the stop. Returns 0 or -ENOMEM. */
int wl_markers_collect(struct wl_markers *markers);
/* Turns the relayed events in a CPU's next page into markers written at the address @ip. */
void wl_markers_restore(struct wl_markers *markers, int cpu, void *data, size_t long_size,
			uint64_t ip);
void wl_markers_free(struct wl_markers *markers);

#endif
