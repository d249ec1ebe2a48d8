/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lays user stacks out as the events of a ring buffer, so that any reader of trace.dat shows them.
 */
#ifndef WL_WRITE_USER_STACK_PAGES_H
#define WL_WRITE_USER_STACK_PAGES_H

#include "unwind/unwinder.h"
#include "write/tracedat.h"

#define WL_USER_STACK_BUFFER "user_stacks"

extern const struct wl_tracedat_format wl_user_stack_format;

struct wl_user_sample {
	uint64_t ts_ns;
	const struct wl_user_path *path;
	int tid;
};

/* One CPU's, for a 64-bit little-endian kernel. */
struct wl_user_stack_pages {
	struct wl_unwinder *unwinder;
	size_t page_size;
	WL_VEC(struct wl_user_sample) samples; /* in time order */
	size_t written;
};

/* For wl_tracedat_cpu.read, with a struct wl_user_stack_pages as @context. */
ssize_t wl_user_stack_pages_read(void *context, void *pages, size_t size, struct wl_error *error);

#endif
