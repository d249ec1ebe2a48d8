/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a recorded stack says of its task: where it went to sleep, or where it was running. */
#ifndef WL_EXPLAIN_STACKS_H
#define WL_EXPLAIN_STACKS_H

#include "explain/thread.h"

/*
 * Takes the kernel and user stacks of @event, which belong to a switch-out of the task if
 * @at_switch. Returns 0 or -ENOMEM.
 */
int wl_take_stacks(struct wl_thread *thread, const struct wl_event *event, bool at_switch,
		   const struct wl_common *common);

/* The same for the stack of a WL_SAMPLE, which has the frames and flags of what it found. */
int wl_take_sampled_stack(struct wl_thread *thread, const struct wl_event *event, bool by_nmi,
			  const struct wl_common *common);

/* The code that a stack shows making its event, or NULL. */
const struct wl_path *wl_event_path(const struct wl_stack *stack, const struct wl_common *common);

#endif
