/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which tasks the user means. */
#ifndef WL_STATE_SELECT_H
#define WL_STATE_SELECT_H

#include "kernel/priority.h"
#include "model/trace.h"

enum wl_pattern_kind {
	WL_BY_TASK, /* a thread id, or else a name or glob */
	WL_BY_PROCESS,
	WL_BY_CGROUP, /* a glob, which takes in the cgroups below those that it matches */
};

struct wl_task_pattern {
	enum wl_pattern_kind kind;
	const char *text;
	int tid; /* or pid, in the initial pid namespace; WL_NO_TID for a name */
	bool matched;
};

/* A task is selected if any pattern matches it. Zeroed memory selects every task. */
struct wl_selection {
	WL_VEC(struct wl_task_pattern) patterns;
	struct wl_map recorded_tids;
	bool recorded;	   /* the recording's own choice */
	bool descends;	   /* and it is of tasks or a command, so it takes in their descendants */
	bool rt;	   /* a task counts only while its policy is a real-time or deadline one */
	bool any_priority; /* real-time tasks are not ranked first */
};

/* @text outlives the selection. These return 0 or -ENOMEM. */
int wl_selection_add_by(struct wl_selection *selection, enum wl_pattern_kind kind,
			const char *text);

static inline int wl_selection_add(struct wl_selection *selection, const char *text)
{
	return wl_selection_add_by(selection, WL_BY_TASK, text);
}

/* Makes it the choice of a recording. */
void wl_selection_set_recorded(struct wl_selection *selection);
/* Where there is no pattern yet, selects what the recording was made for, if it says. */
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
/* Whether the windows of real-time tasks go before the others. */
bool wl_selection_is_rt_first(const struct wl_selection *selection);

/* Whether a selected task counts while the priority of its policy is @base_prio. */
static inline bool wl_selection_counts(const struct wl_selection *selection, int base_prio)
{
	return !selection || !selection->rt || wl_is_real_time(base_prio);
}

/* @task has been through wl_trace_describe(). Also marks the patterns that match. */
bool wl_selection_matches(struct wl_selection *selection, const struct wl_task_id *task);
/* Fails if a pattern that the user gave has matched nothing. */
int wl_selection_check(const struct wl_selection *selection, struct wl_error *error);
void wl_selection_free(struct wl_selection *selection);

#endif
