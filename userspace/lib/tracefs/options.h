/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the kernel is asked to record. */
#ifndef WL_TRACEFS_OPTIONS_H
#define WL_TRACEFS_OPTIONS_H

#include "base/util.h"

enum wl_detail {
	WL_DETAIL_EVENTS,
	WL_DETAIL_CALLS,
	WL_DETAIL_GRAPH,
};

/* What it points to must outlive the session. */
struct wl_trace_options {
	enum wl_detail detail;
	const char *const *functions; /* globs that narrow the calls */
	size_t function_count;
	const uint8_t *cpu_bits; /* WL_MAX_CPUS bits, or NULL for every CPU */
	uint64_t buffer_bytes;	 /* for each CPU; 0 chooses by @detail and the machine's memory */
	uint64_t threshold_ns;	 /* the shortest delay of interest, or 0 */
	bool rests;		 /* the events that tell a rest from a block */
	bool work; /* what shows where a running task is: its faults, and stacks at timer interrupts
		    */
	bool sleep_stacks; /* a kernel stack at each sched_switch that sleeps */
	bool waker_stacks; /* and one at each sched_waking */
};

#endif
