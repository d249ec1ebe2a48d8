/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Draws one CPU's calls as nested slices, on a track for each context. */
#ifndef WL_WRITE_PERFETTO_CALLS_H
#define WL_WRITE_PERFETTO_CALLS_H

#include "state/calls.h"
#include "write/perfetto_packets.h"

struct wl_call_track {
	uint64_t id;	  /* 0 until it has a slice */
	uint64_t last_ns; /* of the last event in its context */
	WL_VEC(const struct wl_function *) open;
};

/* Zeroed memory with @packets and @cpu set is a CPU that has made no call. */
struct wl_call_tracks {
	struct wl_packets *packets;
	int cpu;
	struct wl_call_track by_context[WL_CONTEXTS];
};

/* Takes @step in @calls, the current task's, and draws the change. Returns 0 or -ENOMEM. */
int wl_call_tracks_step(struct wl_call_tracks *tracks, struct wl_calls *calls,
			const struct wl_step *step);
/* Ends every slice, as a task leaves the CPU or the trace stops showing it. */
void wl_call_tracks_end(struct wl_call_tracks *tracks, uint64_t ts_ns);
/* Begins again the calls that a task was in when it left. Returns 0 or -ENOMEM. */
int wl_call_tracks_resume(struct wl_call_tracks *tracks, const struct wl_calls *calls,
			  uint64_t ts_ns);
void wl_call_tracks_free(struct wl_call_tracks *tracks);

#endif
