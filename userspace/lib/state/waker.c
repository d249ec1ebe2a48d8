// SPDX-License-Identifier: LGPL-2.1-or-later
#include "state/waker.h"

#include <errno.h>

/* Some sources give the context without the other flags. */
static bool is_in(const struct wl_event *event, uint8_t context_flags, const char *handler)
{
	return event->flags & context_flags || (!(event->flags & WL_HAS_FLAGS) && handler);
}

static const char *waking_handler(const struct wl_cpu *cpu, const struct wl_callback *callback,
				  const struct wl_event *event)
{
	if (callback)
		return callback->function ? callback->function->name : "timer";
	if (is_in(event, WL_IN_HARDIRQ | WL_IN_NMI, cpu->hardirq))
		return cpu->hardirq ? cpu->hardirq : "interrupt";
	if (is_in(event, WL_IN_SOFTIRQ, cpu->softirq))
		return cpu->softirq ? cpu->softirq : "softirq";
	return NULL;
}

static void note_timer(struct wl_task *task, const struct wl_callback *callback,
		       const struct wl_task *thread)
{
	struct wl_wait *wait = &task->wait;

	wait->by_timer = true;
	wait->timer_unseen = !callback->start_seen;
	wait->timer_prio = thread ? thread->priority.now : WL_NO_PRIO;
	wait->due_ns = WL_MIN(wait->due_ns, callback->expiry_ns);
	if (task->extras)
		task->extras->alarm = (struct wl_alarm){ .id = callback->id,
							 .offset_ns = callback->offset_ns,
							 .has_offset = true };
}

static void note_task(const struct wl_tracker *tracker, struct wl_wait *wait,
		      const struct wl_task *waker)
{
	const struct wl_extras *extras = wl_extras_of(waker);
	uint64_t asleep_ns = wait->out_ns == WL_UNKNOWN ? 0 : wait->out_ns;

	wait->link = waker->id.tid;
	wait->waker_comm = waker->id.comm;
	wait->waker_priority = waker->priority;
	/* A holder has given the priority back by the time that it wakes the lender. */
	if (extras->boosted_ns && extras->boosted_ns + NS_PER_MS >= asleep_ns)
		wait->waker_priority.now = WL_MIN(extras->boost, waker->priority.now);
	if (waker->chain_ns && waker->wait.end_ns > asleep_ns)
		wait->chain_ns = WL_MAX(WL_MAX(waker->chain_ns, asleep_ns), tracker->whole_from_ns);
}

void wl_note_waker(const struct wl_tracker *tracker, const struct wl_cpu *cpu, struct wl_task *task,
		   const struct wl_event *event)
{
	const struct wl_callback *callback = wl_enclosing_callback(&cpu->timers, event);
	const struct wl_task *current = event->tid > 0 ? cpu->task : NULL;
	struct wl_wait *wait = &task->wait;
	bool in_hardirq = is_in(event, WL_IN_HARDIRQ | WL_IN_NMI, cpu->hardirq);

	/* Just after a switch, events still bear the id of the task that left. */
	if (current && current->id.tid != event->tid)
		current = cpu->prev;
	wait->woken_by = waking_handler(cpu, callback, event);
	if (wait->woken_by && current && (in_hardirq || !wl_is_softirq_thread(current->id.comm)))
		current = NULL;
	wait->waker = wait->woken_by || !current ? WL_NO_TID : event->tid;
	wait->link = WL_NO_TID;
	wait->chain_ns = WL_UNKNOWN;
	wait->by_timer = wait->timer_unseen = false;
	wl_clear_alarm(task);
	if (callback && wl_is_own_timer(callback, task->id.tid))
		note_timer(task, callback, current);
	else if (current && current != task)
		note_task(tracker, wait, current);
	if (wait->out_ns != WL_UNKNOWN)
		wait->due_ns = WL_MAX(wait->due_ns, wait->out_ns);
	wait->chain_ns = WL_MIN(wait->chain_ns, wait->due_ns);
}

int wl_note_arming(struct wl_tracker *tracker, const struct wl_cpu *cpu,
		   const struct wl_event *event)
{
	const struct wl_function *function =
		wl_function_at(tracker->functions, event->timer.function);
	bool in_handler = is_in(event, WL_IN_HARDIRQ | WL_IN_SOFTIRQ, cpu->hardirq ?: cpu->softirq);
	struct wl_extras *extras;

	if (!wl_plays(function, WL_ROLE_DEADLINE_TIMER) &&
	    (in_handler || wl_plays(function, WL_ROLE_KERNEL_TIMER)))
		return 0;
	extras = wl_tracker_extras(tracker, cpu->task);
	if (!extras)
		return -ENOMEM;
	/*
	 * A deadline task's timer is armed both when it yields and when its budget runs out. The
	 * second is nearly always noticed by an interrupt. The switch-out will show its policy.
	 */
	if (wl_plays(function, WL_ROLE_DEADLINE_TIMER)) {
		extras->budget_timer = event->timer.id;
		if (!tracker->has_yields)
			extras->yield_ns = in_handler ? 0 : event->ts_ns;
	} else if ((wl_plays(function, WL_ROLE_SLEEP_TIMER) ||
		    event->timer.id == extras->alarm.id) &&
		   (extras->alarm.has_offset || tracker->timers.monotonic_trace)) {
		extras->alarm.due_ns = event->timer.expires_ns + extras->alarm.offset_ns;
	}
	return 0;
}
