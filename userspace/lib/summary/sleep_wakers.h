/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Who is behind a wake-up: the current task, or a timer or interrupt that only borrowed its CPU. */
#ifndef WL_SUMMARY_SLEEP_WAKERS_H
#define WL_SUMMARY_SLEEP_WAKERS_H

#include "state/tracker.h"
#include "summary/sleep_stacks.h"

struct wl_wake {
	struct wl_waker waker;
	struct wl_task *task; /* of WL_WAKER_TASK */
	/* It is not from sched_waking, so it may show the CPU that another asked to finish it. */
	bool second_hand;
};

extern const struct wl_wake wl_unknown_wake;

/*
 * For an event that the tracker has been fed. @current is its task, if known. @wheel_timer is the
 * callback of the low-resolution timer under way on its CPU, or NULL.
 */
struct wl_wake wl_wake_of(const struct wl_tracker *tracker, const struct wl_event *event,
			  struct wl_task *current, const struct wl_function *wheel_timer);

/* The stack tells what a trace without flags, interrupt events or timer events does not. */
void wl_wake_add_stack(struct wl_wake *wake, const struct wl_seen_stack *stack);

#endif
