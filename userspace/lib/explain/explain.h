/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The worst windows of a trace, and where each nanosecond of them went. */
#ifndef WL_EXPLAIN_EXPLAIN_H
#define WL_EXPLAIN_EXPLAIN_H

#include "state/paths.h"
#include "state/tracker.h"

/* In order of precedence. */
enum wl_cause {
	WL_CAUSE_BLOCKED,
	WL_CAUSE_HARDIRQ,
	WL_CAUSE_SOFTIRQ,
	WL_CAUSE_IRQS_OFF,
	WL_CAUSE_THROTTLED,
	WL_CAUSE_IDLE_EXIT,
	WL_CAUSE_SCHEDULER,
	WL_CAUSE_HIGHER_PRIORITY,
	WL_CAUSE_PREEMPT_OFF,
	WL_CAUSE_RUN_QUEUE,
	WL_CAUSE_UNKNOWN,
};

/* "preempt-off" */
const char *wl_cause_name(enum wl_cause cause);

#define WL_MAX_ALTERNATIVES 8
#define WL_MAX_TOP 1000

/* The time that a function held, its untraced callees included. */
struct wl_function_time {
	const struct wl_path *path; /* the heaviest that leads to it */
	struct wl_task_id task;	    /* who ran that path */
	uint64_t self_ns, calls;
	/* Others that may hold this time, likeliest first. With none, the name is certain. */
	const struct wl_function *alternatives[WL_MAX_ALTERNATIVES];
	size_t alternative_count;
};

/* One cause, task and handler's part of a window. */
struct wl_share {
	enum wl_cause cause;
	struct wl_task_id task;
	int prio;	  /* of @task, or WL_NO_PRIO */
	const char *what; /* the interrupt, softirq or timer callback, or NULL */
	uint64_t ns;
	struct wl_function_time function; /* the heaviest; its path is NULL if none is known */
};

/* A stretch of the window on the CPU in question; while the task is blocked, on its holder's. */
struct wl_span {
	uint64_t from_ns, to_ns;
	int cpu; /* -1 for none */
	enum wl_cause cause;
	struct wl_task_id task; /* who had the CPU */
	const char *what;
	const struct wl_path *path; /* or NULL */
	bool certain;
};

/* A task that a blocked task waited for, directly (depth 1) or through others. */
struct wl_holder {
	struct wl_task_id task;
	int prio;
	int waiter; /* the thread that waited for it */
	unsigned int depth;
	uint64_t running_ns, queued_ns, asleep_ns;
};

/* A holder could not run because of a task that the blocked one outranks. */
struct wl_inversion {
	struct wl_task_id holder, task;
	int prio;
	uint64_t ns; /* 0 for no inversion */
};

struct wl_window {
	struct wl_task_id task;
	struct wl_wait wait;
	uint64_t start_ns, duration_ns; /* it ends at @wait.end_ns, on @wait.cpu */
	bool blocked;			/* it starts at the switch-out */

	WL_VEC(struct wl_share) shares;		   /* largest first; they add up to @duration_ns */
	WL_VEC(struct wl_function_time) functions; /* largest first */
	WL_VEC(struct wl_span) timeline; /* in time order; the shortest spans are merged */
	uint64_t tracer_ns;		 /* an estimate of what tracing itself took */

	WL_VEC(struct wl_holder) holders;
	struct wl_inversion inversion;
	const struct wl_path *sleep_path; /* where the task blocked, or NULL */
	struct wl_user_stack user_stack;  /* the same in user space */
};

/* Slow windows that share their largest cause and its path. */
struct wl_pattern {
	enum wl_cause cause;
	const struct wl_path *path; /* or NULL */
	const char *what;
	size_t count;
	uint64_t max_ns;
};

/* A wait that is not among the windows. @ns is 0 where there is none. */
struct wl_aside {
	struct wl_task_id task;
	uint64_t start_ns, ns;
};

struct wl_explain_options {
	struct wl_selection *selection; /* NULL selects every task */
	size_t top;			/* at most this many windows, from 1 to WL_MAX_TOP */
	uint64_t at_ns; /* only windows that contain this time; WL_UNKNOWN for any */
	bool blocked;
};

struct wl_explanation {
	WL_VEC(struct wl_window) windows;   /* worst first */
	WL_VEC(struct wl_pattern) patterns; /* that of the worst window, then the commonest */
	size_t pattern_windows;		    /* how many windows the patterns cover */
	uint64_t waits;			    /* of the selected tasks */
	struct wl_aside worst; /* the worst delay of all, whichever windows are shown */
	struct wl_aside open;  /* the longest wait that outlasts the trace */
	struct wl_aside block; /* the longest block, where blocks are not ranked */
	uint64_t marker_ns;    /* the marker that the windows lead up to, or WL_UNKNOWN */
	const char *marker;
	bool has_calls, has_stacks, has_timers;

	/* What the above points into, beside the trace. */
	struct wl_functions *function_table;
	struct wl_paths paths;
	struct wl_arena arena;
};

/* Call wl_explanation_free() whatever it returns, and before the trace is closed. */
int wl_explain(struct wl_trace *trace, const struct wl_explain_options *options,
	       struct wl_explanation *explanation, struct wl_error *error);
void wl_explanation_free(struct wl_explanation *explanation);

#endif
