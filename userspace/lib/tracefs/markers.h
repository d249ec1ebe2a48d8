/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Applications write to the top-level trace_marker. Since Linux 6.16 an instance can ask for a
 * copy. Before, a trigger there puts a synthetic event in the session at each line. That cannot
 * carry the text, which is read from the top-level buffer, without consuming it, and written over
 * the event.
 */
#ifndef WL_TRACEFS_MARKERS_H
#define WL_TRACEFS_MARKERS_H

#include "base/arena.h"
#include "tracefs/session.h"

struct wl_marker_line {
	uint64_t ts_ns; /* on the top level's clock */
	const char *text;
};

struct wl_cpu_markers {
	int cpu;
	uint64_t restored; /* so far; WL_UNKNOWN once lost events have spoilt the count */
	uint64_t last_ns;  /* of the line that was used last */
	WL_VEC(struct wl_marker_line) lines;
	size_t next;
	uint64_t missing; /* events to come before the one of @next */
	struct wl_arena strings;
};

/* Zeroed memory relays nothing. The trigger goes when the session is closed. */
struct wl_markers {
	struct wl_session *session;
	uint64_t ip; /* where the kernel would say that a marker was written; the caller sets it */
	bool copied, annotations;
	uint16_t relay_id, print_id;
	WL_VEC(struct wl_cpu_markers) cpus;
};

/*
 * Call it after the start of the session. Without @annotations, the lines that only mark spans and
 * counters may be left out. Returns whether the top level's lines will come.
 */
bool wl_markers_start(struct wl_markers *markers, struct wl_session *session, bool annotations);
/* Call it before the session stops: a copy that cannot be made fails the application's write. */
void wl_markers_stop(struct wl_markers *markers);
/*
 * Turns the relayed events in a CPU's next page into markers. A page that has none, and follows no
 * gap, may be left out.
 */
void wl_markers_restore(struct wl_markers *markers, int cpu, void *data);
void wl_markers_free(struct wl_markers *markers);

#endif
