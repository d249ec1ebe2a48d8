/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Every task of the machine, with what the scheduler's events do not say of it: its process, its
 * cgroup and its id in a container. It also passes on which modules come and go.
 */
#ifndef WL_RECORD_CENSUS_H
#define WL_RECORD_CENSUS_H

#include "model/trace.h"
#include "proc/kallsyms.h"
#include "record/perf_watch.h"
#include "record/pidns.h"

/* Ids are those of the initial pid namespace. */
struct wl_census_task {
	int tid;
	int pid;    /* 0 if not known */
	int ns_tid; /* in the recorder's namespace if that is a container's, else in the task's */
	char comm[16];
	char *cgroup;	  /* or NULL */
	uint64_t gone_ns; /* 0 while it lives */
};

enum wl_census_event {
	WL_CENSUS_BIRTH,
	WL_CENSUS_RENAME,
	WL_CENSUS_MOVE,
	WL_CENSUS_EXIT,
	WL_CENSUS_MODULE_LOAD,
	WL_CENSUS_MODULE_FREE,
	WL_CENSUS_EVENTS
};

/* Zeroed memory can be closed. */
struct wl_census {
	/* Called for a task that is new, or has changed. May be NULL. Returns 0 or -ENOMEM. */
	int (*on_change)(const struct wl_census_task *task, void *context);
	void *context;
	struct wl_kallsyms *kallsyms; /* is told of modules; may be NULL */

	struct wl_map tasks;
	size_t gone;
	uint64_t births, moves; /* a move is into another cgroup */
	bool contained;		/* the recorder is not in the initial pid namespace */
	struct wl_pidns pidns;

	struct wl_perf_watch watch;
	bool missed; /* some events */
	struct {
		unsigned int id;
		size_t offsets[3];
	} layouts[WL_CENSUS_EVENTS];
};

/* These return 0 or -errno. Without perf events, it learns only what each count finds. */
int wl_census_open(struct wl_census *census, struct wl_error *error);
/* Takes in what has happened since the last time. It never waits. */
int wl_census_update(struct wl_census *census, struct wl_error *error);
/* Reads all of /proc. */
int wl_census_count(struct wl_census *census, struct wl_error *error);
void wl_census_close(struct wl_census *census);

static inline struct wl_census_task *wl_census_find(const struct wl_census *census, int tid)
{
	return wl_map_get(&census->tasks, tid);
}

/* Drops the tasks that were gone before @ts_ns. Returns 0 or -ENOMEM. */
int wl_census_forget(struct wl_census *census, uint64_t ts_ns);

/* Puts one task, or all of them, in the tables of @trace. These return 0 or -ENOMEM. */
int wl_census_task_tell(const struct wl_census_task *task, struct wl_trace *trace);
int wl_census_tell(const struct wl_census *census, struct wl_trace *trace);

#endif
