// SPDX-License-Identifier: LGPL-2.1-or-later
#include "summary/sleep_wakers.h"

#include <string.h>

const struct wl_wake wl_unknown_wake = {
	.waker = { .task.tid = WL_NO_TID, .stack = &wl_no_stack },
};

static void set_handler(struct wl_wake *wake, enum wl_waker_kind kind, const char *what)
{
	wake->task = NULL;
	wake->waker.task = wl_unknown_wake.waker.task;
	wake->waker.kind = kind;
	wake->waker.what = what;
}

static bool may_be_from_another_cpu(const char *interrupt)
{
	return !interrupt || strcasestr(interrupt, "function") ||
	       strcasestr(interrupt, "reschedul") || !strcmp(interrupt, "IPI");
}

struct wl_wake wl_wake_of(const struct wl_tracker *tracker, const struct wl_event *event,
			  struct wl_task *current, const struct wl_function *wheel_timer)
{
	const struct wl_cpu *cpu = tracker->cpus[event->cpu];
	const struct wl_callback *timer = wl_enclosing_callback(&cpu->timers, event);
	bool has_flags = event->flags & WL_HAS_FLAGS;
	bool in_hardirq = has_flags ? event->flags & (WL_IN_HARDIRQ | WL_IN_NMI) : !!cpu->hardirq;
	bool in_softirq = has_flags ? event->flags & WL_IN_SOFTIRQ : !!cpu->softirq;
	struct wl_wake wake = wl_unknown_wake;

	wake.second_hand = event->kind != WL_WAKING && tracker->trace->source->cpus != 1;
	if (timer) {
		set_handler(&wake, WL_WAKER_TIMER, timer->function ? timer->function->name : NULL);
	} else if (in_hardirq) {
		if (!wake.second_hand || !may_be_from_another_cpu(cpu->hardirq))
			set_handler(&wake, WL_WAKER_HARDIRQ, cpu->hardirq);
	} else if (wheel_timer) {
		set_handler(&wake, WL_WAKER_TIMER, wheel_timer->name);
	} else if (in_softirq) {
		bool runs_timers = cpu->softirq && strstr(cpu->softirq, "TIMER");

		set_handler(&wake, runs_timers ? WL_WAKER_TIMER : WL_WAKER_SOFTIRQ,
			    runs_timers ? NULL : cpu->softirq);
	} else if (current) {
		wake.task = current;
		wake.waker.task = current->id;
		wake.waker.kind = WL_WAKER_TASK;
	} else if (!event->tid && !has_flags && !wake.second_hand) {
		/* The idle task itself wakes nobody. */
		set_handler(&wake, WL_WAKER_HARDIRQ, NULL);
	}
	return wake;
}

void wl_wake_add_stack(struct wl_wake *wake, const struct wl_seen_stack *stack)
{
	struct wl_waker *waker = &wake->waker;

	if (stack->queued_wakeup && wake->second_hand) {
		*wake = wl_unknown_wake;
		return;
	}
	if (stack->context == WL_WAKER_TIMER && (waker->kind != WL_WAKER_TIMER || !waker->what))
		set_handler(wake, WL_WAKER_TIMER, stack->timer_callback);
	else if (stack->context && (waker->kind == WL_WAKER_TASK || !waker->kind))
		set_handler(wake, stack->context, NULL);
	waker->stack = stack->handler;
}
