/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A pass that gathers the waits within some windows: their tasks', and those that they slept for.
 */
#ifndef WL_EXPLAIN_WAITS_H
#define WL_EXPLAIN_WAITS_H

#include "explain/window.h"

struct wl_task_wait {
	int tid;
	struct wl_wait wait;
};

struct wl_waits {
	WL_VEC(struct wl_task_wait) list; /* by task, then time */
};

/* @tracker is rewound, and is so again afterwards. */
int wl_gather_waits(struct wl_tracker *tracker, struct wl_window *const *windows, size_t count,
		    struct wl_waits *waits, struct wl_error *error);

/* The first wait of @tid that ends after @ts_ns, or NULL. */
const struct wl_wait *wl_first_wait(const struct wl_waits *waits, int tid, uint64_t ts_ns);

#endif
