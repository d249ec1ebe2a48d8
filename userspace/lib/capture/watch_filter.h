/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Spells a choice of tasks as a trace event filter. */
#ifndef WL_CAPTURE_WATCH_FILTER_H
#define WL_CAPTURE_WATCH_FILTER_H

#include "base/util.h"

/* A trigger is written at once, and must fit a page. */
#define WL_MAX_WATCHED_NAMES 16
#define WL_MAX_WATCHED_RANGES 32

struct wl_watched {
	bool everyone;
	const char *const *names; /* or globs; any bytes */
	size_t name_count;
	const int *tids; /* ascending */
	size_t tid_count;
};

/*
 * Returns text to free(), or NULL when out of memory. It may match more than @watched, never less:
 * an unusual character matches any, and too many ids are joined into ranges.
 */
char *wl_watch_filter(const struct wl_watched *watched, const char *tid_field,
		      const char *comm_field);

#endif
