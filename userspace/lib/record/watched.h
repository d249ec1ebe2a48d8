/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* For --detail late: tells the kernel's watcher which tasks are chosen, and takes its counts. */
#ifndef WL_RECORD_WATCHED_H
#define WL_RECORD_WATCHED_H

#include "record/census.h"
#include "record/facts.h"
#include "state/counted.h"
#include "state/select.h"
#include "tracefs/session.h"

/* Zeroed memory watches nothing, and every function takes it. */
struct wl_watched {
	const struct wl_session *session;
	const struct wl_census *census;
	struct wl_selection *selection;
	bool has_cgroups;
	uint64_t searched_ns;
};

/* These return 0 or -errno. It does nothing for a session of another detail. */
int wl_watched_start(struct wl_watched *watched, const struct wl_session *session,
		     const struct wl_census *census, struct wl_selection *selection,
		     struct wl_error *error);
/* The kernel follows forks and names by itself, but not who joins a cgroup. */
int wl_watched_update(struct wl_watched *watched, struct wl_error *error);

/* Whether the events lack the waits that were not late, so that only the kernel has counted all. */
bool wl_watched_counts(const struct wl_watched *watched);

/* Returns 0 or -errno, which ends the walk. */
typedef int (*wl_counted_fn)(const struct wl_counted *counted, void *context);

/* Each task's counts until now, if wl_watched_counts(). */
int wl_watched_walk(const struct wl_watched *watched, wl_counted_fn visit, void *context);
void wl_watched_add_facts(const struct wl_watched *watched, struct wl_facts *facts,
			  struct wl_notes *warnings);

#endif
