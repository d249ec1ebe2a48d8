/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What is found of sleeps: their stacks, their wakers and their sums. */
#ifndef WL_SUMMARY_SLEEP_RESULT_H
#define WL_SUMMARY_SLEEP_RESULT_H

#include "model/trace.h"

#define WL_MAX_WAKE_CHAIN 8

/* Outermost caller first. */
struct wl_sleep_stack {
	unsigned int depth;
	struct wl_user_frame frames[]; /* a kernel frame has no location */
};

enum wl_waker_kind {
	WL_WAKER_UNKNOWN,
	WL_WAKER_TASK,
	WL_WAKER_TIMER,
	WL_WAKER_HARDIRQ,
	WL_WAKER_SOFTIRQ,
};

struct wl_waker {
	enum wl_waker_kind kind;
	struct wl_task_id task;		    /* WL_NO_TID unless it is WL_WAKER_TASK */
	const char *what;		    /* the timer's callback or the interrupt, or NULL */
	const struct wl_sleep_stack *stack; /* in the kernel, at the wake-up */
};

/* One waker's part in a row. */
struct wl_waker_share {
	struct wl_waker waker;
	uint64_t count, total_ns;
};

/* One sleep of a chain. Its waker is the sleeper of the next link. */
struct wl_wake_link {
	uint64_t start_ns, end_ns;
	char state;
	const struct wl_sleep_stack *stack, *user_stack;
	struct wl_waker waker;
};

/* The sleeps of one task, in one state, in one place. No stack is NULL, but any may be empty. */
struct wl_sleep_row {
	struct wl_task_id task;
	char state;
	const struct wl_sleep_stack *stack, *user_stack;
	uint64_t count, total_ns, max_ns;
	uint64_t iowait_ns;		      /* what sched_stat_iowait marks of @total_ns */
	WL_VEC(struct wl_waker_share) wakers; /* largest first; they add up to @total_ns */
	/* The longest sleep, then each waker's own last sleep for as long as that overlaps it. */
	struct wl_wake_link *chain;
	unsigned int chain_length;
};

/* A sleep that the trace ends in. It is in no row. */
struct wl_open_sleep {
	struct wl_task_id task;
	struct wl_wake_link sleep; /* it has no waker, and ends with the trace */
};

struct wl_sleeps {
	WL_VEC(struct wl_sleep_row) rows;  /* largest total first */
	WL_VEC(struct wl_open_sleep) open; /* longest first */
	bool has_stacks, has_user_stacks;
	struct wl_pool stacks;
};

#endif
