/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the replay knows of one task: its call stacks, their open gaps, and where it sleeps. */
#ifndef WL_EXPLAIN_THREAD_H
#define WL_EXPLAIN_THREAD_H

#include "explain/gap.h"

struct wl_thread {
	struct wl_task *task;
	struct wl_calls calls;
	struct wl_gap gaps[WL_CONTEXTS];
	const struct wl_path *switch_path; /* from the stack of its last switch-out */
	struct wl_user_stack user_stack;   /* the same; the frames are the explanation's */
	bool throttled;			   /* on its way to that switch-out */
};

/* Where paths and frames are kept. */
struct wl_keep {
	struct wl_functions *functions;
	struct wl_paths *paths;
};

/* These return 0 or -ENOMEM. This one closes the gaps that @step ends, and takes the step. */
int wl_thread_take(struct wl_thread *thread, const struct wl_step *step, struct wl_keep keep);
/* Takes the kernel stack of @event, which belongs to a switch-out if @at_switch. */
int wl_thread_take_stack(struct wl_thread *thread, const struct wl_event *event, bool at_switch,
			 struct wl_keep keep);
int wl_thread_take_user_stack(struct wl_thread *thread, const struct wl_user_stack *stack,
			      struct wl_pool *pool);
/* Closes every gap, and frees @thread. */
int wl_thread_end(struct wl_thread *thread, struct wl_keep keep);

/* Where a task that is off the CPU stands, without the scheduler's frames. NULL if not known. */
const struct wl_path *wl_thread_sleep_path(const struct wl_thread *thread, struct wl_keep keep);

#endif
