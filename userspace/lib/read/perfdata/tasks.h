/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The tasks of a perf.data. perf's own records number them in the recorder's pid namespace, and
 * trace records in the initial one. A sample of a trace event has both numbers.
 */
#ifndef WL_READ_PERFDATA_TASKS_H
#define WL_READ_PERFDATA_TASKS_H

#include "model/trace.h"
#include "read/perfdata/sample.h"

/* Zeroed memory has no tasks. */
struct wl_perf_tasks {
	struct wl_map by_ns_tid;
	struct wl_map cgroups; /* paths, by id */
	struct wl_arena arena;
	bool in_namespace; /* some task's two numbers differ */
};

/* These return 0, -E2BIG past WL_MAX_TASKS, or -ENOMEM. */

/* A sample gave one task two numbers that differ. */
int wl_perf_tasks_link(struct wl_perf_tasks *tasks, int ns_tid, int tid);
/* Takes names from PERF_RECORD_COMM and PERF_RECORD_FORK, and keeps them in @strings. */
int wl_perf_tasks_record(struct wl_perf_tasks *tasks, const struct wl_perf_record *record,
			 struct wl_pool *strings);
/* `perf record --all-cgroups` gives an id in each sample, and its path in a PERF_RECORD_CGROUP. */
int wl_perf_tasks_set_cgroup(struct wl_perf_tasks *tasks, int ns_tid, uint64_t id);
int wl_perf_tasks_name_cgroup(struct wl_perf_tasks *tasks, struct wl_cursor body,
			      struct wl_pool *strings);
/* Gives @trace every task's present name, both its numbers, its process and its cgroup. */
int wl_perf_tasks_export(const struct wl_perf_tasks *tasks, struct wl_trace *trace);

/* Forgets the names, which a pass learns again in the order of time. */
void wl_perf_tasks_rewind(struct wl_perf_tasks *tasks);
/* NULL if not known. */
const char *wl_perf_tasks_comm(const struct wl_perf_tasks *tasks, int ns_tid);
/* The number in the initial namespace, or WL_NO_TID. */
int wl_perf_tasks_tid(const struct wl_perf_tasks *tasks, int ns_tid);
void wl_perf_tasks_free(struct wl_perf_tasks *tasks);

#endif
