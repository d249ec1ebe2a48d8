/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The timerlat tracer has a thread on each CPU that sleeps on a timer. It reports how late the
 * timer's interrupt came and how late the thread ran, and each interrupt, softirq or task that ran
 * in between, at its end. That is all told again here in the events that the analysis knows.
 */
#ifndef WL_READ_TIMERLAT_TOLD_H
#define WL_READ_TIMERLAT_TOLD_H

#include "model/trace.h"
#include "read/input.h"

/* Among events of one time. */
enum wl_told_rank {
	WL_TOLD_FIRST,
	WL_TOLD_BEFORE_THE_FILES,
	WL_TOLD_AFTER_THE_FILES,
};

struct wl_told {
	uint64_t ts_ns;
	uint64_t order;
	uint64_t number;  /* a timer's time, a duration, a vector, a stack's depth or a task */
	const void *data; /* a handler's name or a stack, which lasts as long as the trace */
	int tid;
	uint16_t cpu;
	uint8_t kind, rank, flags, preempt_count;
	char prev_state;
};

/*
 * Reads @source once, and writes what it tells to @spool as struct wl_told, in order. @kinds gets
 * those of the file's own events.
 */
int wl_timerlat_tell(struct wl_trace *trace, struct wl_source *source, struct wl_input *spool,
		     uint64_t *kinds, struct wl_error *error);

/* The tracer saves a stack in the interrupt, but writes it after its next report on that CPU. */
static inline bool wl_is_timerlat_stack(const struct wl_event *event, enum wl_kind previous)
{
	return event->kind == WL_STACK && previous == WL_TIMERLAT;
}

#endif
