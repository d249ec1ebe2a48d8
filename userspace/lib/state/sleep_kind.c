// SPDX-License-Identifier: LGPL-2.1-or-later
#include "state/sleep_kind.h"

#include <errno.h>
#include <linux/futex.h>

static enum wl_futex futex_of_call(const struct wl_event *event)
{
	switch (event->futex.op) {
	case -1:
		return WL_SOME_FUTEX;
	case FUTEX_WAIT:
		return event->futex.has_timeout ? WL_FUTEX_REST : WL_FUTEX_LOCK;
	case FUTEX_LOCK_PI:
	case FUTEX_LOCK_PI2:
		return WL_FUTEX_LOCK;
	case FUTEX_WAIT_BITSET:
	case FUTEX_WAIT_REQUEUE_PI:
		return WL_FUTEX_REST;
	default:
		return WL_NO_FUTEX;
	}
}

/* What a function on the way to a sleep adds to @known. */
static enum wl_futex futex_of_function(enum wl_futex known, const struct wl_function *function)
{
	if (function->roles & WL_ROLE_PI_FUTEX)
		return WL_FUTEX_LOCK;
	return known ? known : WL_SOME_FUTEX;
}

static int note_yield(struct wl_tracker *tracker, struct wl_task *task, uint64_t ts_ns)
{
	if (!wl_tracker_extras(tracker, task))
		return -ENOMEM;
	task->extras->yield_ns = ts_ns;
	return 0;
}

int wl_sleep_see_call(struct wl_tracker *tracker, const struct wl_event *event)
{
	const struct wl_function *called = wl_function_at(tracker->functions, event->call.ip);
	struct wl_task *task;

	if (!wl_plays(called, WL_ROLE_FUTEX | WL_ROLE_YIELD) || event->tid == WL_NO_TID)
		return 0;
	task = wl_tracker_meet(tracker, event, event->tid);
	if (!task)
		return -ENOMEM;
	if (called->roles & WL_ROLE_YIELD)
		return note_yield(tracker, task, event->ts_ns);
	if (called->roles & WL_ROLE_FUTEX_SLEEP)
		task->entering_futex = futex_of_function(task->entering_futex, called);
	else if (task->entering_futex == WL_SOME_FUTEX)
		task->entering_futex = WL_NO_FUTEX;
	return 0;
}

void wl_sleep_see_stack(struct wl_tracker *tracker, struct wl_wait *wait,
			const struct wl_stack *stack)
{
	enum wl_futex futex = WL_NO_FUTEX;

	if (wait->out_state != 'S' || !stack->depth)
		return;
	for (unsigned int i = 0; i < stack->depth; i++) {
		const struct wl_function *function =
			wl_function_at(tracker->functions, stack->ips[i]);

		if (wl_plays(function, WL_ROLE_FUTEX))
			futex = futex_of_function(futex ? futex : wait->futex, function);
	}
	if (futex)
		wait->futex = futex;
}

int wl_sleep_see_reason(struct wl_tracker *tracker, const struct wl_event *event)
{
	struct wl_task *task = wl_tracker_task(tracker, event->blocked_reason.tid);

	if (task)
		task->wait.slept_in =
			wl_function_at(tracker->functions, event->blocked_reason.caller);
	return 0;
}

int wl_sleep_see_syscall(struct wl_tracker *tracker, struct wl_task *task,
			 const struct wl_event *event)
{
	if (!task || task->id.tid != event->tid)
		return 0;
	if (event->kind == WL_YIELD) {
		tracker->has_yields = true;
		return note_yield(tracker, task, event->ts_ns);
	}
	task->entering_futex = event->kind == WL_FUTEX_ENTRY ? futex_of_call(event) : WL_NO_FUTEX;
	return 0;
}
