/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A count of calls: what was asked for, what came of it, and what it holds in the kernel. */
#ifndef WL_TRACEFS_COUNT_STATE_H
#define WL_TRACEFS_COUNT_STATE_H

#include <sys/types.h>

#include "base/arena.h"
#include "base/vec.h"
#include "tracefs/instance.h"

/* What it points to must outlive the count. */
struct wl_count_options {
	const char *const *functions; /* globs; none stands for every function */
	size_t function_count;
	pid_t pid;	  /* counted from its next exec, with its descendants; 0 for every task */
	bool by_function; /* a row for each function that was called, not for each glob */
};

struct wl_count_row {
	const char *functions; /* a glob, or a name */
	uint64_t calls;
};

struct wl_counter {
	int fd;
	size_t row;
};

struct wl_count {
	struct wl_count_options options;
	WL_VEC(struct wl_count_row) rows; /* in the order of the globs, or most called first */
	struct wl_notes warnings;

	WL_VEC(struct wl_counter) counters;
	struct wl_instance instance; /* it holds the histogram of @by_function */
	char *filter;
	struct wl_arena names;
};

#endif
