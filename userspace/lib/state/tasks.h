/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The tracker's tables: tasks by id and lifetime, their names, and CPUs. */
#ifndef WL_STATE_TASKS_H
#define WL_STATE_TASKS_H

#include <string.h>

#include "state/select.h"
#include "state/timers.h"
#include "state/wait.h"

/* WL_UNSEEN is for a task whose state the trace has not shown, or not since it lost events. */
enum wl_task_state {
	WL_UNSEEN,
	WL_SLEEPING,
	WL_RUNNABLE,
	WL_RUNNING,
	WL_DEAD
};

/* The timer that a task is known to sleep on. */
struct wl_alarm {
	uint64_t id;	    /* of the last one that woke it */
	uint64_t offset_ns; /* the trace's clock less that timer's */
	uint64_t due_ns;    /* of the one that it has armed since, or 0 */
	bool has_offset;
};

/* A task's present piece of work, which state/windows.c keeps. */
struct wl_cycle {
	uint64_t start_ns; /* 0 for none */
	uint64_t runnable_ns, running_ns;
	uint64_t overrun_ns; /* when it armed a timer that had expired, if that began the cycle */
	int prio, base_prio;
	short cpu;
};

/* What most of a machine's tasks never need. */
struct wl_extras {
	struct wl_cycle cycle;
	struct wl_alarm alarm;
	uint64_t yield_ns;     /* when it last gave up the rest of a deadline budget */
	uint64_t budget_timer; /* the timer that ends that rest, or 0 */
	uint64_t boosted_ns;   /* when it last inherited a priority, which was @boost */
	uint64_t boosting_ns;  /* when it last lent its own */
	int boost;
	short late_cpu;
	bool is_late; /* for @late_cpu, says the kernel's watcher */
};

/* One lifetime of a thread id. Each CPU has its own idle task. It lasts as long as the tracker. */
struct wl_task {
	struct wl_task_id id; /* with the name that it has now */
	struct wl_priority priority;
	enum wl_task_state state;
	int first_prio;
	uint64_t since_ns;
	void *data;	 /* the tracker's user's */
	bool selected;	 /* a later name does not undo it, unless the earlier was the parent's */
	bool descendant; /* of a task that the recording was made for */
	bool has_parents_name;
	bool woken_early;	/* sched_waking came before the switch-out */
	uint8_t entering_futex; /* enum wl_futex */
	short running_on;	/* its CPU, or else its last */
	struct wl_wait wait;
	uint64_t chain_ns; /* where the chain of wake-ups behind its present work began, or 0 */
	struct wl_extras *extras; /* NULL until it has any */
};

/* What limits real-time tasks on a CPU. */
struct wl_reserve {
	int user;	  /* the real-time task that has run most of late, or 0 */
	uint64_t lead_ns; /* how much more than the others */
	bool serving;	  /* the fair server has taken the CPU from real-time tasks */
};

struct wl_cpu {
	struct wl_task *task; /* NULL until the trace shows it */
	struct wl_task *prev; /* the one that left at the last switch */
	uint64_t since_ns;
	const char *hardirq, *softirq; /* the handlers under way */
	enum wl_kind last_kind;
	unsigned int late_tasks; /* its gate is open while there are any */
	struct wl_reserve reserve;
	struct wl_cpu_timers timers;
	struct wl_task idle;
};

#define WL_SEEN_NAMES 256

/* A task's name as a payload last had it, to compare the next with. */
struct wl_seen_name {
	struct wl_task *task; /* the latest with its id, or NULL */
	char comm[16];
};

struct wl_tracker {
	/* Called for each wait that counts, as @task starts to run. Returns as a wl_event_fn. */
	int (*on_wait)(struct wl_task *task, const struct wl_wait *wait, void *context);
	void *context;

	struct wl_trace *trace;
	struct wl_selection *selection; /* NULL selects every task */
	struct wl_functions *functions;
	struct wl_timers timers;
	struct wl_arena arena;
	struct wl_map by_tid;
	struct wl_seen_name seen[WL_SEEN_NAMES]; /* by the low bits of the id */
	WL_VEC(struct wl_task *) tasks;
	struct wl_cpu **cpus;
	uint64_t whole_from_ns; /* no events are missing from here on */
	uint64_t ran_unseen;
	size_t extras_count;
	bool gated;		    /* see state/late.h */
	bool knows_gate;	    /* the file says whether it is */
	int gate_opened, gate_shut; /* the CPUs for which the last WL_LATE did that, or -1 */
	bool has_wakeup, has_yields;
};

int wl_tracker_init(struct wl_tracker *tracker, struct wl_trace *trace,
		    struct wl_selection *selection);
void wl_tracker_free(struct wl_tracker *tracker);

/*
 * Readies it for another pass, without a selection or a callback. It keeps what the first pass
 * learnt of tasks that were running when the trace began: their names and priorities.
 */
void wl_tracker_rewind(struct wl_tracker *tracker);

/* The latest task with this id, or NULL. */
static inline struct wl_task *wl_tracker_task(const struct wl_tracker *tracker, int tid)
{
	return wl_map_get(&tracker->by_tid, tid);
}

/* The rest return NULL when out of memory. The task with this id on the event's CPU. */
struct wl_task *wl_tracker_meet(struct wl_tracker *tracker, const struct wl_event *event, int tid);

struct wl_cpu *wl_tracker_add_cpu(struct wl_tracker *tracker, int number);

static inline struct wl_cpu *wl_tracker_cpu(struct wl_tracker *tracker, int number)
{
	return likely(tracker->cpus[number]) ? tracker->cpus[number] :
					       wl_tracker_add_cpu(tracker, number);
}

/* wl_tracker_named() for every task but the idle one. */
struct wl_task *wl_tracker_name(struct wl_tracker *tracker, const struct wl_event_task *named);

/* The living task that a payload names, with its name brought up to date. */
static inline struct wl_task *wl_tracker_named(struct wl_tracker *tracker, struct wl_cpu *cpu,
					       const struct wl_event_task *named)
{
	const struct wl_seen_name *seen = &tracker->seen[(unsigned int)named->tid % WL_SEEN_NAMES];
	struct wl_task *task = seen->task;

	if (!named->tid)
		return &cpu->idle;
	if (likely(task && task->id.tid == named->tid && task->state != WL_DEAD &&
		   !memcmp(seen->comm, named->comm, sizeof(seen->comm))))
		return task;
	return wl_tracker_name(tracker, named);
}

/* Its extras, to be written to. */
struct wl_extras *wl_tracker_extras(struct wl_tracker *tracker, struct wl_task *task);

/* The same to be read: all zero where it has none. */
static inline const struct wl_extras *wl_extras_of(const struct wl_task *task)
{
	static const struct wl_extras none;

	return task->extras ? task->extras : &none;
}

/* Since when a task other than the idle one has had that CPU, or WL_UNKNOWN. */
static inline uint64_t wl_busy_from(const struct wl_tracker *tracker, int number)
{
	const struct wl_cpu *cpu = number < 0 ? NULL : tracker->cpus[number];

	return cpu && cpu->task && cpu->task->id.tid ? cpu->since_ns : WL_UNKNOWN;
}

/* In a trace that has sched_wakeup, sched_waking alone does not show when the task was queued. */
static inline bool wl_is_waiting(const struct wl_tracker *tracker, const struct wl_task *task)
{
	return task->state == WL_RUNNABLE && !(task->wait.stand_in && tracker->has_wakeup);
}

/* Asks the trace again for the process and cgroup of @task, and the selection about those. */
void wl_tracker_reconsider(struct wl_tracker *tracker, struct wl_task *task);

#endif
