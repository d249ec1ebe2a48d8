/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Turns perf's samples of user registers and stack into frames. Unwinding is cheap, and is done
 * as samples come. Naming reads debugging information, and can wait until a recording has ended.
 */
#ifndef WL_UNWIND_UNWINDER_H
#define WL_UNWIND_UNWINDER_H

#include "model/event.h"
#include "unwind/spaces.h"
#include "unwind/step.h"

/* The places in files that a stack passes through. Equal paths are one pointer. */
struct wl_user_path;

/* A sample's PERF_SAMPLE_REGS_USER and PERF_SAMPLE_STACK_USER. */
struct wl_user_dump {
	uint64_t abi;
	uint64_t mask;	       /* the event's sample_regs_user */
	const void *registers; /* those of @mask, in order */
	const void *stack;
	uint64_t stack_size; /* only what the kernel filled */
};

/* Zeroed memory is an unwinder that knows no process and, until @arch is set, no dump. */
struct wl_unwinder {
	const struct wl_arch *arch;
	struct wl_spaces spaces;
	const char *missing_file; /* the first that a stack needed and that was not to be had */
	struct wl_pool pool;
	struct wl_map named_paths;
};

/* The functions that return int give 0 or -ENOMEM. A @path is NULL if there is no user stack. */

int wl_unwind_dump(struct wl_unwinder *unwinder, int pid, const struct wl_user_dump *dump,
		   const struct wl_user_path **path);
/* For the user part of a call chain, which the kernel found by frame pointers. */
int wl_unwind_chain(struct wl_unwinder *unwinder, int pid, const void *ips, size_t count,
		    const struct wl_user_path **path);

/* The frames last as long as the unwinder. */
int wl_unwinder_name(struct wl_unwinder *unwinder, const struct wl_user_path *path,
		     struct wl_user_stack *stack);

void wl_unwinder_free(struct wl_unwinder *unwinder);

#endif
