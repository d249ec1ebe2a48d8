/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Charges the replay's intervals to the phases that they fall in. */
#ifndef WL_EXPLAIN_CHARGE_H
#define WL_EXPLAIN_CHARGE_H

#include "explain/hindsight.h"
#include "explain/thread.h"

struct wl_charger {
	struct wl_common common; /* its tracker is the replay's: a task's data is its thread */
	struct wl_plan *plan;
	bool for_hindsight; /* it gathers the evidence for that */
	size_t begun;	    /* how many of the plan's phases */
	WL_VEC(struct wl_phase *) open;
};

/* These return 0 or -ENOMEM. Opens the phases that begin before @ts_ns, and settles past sleeps. */
int wl_charge_until(struct wl_charger *charger, uint64_t ts_ns);
/* Whether an open phase is about @cpu, or about @task wherever it runs. */
bool wl_charge_concerns(const struct wl_charger *charger, int cpu, const struct wl_task *task);
/* @state holds for @time, which is all or part of its interval. */
int wl_charge(struct wl_charger *charger, const struct wl_state *state, struct wl_range time,
	      const struct wl_throttling *throttling);
/* Recording an event at @ts_ns on @cpu, in @task, took @stack_ns more than events usually do. */
void wl_charge_event(struct wl_charger *charger, int cpu, const struct wl_task *task,
		     uint64_t ts_ns, uint64_t stack_ns);

#endif
