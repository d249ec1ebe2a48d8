/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A window, and where each nanosecond of it went. */
#ifndef WL_EXPLAIN_WINDOW_H
#define WL_EXPLAIN_WINDOW_H

#include "explain/machine.h"
#include "state/paths.h"
#include "state/windows.h"

/* In order of precedence. Each has a row in causes.c. */
enum wl_cause {
	WL_CAUSE_BLOCKED,
	WL_CAUSE_HARDIRQ,
	WL_CAUSE_SOFTIRQ,
	WL_CAUSE_SCHEDULER,
	WL_CAUSE_RUNNING,
	WL_CAUSE_THROTTLED,
	WL_CAUSE_IRQS_OFF,
	WL_CAUSE_IDLE_EXIT,
	WL_CAUSE_HIGHER_PRIORITY,
	WL_CAUSE_PREEMPT_OFF,
	WL_CAUSE_RUN_QUEUE,
	WL_CAUSE_UNKNOWN,
	WL_CAUSES
};

#define WL_CAUSE(cause) (1u << WL_CAUSE_##cause)

#define WL_MAX_ALTERNATIVES 8
#define WL_NO_TASK ((struct wl_task_id){ .tid = WL_NO_TID })

struct wl_reason;

/* The time that a function held, its untraced callees included. */
struct wl_function_time {
	const struct wl_path *path; /* the heaviest that leads to it */
	struct wl_task_id task;	    /* who ran that path */
	uint64_t self_ns, calls;
	/* Others that may hold this time, likeliest first. With none, the name is certain. */
	const struct wl_function *alternatives[WL_MAX_ALTERNATIVES];
	size_t alternative_count;
};

/* The part of a window that has one cause, reason, task and handler. */
struct wl_share {
	enum wl_cause cause;
	const struct wl_reason *reason; /* or NULL */
	struct wl_task_id task;
	const char *what; /* the interrupt, softirq, callback, cgroup or the like, or NULL */
	uint64_t ns;

	struct wl_priority priority;	   /* of @task, at the time */
	struct wl_task_id origin;	   /* who set it off, where that is not @task */
	const struct wl_path *origin_path; /* from where, or NULL */
	int cpu, idle_state;		   /* of its longest stretch, for the remedy */
	struct wl_task_id
		waiter;	 /* who was kept waiting: in a chain, not always the window's task */
	int waiter_prio; /* or that of the thread that runs its timer, if @held_timer */
	bool held_timer;
	const char *suspects; /* what else it may have been, if it is inferred; else NULL */
	const char *remedy;   /* or NULL */

	/* To the innermost function that holds half of @ns with its callees, or NULL. */
	const struct wl_path *path;
	struct wl_task_id path_task; /* who ran it */
	uint64_t path_ns;
	bool path_certain;
	struct wl_function_time function; /* the heaviest by itself; its path may be NULL */
	uint64_t typical_ns;		  /* its time in the task's median cycle or span */
};

/* The time that the threads of one process in one cgroup had the CPU. */
struct wl_group {
	struct wl_task_id task; /* the thread that had most; without a pid, a group is a name */
	unsigned int threads;
	uint64_t ns;
};

/* An interval as it is drawn: of the CPU in question, or of its holder's while the task is blocked.
 */
struct wl_bar {
	uint64_t from_ns, to_ns;
	int cpu; /* -1 for none */
	enum wl_cause cause;
	struct wl_task_id task; /* who had the CPU */
	const char *what;
	const struct wl_path *path; /* or NULL */
	bool certain;
};

/* A task that was waited for, directly (depth 1) or through others: a holder, or a chain's link. */
struct wl_awaited {
	struct wl_task_id task;
	struct wl_priority priority; /* @now is the highest that it inherited */
	int waiter;		     /* the thread that waited for it */
	unsigned int depth;
	uint64_t start_ns; /* from when it was first waited for */
	uint64_t running_ns, queued_ns, asleep_ns;
};

struct wl_awaited_list {
	WL_VEC(struct wl_awaited) list;
};

/* A holder could not run because of a task that the blocked one outranks. */
struct wl_inversion {
	struct wl_task_id holder, task;
	int prio;
	uint64_t ns; /* 0 for no inversion */
};

struct wl_window {
	enum wl_window_kind kind;
	struct wl_task_id task;
	uint64_t start_ns, end_ns, duration_ns;
	uint64_t runnable_ns; /* of its first wait, or else its start */
	int cpu;	      /* where the task ran after that wait */
	int prio, base_prio;
	bool open;		      /* the trace ends within it, so it was longer */
	bool reported;		      /* its length is the one that the task wrote in a marker */
	bool has_wait;		      /* it is @wait from its due time or switch-out, and no more */
	struct wl_wait wait;	      /* of a delay or a block */
	char name[WL_SPAN_NAME_SIZE]; /* of a span between markers */

	/* Among the task's windows of this kind. */
	uint64_t peers; /* how many there are */
	uint64_t typical_ns,
		typical_start_ns; /* the median one; rough for a delay; 0 if not known */

	WL_VEC(struct wl_share) shares;		   /* largest first; they add up to @duration_ns */
	size_t lead;				   /* the one that the verdict is about */
	bool compared;				   /* the shares have their @typical_ns */
	WL_VEC(struct wl_group) groups;		   /* largest first */
	WL_VEC(struct wl_function_time) functions; /* largest first */
	WL_VEC(struct wl_bar) timeline; /* in time order; the shortest intervals are merged */
	uint64_t tracer_ns;		/* an estimate of what tracing itself took */
	struct wl_stolen_time stolen;	/* on its CPU, and around it */
	uint64_t recorder_ns;		/* the part of that in which the recorder had the CPU */

	struct wl_awaited_list links; /* from the task's waker outwards */
	struct wl_awaited_list holders;
	struct wl_inversion inversion;
	uint64_t longest_block_ns; /* the rest is of that block */
	bool in_futex;
	const struct wl_path *sleep_path; /* where the task blocked, or NULL */
	struct wl_user_stack user_stack;  /* the same in user space */
};

static inline const struct wl_share *wl_window_lead(const struct wl_window *window)
{
	return &window->shares.items[window->lead];
}

/* The time of all its shares with @cause. */
uint64_t wl_window_cause_ns(const struct wl_window *window, enum wl_cause cause);
/* Whether it is little longer than is usual for its task. */
bool wl_window_is_ordinary(const struct wl_window *window);

static inline bool wl_window_is_mostly_tracer(const struct wl_window *window)
{
	return window->tracer_ns > window->duration_ns / 2;
}

/* Drops what attributing its time has found, so that this can be done again. */
void wl_window_clear(struct wl_window *window);
void wl_window_free(struct wl_window *window);

#endif
