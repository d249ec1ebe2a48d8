/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A gap is the time between two calls of one task in one context. Interrupts may break it up.
 * Which function held it can be told only once it ends.
 */
#ifndef WL_EXPLAIN_NAMING_H
#define WL_EXPLAIN_NAMING_H

#include "explain/tally.h"
#include "state/cpu.h"

/* Where an interrupt found the code. */
struct wl_sample {
	uint64_t ts_ns;
	const struct wl_path *path; /* NULL for user mode, where its functions are not known */
	bool by_nmi;		    /* so it shows code that had interrupts off too */
	bool locked;		    /* the code had turned preemption off itself */
};

/* The part of an interval that lies in one phase, while it waits for its gap to end. */
struct wl_charge {
	struct wl_phase *phase;
	struct wl_range time;
	int prio;
	struct wl_state state;
};

/* Zeroed memory is an empty gap. */
struct wl_gap {
	WL_VEC(struct wl_charge) charges;
	WL_VEC(struct wl_sample) samples;
	const struct wl_function *callback; /* what events say is running, where no call does */
	bool opened_by_call;
	bool of_kernel_thread;
	bool in_kernel; /* an interrupt returned to kernel mode in it */
};

/* A gap that has ended, and the calls around it. */
struct wl_ended_gap {
	const struct wl_gap *gap;
	const struct wl_calls *calls;
	enum wl_context context;
	const struct wl_step *next; /* the call or return that ended it, or NULL */
	struct wl_paths *paths;
};

/* The function that held the time of @bar. @sample is the stack that stands for it, or NULL. */
struct wl_naming wl_name_bar(const struct wl_ended_gap *ended, const struct wl_bar *bar,
			     const struct wl_sample *sample);

#endif
