/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The packets of a Perfetto trace. They need not be in time order: its readers sort them. */
#ifndef WL_WRITE_PERFETTO_PACKETS_H
#define WL_WRITE_PERFETTO_PACKETS_H

#include <stdio.h>

#include "state/tracker.h"
#include "write/protobuf.h"

/* Zeroed memory with @out set is the start of a trace. */
struct wl_packets {
	FILE *out;
	struct wl_protobuf message; /* its @failed stands for the whole */
	struct wl_map name_ids;	    /* by the address of a name */
	struct wl_arena arena;
	uint64_t tracks;
};

void wl_packets_free(struct wl_packets *packets);

/* Returns the new track's id, which is never 0. */
uint64_t wl_packet_track(struct wl_packets *packets, const char *name);
/* @name is written once, so it must stay at its address. */
void wl_packet_begin(struct wl_packets *packets, uint64_t track, uint64_t ts_ns, const char *name);
/* For a name that does not repeat. @detail may be NULL. */
void wl_packet_begin_text(struct wl_packets *packets, uint64_t track, uint64_t ts_ns,
			  const char *name, const char *detail);
/* Ends the innermost slice. */
void wl_packet_end(struct wl_packets *packets, uint64_t track, uint64_t ts_ns);

void wl_packet_switch(struct wl_packets *packets, const struct wl_event *event);
/* Makes @task runnable, as an event of @cpu. */
void wl_packet_waking(struct wl_packets *packets, const struct wl_task *task, int cpu);
/* Takes the entry or exit of an interrupt or a softirq. */
void wl_packet_interrupt(struct wl_packets *packets, const struct wl_event *event);

#endif
