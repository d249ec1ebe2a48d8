/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What went on around a window: before and after it, on every CPU, and in the tasks it awaited. */
#ifndef WL_EXPLAIN_SURROUNDINGS_H
#define WL_EXPLAIN_SURROUNDINGS_H

#include "explain/result.h"

#define WL_MAX_FOLLOWED 7

enum wl_activity {
	WL_DOES_UNKNOWN,
	WL_DOES_RUN,
	WL_DOES_IDLE,
	WL_DOES_HARDIRQ,
	WL_DOES_SOFTIRQ,
	WL_DOES_QUEUE,
	WL_DOES_SLEEP,
	WL_DOES_BLOCK, /* state D */
	WL_ACTIVITIES
};

/* A time for which a CPU or a task did one thing. */
struct wl_turn {
	uint64_t from_ns, to_ns;
	enum wl_activity activity;
	int id;		  /* of a CPU's task, or of a running task's CPU; else -1 */
	const char *name; /* of a CPU's task or handler; else NULL */
	/* Where it stands for several short turns, the longest of which it describes: */
	uint64_t merged, longest_ns;
};

struct wl_turns {
	WL_VEC(struct wl_turn) list; /* in order of time; what is not known is left out */
	struct wl_turn current;
};

struct wl_cpu_turns {
	struct wl_turns tasks, handlers;
};

struct wl_followed {
	struct wl_task_id task;
	struct wl_turns states;
};

/* The wake-up of a task that is followed. */
struct wl_wake_seen {
	uint64_t ts_ns;
	int tid;
	int cpu;		 /* the waker's */
	struct wl_task_id waker; /* or WL_NO_TASK */
	const char *handler;	 /* the interrupt or timer callback, or NULL */
};

struct wl_call_time {
	uint64_t ts_ns;
	const struct wl_function *function;
	int cpu;
};

struct wl_surroundings {
	const struct wl_window *window;
	struct wl_range time;
	WL_VEC(struct wl_cpu_turns) cpus;	      /* by number */
	struct wl_followed followed[WL_MAX_FOLLOWED]; /* the window's own task is the first */
	size_t followed_count;
	WL_VEC(struct wl_wake_seen) wakes;
	WL_VEC(struct wl_call_time) calls; /* all within the window, or none if they are too many */
	bool too_many_calls;
};

/*
 * One pass. @all has a zeroed place for each of the explanation's windows. Call
 * wl_surroundings_free() for each whatever it returns.
 */
int wl_surroundings_find(struct wl_trace *trace, const struct wl_explanation *explanation,
			 struct wl_surroundings *all, struct wl_error *error);
void wl_surroundings_free(struct wl_surroundings *surroundings);

/* Makes @turn stand for @next too, if both fit in @step_ns. Returns whether it did. */
bool wl_turn_absorb(struct wl_turn *turn, const struct wl_turn *next, uint64_t step_ns);

#endif
