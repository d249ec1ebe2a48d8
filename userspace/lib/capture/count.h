/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Counts calls of kernel functions exactly, with function:function_call, and records nothing. */
#ifndef WL_CAPTURE_COUNT_H
#define WL_CAPTURE_COUNT_H

#include <sys/types.h>

#include "base/arena.h"
#include "base/vec.h"
#include "capture/instance.h"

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

/* wl_count_close() follows either way. */
int wl_count_start(struct wl_count *count, const struct wl_count_options *options,
		   struct wl_error *error);
/* Fills in the rows. */
int wl_count_stop(struct wl_count *count, struct wl_error *error);
/* Leaves the kernel as it was. The rows and warnings stay until wl_count_free(). */
void wl_count_close(struct wl_count *count);
void wl_count_free(struct wl_count *count);

/* count_functions.c: the same two steps for @by_function. */
int wl_count_functions_start(struct wl_count *count, struct wl_error *error);
int wl_count_functions_stop(struct wl_count *count, struct wl_error *error);

#endif
