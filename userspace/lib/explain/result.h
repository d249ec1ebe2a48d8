/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The worst windows of a trace, and what else stood out in it. */
#ifndef WL_EXPLAIN_RESULT_H
#define WL_EXPLAIN_RESULT_H

#include "explain/window.h"

#define WL_MAX_TOP 1000

struct wl_explain_options {
	struct wl_selection *selection; /* NULL selects every task */
	size_t top;			/* at most this many windows, from 1 to WL_MAX_TOP */
	uint64_t at_ns; /* only windows that contain this time; WL_UNKNOWN for any */
	struct wl_ranking ranking;
	bool whole; /* every window counts, though the recording is about one catch or marker */
	bool no_runners_up;
	bool has_max; /* a window longer than @max_ns goes before all others */
	uint64_t max_ns;
	struct wl_range
		stretch; /* unless it is empty, the one window: that part of a task's life */
};

/* Slow windows that share their largest cause and its path. */
struct wl_pattern {
	enum wl_cause cause;
	const struct wl_path *path; /* or NULL */
	const char *what;
	size_t count;
	uint64_t max_ns;
};

/* A window that is only mentioned. @ns is 0 where there is none. */
struct wl_aside {
	struct wl_task_id task;
	uint64_t start_ns, ns;
	uint64_t typical_ns; /* roughly, for the task; 0 if not known */
};

struct wl_explanation {
	WL_VEC(struct wl_window) windows; /* worst first */
	/* The next worst, which are explained only to tell a pattern from an accident. */
	WL_VEC(struct wl_window) runners_up;
	WL_VEC(struct wl_window) typical;   /* the median cycle or span of those tasks */
	WL_VEC(struct wl_pattern) patterns; /* that of the first window, then the commonest */
	uint64_t count;			    /* of the selected tasks' ranked windows */

	struct wl_aside worst; /* of all that are ranked, whichever are shown */
	struct wl_aside open;  /* the longest that outlasts the trace */
	struct wl_aside other; /* the worst without a real-time policy */
	struct wl_aside real;  /* the worst that is not mostly tracer, where the first is */
	/* The longest of kinds that are not ranked. Cycles and chains count if far from the usual.
	 */
	struct wl_aside delay, block, cycle, chain;

	uint64_t marker_ns; /* the marker that the windows lead up to, or WL_UNKNOWN */
	const char *marker;
	bool is_chosen; /* the first window was asked for, or caught: it is not just the worst */
	bool has_real_time; /* some of the ranked windows had such a policy */
	bool is_rt_first;   /* and the first is one of those, whatever @other is */
	bool has_stacks, has_timers;
	uint64_t calls; /* around the windows */

	/* What the above points into, beside the trace. */
	struct wl_functions *function_table;
	struct wl_paths paths;
	struct wl_arena arena;
};

#endif
