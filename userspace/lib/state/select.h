/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which tasks the user means. */
#ifndef WL_STATE_SELECT_H
#define WL_STATE_SELECT_H

#include "model/trace.h"

struct wl_task_pattern {
	const char *text; /* a thread id, or else a name or glob */
	int tid;	  /* in the initial pid namespace; WL_NO_TID for a name */
	bool matched;
};

/* Zeroed memory selects every task. */
struct wl_selection {
	WL_VEC(struct wl_task_pattern) patterns;
	struct wl_map recorded_tids;
	bool recorded; /* the recording's own choice, which takes in descendants */
};

/* @text outlives the selection. These return 0 or -ENOMEM. */
int wl_selection_add(struct wl_selection *selection, const char *text);
/* Selects what the recording was made for, if it says. */
int wl_selection_add_recorded(struct wl_selection *selection, const struct wl_trace *trace);

/*
 * For the patterns that a user gave, before any pass. A number is the id that the recorder saw,
 * in a container or on the host; only if no task had that is it the other. Fails if that leaves
 * a choice. Returns 0 or -errno.
 */
int wl_selection_resolve(struct wl_selection *selection, struct wl_trace *trace,
			 struct wl_error *error);

/* WL_NO_TID unless all of @text is a thread id. */
int wl_parse_tid(const char *text);

bool wl_selection_is_all(const struct wl_selection *selection);
/* Also marks the patterns that match. */
bool wl_selection_matches(struct wl_selection *selection, const struct wl_task_id *task);
/* Fails if a pattern that the user gave has matched nothing. */
int wl_selection_check(const struct wl_selection *selection, struct wl_error *error);
void wl_selection_free(struct wl_selection *selection);

#endif
