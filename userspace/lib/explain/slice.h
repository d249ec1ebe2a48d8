/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A slice is the time between two events on one CPU. It has one cause in each window. */
#ifndef WL_EXPLAIN_SLICE_H
#define WL_EXPLAIN_SLICE_H

#include "explain/stints.h"
#include "state/calls.h"

/* What is kept of the event that opens a slice. */
struct wl_edge {
	uint64_t ts_ns;
	enum wl_kind kind;
	enum wl_context context;
	uint8_t flags;
};

struct wl_slice {
	int cpu;
	struct wl_edge start;
	uint64_t end_ns;
	const struct wl_step *end;  /* NULL where the trace does not show how it ended */
	const struct wl_task *task; /* who had the CPU */
	int prio;
	const struct wl_calls *calls; /* of @task */
	enum wl_context context;
	const char *what;      /* the handler that ran */
	bool irqs_off;	       /* by irq_disable and irq_enable events */
	bool scheduling;       /* interrupts have stayed off since __schedule() began */
	bool shows_resched;    /* the trace's flags have shown a pending reschedule */
	bool shows_unthrottle; /* it would show the end of a cgroup's throttling */
};

/* Sets the context of @slice and its handler, from its edges and the CPU's state within it. */
void wl_slice_place(struct wl_slice *slice, const struct wl_cpu *cpu,
		    const struct wl_function *soft_callback);

/* Why @slice kept the task of @stint waiting. @prio is that task's. */
enum wl_cause wl_slice_cause(const struct wl_slice *slice, struct wl_stint *stint, int prio);

/* Whether it opens with interrupts off, so that no interrupt could take a stack within it. */
bool wl_slice_hides_stacks(const struct wl_slice *slice);

/* Whether a task of @prio must get the CPU before @other, whose priority is @other_prio. */
bool wl_outranks(int prio, const struct wl_task *other, int other_prio);

#endif
