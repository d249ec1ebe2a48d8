/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where tasks slept, for how long, and who woke them. */
#ifndef WL_SUMMARY_SLEEP_H
#define WL_SUMMARY_SLEEP_H

#include "state/select.h"
#include "summary/sleep_result.h"

/*
 * One pass over @trace, which must outlive @sleeps. Fails with -ENODATA if the trace has no event
 * that shows a sleep. wl_sleeps_free() follows either way.
 */
int wl_sleeps_find(struct wl_trace *trace, struct wl_selection *selection, struct wl_sleeps *sleeps,
		   struct wl_error *error);
void wl_sleeps_free(struct wl_sleeps *sleeps);

/* "task", "timer", "hardirq", "softirq" or "unknown" */
const char *wl_waker_kind_name(enum wl_waker_kind kind);

#endif
