/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* All that a cause or a reason may go by, for one stretch of a phase. */
#ifndef WL_EXPLAIN_EVIDENCE_H
#define WL_EXPLAIN_EVIDENCE_H

#include "explain/phase.h"
#include "state/cpu.h"

/* What is true of the whole trace. */
struct wl_setting {
	const struct wl_tracker *tracker; /* for the trace, and for tasks by id */
	const struct wl_errands *errands;
	bool preempts_kernel; /* false if the recording says that the model is none or voluntary */
	bool shows_resched;   /* its flags have shown a reschedule due, so their absence counts */
};

struct wl_evidence {
	const struct wl_setting *setting;
	const struct wl_phase *phase;
	struct wl_range time;
	int prio;		      /* with which the phase's task competes for the CPU then */
	const struct wl_state *state; /* of the CPU in question; NULL while the task sleeps */
	/* Where the interrupt that ended a silence found the kernel, or NULL. */
	const struct wl_path *late_stack;
	/* For reasons only: the code that held the time, or that the task sleeps in; or NULL. */
	const struct wl_path *path;
	bool locked;		     /* a stack shows that code with preemption turned off */
	struct wl_business business; /* what that code is about */
	struct wl_disk_wait disk;    /* what ended the sleep */
};

/* Whether a task of @prio must get the CPU before the one that has it. */
static inline bool wl_outranks(int prio, const struct wl_state *state)
{
	if (!state->task->id.tid)
		return true;
	return wl_is_real_time(prio) && state->priority.now != WL_NO_PRIO &&
	       prio < state->priority.now && !wl_is_stopper(state->task->id.comm);
}

#endif
