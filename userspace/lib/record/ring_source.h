/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Rings of pages as a trace: a copy of them, or a running feed. */
#ifndef WL_RECORD_RING_SOURCE_H
#define WL_RECORD_RING_SOURCE_H

#include "record/description.h"
#include "record/feed.h"

/*
 * An event has its time before it is visible, and an interrupt or a hypervisor can come between.
 * All but the rarest that are this old are in the kernel's buffers.
 */
#define WL_SETTLE_NS (20 * NS_PER_MS)

/* These return NULL when out of memory. What they are given outlives the trace. */
struct wl_trace *wl_trace_of_rings(const struct wl_dictionary *dictionary,
				   const struct wl_ring *list, size_t count);
/*
 * Each pass goes on where the last one stopped, and takes pages from the kernel as it needs them.
 * The first starts with what the rings hold from @from_ns. A feed has one such trace at a time.
 */
struct wl_trace *wl_trace_of_feed(const struct wl_dictionary *dictionary, struct wl_feed *feed,
				  uint64_t from_ns);

/* Passes end with the events of @horizon_ns. It may be brought nearer during a pass. */
void wl_feed_trace_limit(struct wl_trace *trace, uint64_t horizon_ns);

#endif
