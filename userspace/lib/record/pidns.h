/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Trace events, and so a recording, hold the ids of the initial pid namespace. This finds them for
 * a recorder that runs in a container, whose /proc and whose user have other ids.
 */
#ifndef WL_RECORD_PIDNS_H
#define WL_RECORD_PIDNS_H

#include "base/error.h"
#include "base/map.h"

/* Zeroed memory is ready for use, and so is what has been freed. */
struct wl_pidns {
	struct wl_map by_own;
};

/* Finds the ids of the tasks that live now. Returns 0 or -errno. */
int wl_pidns_survey(struct wl_pidns *pidns, struct wl_error *error);
/* The initial namespace's id of the task that the recorder knows as @tid, or 0 if none was found.
 */
int wl_pidns_known_tid(const struct wl_pidns *pidns, int tid);
/* The same on any machine, but it looks patiently for that one task. Returns the id or -errno. */
int wl_pidns_root_tid(struct wl_pidns *pidns, int tid, struct wl_error *error);
/* Says that perf_event_open() failed with @code, which a container cannot do without. */
int wl_pidns_fail(struct wl_error *error, int code);
void wl_pidns_free(struct wl_pidns *pidns);

#endif
