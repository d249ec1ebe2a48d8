/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The series' watcher of late tasks, which opens an instance's gate for --detail late. */
#ifndef WL_TRACEFS_WATCHER_H
#define WL_TRACEFS_WATCHER_H

#include "tracefs/files.h"
#include "tracefs/options.h"

#define WL_SHORTEST_GRACE_NS (20 * NS_PER_US)
#define WL_LONGEST_GRACE_NS (10 * NS_PER_S)
#define WL_WATCHER_REMEDY \
	"build a kernel with whylate's patches and CONFIG_TRACE_LATE (docs/kernel-series.md)"

bool wl_has_watcher(void);

/* The grace that goes with @options. */
uint64_t wl_grace_ns(const struct wl_trace_options *options);
/* As WL_FACT_GATE, or NULL for another detail. */
const char *wl_gate_name(const struct wl_trace_options *options);
/* Whether not even the scheduler's events are recorded between the windows. */
bool wl_gates_events(const struct wl_trace_options *options);

/* These return 0 or -errno. Before any event is enabled; it does nothing for another detail. */
int wl_watcher_prepare(const struct wl_instance *instance, const struct wl_trace_options *options,
		       struct wl_error *error);
/* The kernel follows their forks. A thread that has gone is no error. */
int wl_watcher_add_tid(const struct wl_instance *instance, int tid, struct wl_error *error);
int wl_watcher_add_name(const struct wl_instance *instance, const char *glob,
			struct wl_error *error);

/* Text to free(), or NULL: "missed=N", then a line for each task as state/counted.h reads it. */
char *wl_watcher_stats(const struct wl_instance *instance);

#endif
