/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Follows every task's state through the scheduler's events, and reports each wait. */
#ifndef WL_STATE_TRACKER_H
#define WL_STATE_TRACKER_H

#include "state/select.h"
#include "state/timers.h"

#define WL_MAX_MOVES 4

/* From @ts_ns the task was queued on @cpu; -1 where it moved too often to keep count. */
struct wl_move {
	uint64_t ts_ns;
	int cpu;
};

/* From a task's leaving the CPU, or its wake-up, to its running. */
struct wl_wait {
	uint64_t out_ns;				 /* the switch-out, or WL_UNKNOWN */
	uint64_t due_ns, waking_ns, runnable_ns, end_ns; /* in this order, but for ties */
	uint64_t busy_from_ns;		    /* since when the task in its way has had the CPU */
	struct wl_move moves[WL_MAX_MOVES]; /* the first is at @runnable_ns */
	const char *woken_by; /* the interrupt or timer callback, where no task woke it */
	const char *waker_comm;
	int waker; /* or WL_NO_TID */
	int prio;
	int timer_prio; /* of the thread that ran its timer, as on PREEMPT_RT; else @prio */
	short waking_cpu, wakeup_cpu, cpu;
	uint8_t move_count;
	char out_state;
	bool preempted; /* it never slept */
	bool by_timer;	/* its own timer woke it */
	bool in_futex;
	bool stand_in; /* no sched_wakeup yet: @runnable_ns is that of sched_waking */
};

/* WL_UNSEEN is for a task whose state the trace has not shown, or not since it lost events. */
enum wl_task_state {
	WL_UNSEEN,
	WL_SLEEPING,
	WL_RUNNABLE,
	WL_RUNNING,
	WL_DEAD
};

/* One lifetime of a thread id. Each CPU has its own idle task. It lasts as long as the tracker. */
struct wl_task {
	struct wl_task_id id; /* with the name that it has now */
	int prio, first_prio;
	enum wl_task_state state;
	uint64_t since_ns;
	struct wl_wait wait;
	bool selected;	 /* a later name does not undo it, unless the earlier was the parent's */
	bool descendant; /* of a task that the recording was made for */
	bool has_parents_name;
	bool woken_early; /* sched_waking came before the switch-out */
	bool entering_futex;
	void *data; /* the tracker's user's */
};

struct wl_cpu {
	struct wl_task *task; /* NULL until the trace shows it */
	struct wl_task *prev; /* the one that left at the last switch */
	struct wl_task idle;
	uint64_t since_ns;
	struct wl_cpu_timers timers;
	const char *hardirq, *softirq; /* the handlers under way */
	enum wl_kind last_kind;
};

struct wl_tracker {
	/* Called for each wait that counts, as @task starts to run. Returns 0 or -errno. */
	int (*on_wait)(struct wl_task *task, const struct wl_wait *wait, void *context);
	void *context;

	struct wl_trace *trace;
	struct wl_selection *selection; /* NULL selects every task */
	struct wl_functions *functions;
	struct wl_timers timers;
	struct wl_arena arena;
	struct wl_map by_tid;
	WL_VEC(struct wl_task *) tasks;
	struct wl_cpu **cpus;
	uint64_t whole_from_ns; /* no events are missing from here on */
	uint64_t ran_unseen;
	bool has_wakeup;
};

int wl_tracker_init(struct wl_tracker *tracker, struct wl_trace *trace,
		    struct wl_selection *selection);
void wl_tracker_free(struct wl_tracker *tracker);

/*
 * Readies it for another pass, without a selection or a callback. It keeps what the first pass
 * learnt of tasks that were running when the trace began: their names and priorities.
 */
void wl_tracker_rewind(struct wl_tracker *tracker);

/* The events that it needs. */
struct wl_query wl_tracker_query(const struct wl_tracker *tracker);
/* A wl_event_fn, with the tracker as its context. */
int wl_tracker_feed(const struct wl_event *event, void *context);

/* One whole pass. Fails for a trace without sched_switch, and warns of what it could not count. */
int wl_tracker_run(struct wl_tracker *tracker, struct wl_error *error);

/* The latest task with this id, or NULL. */
static inline struct wl_task *wl_tracker_task(const struct wl_tracker *tracker, int tid)
{
	return wl_map_get(&tracker->by_tid, tid);
}

/* The task with this id on the event's CPU, made if it is new. NULL when out of memory. */
struct wl_task *wl_tracker_meet(struct wl_tracker *tracker, const struct wl_event *event, int tid);

/* After a pass: for how long @task had been waiting when the trace ended, or 0. */
uint64_t wl_open_delay_ns(const struct wl_tracker *tracker, const struct wl_task *task,
			  bool blocked);

/* Whether the wait began with a block whose whole length is in the trace. */
static inline bool wl_wait_is_block(const struct wl_wait *wait)
{
	return wait->out_ns != WL_UNKNOWN && !wait->preempted &&
	       (wait->out_state == 'D' || wait->in_futex);
}

/* Where its window starts, when blocks are ranked or not. */
static inline uint64_t wl_wait_start_ns(const struct wl_wait *wait, bool blocked)
{
	return blocked && wl_wait_is_block(wait) ? wait->out_ns : wait->due_ns;
}

#endif
