/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The window that a task reports in a marker, as cyclictest and jitterdebugger do. */
#ifndef WL_EXPLAIN_REPORTED_H
#define WL_EXPLAIN_REPORTED_H

#include "state/windows.h"

/*
 * The last window of @task, with the length that it gives as @figure in a marker at @marker_ns.
 * Returns false if the trace shows no such window, or contradicts the figure in either unit.
 */
bool wl_reported_window(const struct wl_trace *trace, const struct wl_task *task, uint64_t figure,
			uint64_t marker_ns, struct wl_bounds *bounds);

#endif
