/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One wait: from a task's leaving the CPU, or from its wake-up, to its running. */
#ifndef WL_STATE_WAIT_H
#define WL_STATE_WAIT_H

#include "kernel/functions.h"
#include "kernel/priority.h"

#define WL_MAX_MOVES 4

/* From @ts_ns the task was queued on @cpu; -1 where it moved too often to keep count. */
struct wl_move {
	uint64_t ts_ns;
	short cpu;
} __attribute__((packed));

enum wl_futex {
	WL_NO_FUTEX,
	WL_SOME_FUTEX, /* the trace does not give the operation */
	WL_FUTEX_LOCK, /* as a mutex waits: FUTEX_WAIT without a timeout, or priority inheritance */
	WL_FUTEX_REST, /* any other, such as a condition variable's */
};

struct wl_wait {
	uint64_t out_ns;				 /* the switch-out, or WL_UNKNOWN */
	uint64_t due_ns, waking_ns, runnable_ns, end_ns; /* in this order, but for ties */
	uint64_t chain_ns;     /* when the first of the tasks that led to its wake-up was due */
	uint64_t busy_from_ns; /* since when the task in its way has had the CPU */
	uint64_t last_turn_ns; /* since when the task before it had the CPU that it got */
	uint64_t refill_ns; /* the last refill before it ran, of a limit on tasks of its policy */
	struct wl_move moves[WL_MAX_MOVES]; /* the first is at @runnable_ns */
	const struct wl_function *slept_in; /* as sched_blocked_reason gives it, or NULL */
	const char *woken_by; /* the interrupt or timer callback, where no task woke it */
	const char *waker_comm;
	int waker; /* or WL_NO_TID */
	int link;  /* @waker, or the kernel thread that ran @woken_by; else WL_NO_TID */
	struct wl_priority waker_priority; /* @now is the highest that it inherited meanwhile */
	int prio, base_prio;
	int timer_prio; /* of the thread that ran its timer, as on PREEMPT_RT; else WL_NO_PRIO */
	short waking_cpu, wakeup_cpu, cpu;
	uint8_t move_count;
	uint8_t futex; /* enum wl_futex */
	char out_state;
	bool preempted;	   /* it never slept */
	bool gave_way;	   /* it left its CPU to a lesser task, or to one that it had boosted */
	bool is_first;	   /* of a new task */
	bool by_timer;	   /* its own timer woke it */
	bool timer_unseen; /* whose start is not in the trace */
	bool stand_in;	   /* no sched_wakeup yet: @runnable_ns is that of sched_waking */
};

static inline void wl_wait_add_move(struct wl_wait *wait, uint64_t ts_ns, int cpu)
{
	if (wait->move_count == WL_MAX_MOVES)
		wait->moves[--wait->move_count - 1].cpu = -1;
	wait->moves[wait->move_count++] = (struct wl_move){ ts_ns, (short)cpu };
}

/* Whether the wait began with a block whose whole length is in the trace. */
static inline bool wl_wait_is_block(const struct wl_wait *wait)
{
	if (wait->out_ns == WL_UNKNOWN || wait->preempted)
		return false;
	return wait->out_state == 'D' || wait->futex == WL_FUTEX_LOCK ||
	       (wait->futex == WL_SOME_FUTEX && !wait->by_timer);
}

/* Whether the task slept to wait for its next piece of work. A sleep before the trace may have. */
static inline bool wl_wait_is_rest(const struct wl_wait *wait)
{
	if (wait->preempted || wait->is_first)
		return false;
	return wait->out_ns == WL_UNKNOWN ||
	       (wait->out_state != 'D' && wait->futex != WL_FUTEX_LOCK);
}

/* Where its window starts, when blocks are ranked or not. */
static inline uint64_t wl_wait_start_ns(const struct wl_wait *wait, bool blocked)
{
	return blocked && wl_wait_is_block(wait) ? wait->out_ns : wait->due_ns;
}

#endif
