/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the replay knows of one task: its call stacks, their open gaps, and where it sleeps. */
#ifndef WL_EXPLAIN_THREAD_H
#define WL_EXPLAIN_THREAD_H

#include "explain/evidence.h"
#include "explain/naming.h"

struct wl_thread {
	struct wl_task *task;
	int cpu; /* of its last event */
	struct wl_calls calls;
	struct wl_gap gaps[WL_CONTEXTS];
	unsigned int preempt_count;	   /* of the code that the last interrupt found */
	const struct wl_path *switch_path; /* from the stack of its last switch-out */
	struct wl_user_stack user_stack;   /* the same; the frames are the trace's */
};

/* What all threads of a replay share. */
struct wl_common {
	struct wl_setting setting;
	struct wl_functions *functions;
	struct wl_paths *paths;
};

/* These return 0 or -ENOMEM. This one settles the gaps that @step ends, and takes the step. */
int wl_thread_take(struct wl_thread *thread, const struct wl_step *step,
		   const struct wl_common *common);
int wl_thread_add_sample(struct wl_thread *thread, enum wl_context context,
			 struct wl_sample sample);
/* Calls are left out from here on: settles every gap, and empties the stacks. */
int wl_thread_lose_calls(struct wl_thread *thread, const struct wl_common *common);
/* Settles every gap, and frees @thread. */
int wl_thread_end(struct wl_thread *thread, const struct wl_common *common);

/* Where a task that is off the CPU stands, without the scheduler's frames. NULL if not known. */
const struct wl_path *wl_thread_sleep_path(const struct wl_thread *thread, struct wl_paths *paths);

#endif
