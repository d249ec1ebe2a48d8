/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Samples each task's user stack as it goes to sleep and, for cycles, at each timer interrupt. A
 * sample is unwound at once and its bytes, which may hold the program's secrets, are dropped: only
 * names and lines are saved.
 */
#ifndef WL_RECORD_USER_STACKS_H
#define WL_RECORD_USER_STACKS_H

#include "record/perf_watch.h"
#include "tracefs/session.h"
#include "write/user_stack_pages.h"

/* Zeroed memory can be freed. */
struct wl_user_stacks {
	struct wl_perf_watch watch;
	struct wl_unwinder unwinder;
	struct wl_map per_cpu; /* by CPU */
	size_t most_per_cpu;   /* 0 for no limit */
	int own_pid;
	bool lost;
	WL_VEC(struct wl_tracedat_cpu) cpus;
	struct wl_tracedat_buffer buffer;
};

/* On the CPUs of @session. With @newest_only it forgets old samples, as a flight recorder does. */
int wl_user_stacks_start(struct wl_user_stacks *stacks, const struct wl_session *session,
			 bool newest_only, struct wl_error *error);
/* Fills in @buffer, whose format is wl_user_stack_format. What is missing is warned of. */
void wl_user_stacks_stop(struct wl_user_stacks *stacks, struct wl_notes *warnings);
void wl_user_stacks_free(struct wl_user_stacks *stacks);

#endif
