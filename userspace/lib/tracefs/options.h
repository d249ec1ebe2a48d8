/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the kernel is asked to record. */
#ifndef WL_TRACEFS_OPTIONS_H
#define WL_TRACEFS_OPTIONS_H

#include "base/util.h"

enum wl_detail {
	WL_DETAIL_EVENTS,
	WL_DETAIL_CALLS,
	WL_DETAIL_GRAPH,
	WL_DETAIL_LATE, /* only while a chosen task is late, and then with calls */
};

/* What it points to must outlive the session. */
struct wl_trace_options {
	enum wl_detail detail;
	const char *const *functions; /* globs that narrow the calls */
	size_t function_count;
	const uint8_t *cpu_bits; /* WL_MAX_CPUS bits, or NULL for every CPU */
	uint64_t buffer_bytes;	 /* for each CPU; 0 chooses by @detail and the machine's memory */
	uint64_t threshold_ns;	 /* the shortest delay of interest, or 0 */
	uint64_t grace_ns;	 /* for WL_DETAIL_LATE; 0 chooses by @threshold_ns */
	bool rt_only;		 /* a task is late only while it has a real-time policy */
	bool needs_history;	 /* events matter before a window, too */
	bool rests;		 /* the events that tell a rest from a block */
	bool work; /* what shows where a running task is: its faults, and stacks at timer interrupts
		    */
	bool sleep_stacks; /* a kernel stack at each sched_switch that sleeps */
	bool waker_stacks; /* and one at each sched_waking */
};

static inline bool wl_has_every_call(enum wl_detail detail)
{
	return detail == WL_DETAIL_CALLS || detail == WL_DETAIL_GRAPH;
}

#endif
