/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The state of one CPU through time. Only an event that changes the state ends an interval: a
 * switch, a handler's entry or exit, a call or a return. Any other event merely shows the flags.
 * A fact about an interval is drawn from both of its ends, so it is known once that is over.
 */
#ifndef WL_STATE_CPU_H
#define WL_STATE_CPU_H

#include "state/calls.h"
#include "state/errands.h"

/* Flags show an instant, and interrupts go off and on without an event. */
enum wl_irqs {
	WL_IRQS_NOT_SHOWN_OFF,
	WL_IRQS_OFF_IN_PART,	/* the calls around it turn them off or on */
	WL_IRQS_OFF_AT_START,	/* a call began it so, and nothing shows them on again */
	WL_IRQS_OFF_THROUGHOUT, /* by both of its ends, or by events of their own */
};

enum wl_resched {
	WL_RESCHED_UNKNOWN, /* the trace has no flags here */
	WL_RESCHED_NONE,
	WL_RESCHED_BY_END, /* it became due at some point */
	WL_RESCHED_LAZY,
	WL_RESCHED_NOW,
};

struct wl_state {
	int cpu;
	struct wl_range interval;
	const struct wl_task *task; /* who has the CPU, under any handler */
	struct wl_priority priority;
	uint64_t turn_ns; /* since when; 0 if it is not known */
	enum wl_context context;
	const char *handler; /* the interrupt, softirq or callback, where known */
	enum wl_irqs irqs;
	enum wl_resched resched;
	uint64_t calm_ns;	 /* when flags last showed no reschedule due, or 0 */
	uint64_t interrupted_ns; /* when the last interrupt before it ended, or 0 */
	struct wl_reserve reserve;
	struct wl_business business;
	const struct wl_asker *printer; /* of the last line of the kernel's log, or NULL */
	int idle_state;			/* of the cpuidle driver, or -1 */
	bool switching;			/* in the scheduler, between two tasks */
	bool ends_in_interrupt;		/* which is @ends_in_ipi if it asks for a reschedule */
	bool ends_in_ipi;
};

/* A stretch of an interval for which the same is known of the reschedule. */
struct wl_resched_run {
	uint64_t to_ns, calm_ns;
	enum wl_resched resched;
};

#define WL_MAX_RESCHED_RUNS 8

/* Follows one CPU. Zeroed memory is one of which nothing is known. */
struct wl_cpu_view {
	struct wl_task *task;
	/* The event that began the interval. */
	struct {
		uint64_t ts_ns;
		enum wl_kind kind;
		enum wl_context context;
		uint8_t flags;
	} start;
	/* What others have shown since. */
	uint64_t seen_ns;
	uint8_t seen_flags;
	uint8_t last_due_flags; /* where the last run ends with their clearing, else 0 */
	uint64_t cleared_ns;
	bool saw_irqs_on;
	bool sampled_irqs_off; /* by an NMI, sent since an interrupt could not get in */
	struct wl_resched_run runs[WL_MAX_RESCHED_RUNS];
	unsigned int run_count;

	/* What lasts from one interval to the next. */
	const struct wl_function *soft_callback;
	const char *last_hardirq; /* whose way out the CPU may still be on */
	uint64_t interrupted_ns;
	unsigned int idle_state; /* from 1; 0 outside one */
	bool irqs_off;		 /* by irq_disable and irq_enable events */
	bool scheduling;	 /* interrupts have stayed off since __schedule() began */
};

/* Whether @event ends the interval, where it is not merely to be observed. */
bool wl_view_is_changed_by(const struct wl_cpu_view *view, const struct wl_cpu *cpu,
			   const struct wl_event *event);
/* Where no call leads up to a handler's entry, nothing else shows that an interrupt is new. */
bool wl_view_takes_interrupt(const struct wl_cpu_view *view, const struct wl_event *event);
void wl_view_observe(struct wl_cpu_view *view, const struct wl_event *event);

/*
 * Ends the interval at @end_ns, with the step @end, or NULL where the trace does not show how it
 * ended. @calls are those of its task. Fills in all of @state but its CPU's number and what
 * @view->runs then say of the reschedule.
 */
void wl_view_close(struct wl_cpu_view *view, const struct wl_cpu *cpu, const struct wl_calls *calls,
		   uint64_t end_ns, const struct wl_step *end, struct wl_state *state);
/* Begins the next interval with @step, in @task. */
void wl_view_open(struct wl_cpu_view *view, struct wl_task *task, struct wl_functions *functions,
		  const struct wl_step *step);
/* Begins it with @event, where the events around that are not being read. */
void wl_view_skip_to(struct wl_cpu_view *view, struct wl_task *task, const struct wl_event *event);
/* Goes on with the same interval at @ts_ns, as after an NMI. */
void wl_view_resume(struct wl_cpu_view *view, uint64_t ts_ns);

#endif
