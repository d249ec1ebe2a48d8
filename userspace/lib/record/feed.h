/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A session, and the means to take its pages. Nothing here ever waits. */
#ifndef WL_RECORD_FEED_H
#define WL_RECORD_FEED_H

#include "record/ring.h"
#include "tracefs/markers.h"
#include "tracefs/reader.h"

/* Zeroed memory can be closed. */
struct wl_feed {
	struct wl_session session;
	struct wl_markers markers;
	/* Each is as the session's CPUs. */
	WL_VEC(struct wl_cpu_reader) readers;
	WL_VEC(struct wl_ring) rings;
};

/* These return 0 or -errno. wl_feed_close() follows either way. */
int wl_feed_open(struct wl_feed *feed, const struct wl_trace_options *options,
		 struct wl_error *error);
/* Gives each CPU a ring of @bytes, or of a few pages. */
int wl_feed_add_rings(struct wl_feed *feed, size_t bytes, struct wl_error *error);
/* Moves the pages that begin until @to_ns, and perhaps one more, to the rings. */
int wl_feed_drain(struct wl_feed *feed, uint64_t to_ns, struct wl_error *error);
/* Leaves tracefs as it was found, and adds to @warnings what there is to say. */
void wl_feed_close(struct wl_feed *feed, struct wl_notes *warnings);

/* Moves the next page of the CPU at @index to its ring. Its markers are the caller's to restore,
 * which saves a pass over the many pages without any. Returns 1, 0 if there is none, or -errno.
 */
int wl_feed_pull(struct wl_feed *feed, size_t index, struct wl_error *error);
/* The buffers keep what they hold. */
void wl_feed_stop(struct wl_feed *feed);

/* The same as wl_ring_whole_since(), for all CPUs. */
uint64_t wl_feed_whole_since(const struct wl_feed *feed, uint64_t ts_ns);
/* The time from which every CPU's events are within the newest @bytes of its ring. */
uint64_t wl_feed_time_within(const struct wl_feed *feed, size_t bytes);

#endif
