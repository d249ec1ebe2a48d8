// SPDX-License-Identifier: LGPL-2.1-or-later
#include "state/open_wait.h"

/* A sleeper is due once its timer is, if the trace would have shown that timer run. */
static void end_sleep(const struct wl_tracker *tracker, const struct wl_task *task,
		      struct wl_wait *wait)
{
	uint64_t due_ns = wl_extras_of(task)->alarm.due_ns;

	wait->due_ns = wait->waking_ns = wait->runnable_ns = wait->end_ns;
	wait->by_timer = due_ns && due_ns < wait->end_ns && !wl_wait_is_block(wait) &&
			 (tracker->gated || tracker->trace->kinds & WL_KIND(WL_TIMER_ENTRY));
	if (wait->by_timer)
		wait->due_ns = WL_MAX(due_ns, wait->out_ns);
	wait->chain_ns = wait->due_ns;
	wait->waking_cpu = wait->wakeup_cpu = wait->cpu = task->running_on;
	wait->moves[0] = (struct wl_move){ wait->end_ns, wait->cpu };
	wait->move_count = 1;
	wait->busy_from_ns = wl_busy_from(tracker, wait->cpu);
	wait->prio = task->priority.now;
	wait->base_prio = task->priority.base;
	wait->timer_prio = WL_NO_PRIO;
	wait->waker = wait->link = WL_NO_TID;
	wait->woken_by = NULL;
	wait->timer_unseen = false;
}

bool wl_open_wait(const struct wl_tracker *tracker, const struct wl_task *task,
		  struct wl_wait *wait)
{
	if (task->state != WL_SLEEPING && (!wl_is_waiting(tracker, task) || task->woken_early))
		return false;
	*wait = task->wait;
	wait->end_ns = tracker->trace->last_ns;
	wait->last_turn_ns = WL_UNKNOWN;
	wait->refill_ns = 0;
	if (task->state == WL_SLEEPING)
		end_sleep(tracker, task, wait);
	wait->cpu = (short)wait->moves[wait->move_count - 1].cpu;
	/* On a CPU that was not traced, it may have run long ago. */
	return wait->cpu >= 0 && tracker->cpus[wait->cpu];
}

uint64_t wl_open_delay_ns(const struct wl_tracker *tracker, const struct wl_task *task,
			  bool blocked)
{
	struct wl_wait wait;

	if (!wl_open_wait(tracker, task, &wait) ||
	    wl_wait_start_ns(&wait, blocked) < tracker->whole_from_ns)
		return 0;
	return wait.end_ns - wl_wait_start_ns(&wait, blocked);
}
