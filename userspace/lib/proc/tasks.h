/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The tasks of the recorder's pid namespace, from a /proc that may belong to an outer one. */
#ifndef WL_PROC_TASKS_H
#define WL_PROC_TASKS_H

#include "base/util.h"

struct wl_proc_task {
	char directory[64]; /* "/proc/12/task/13" */
	int tid, pid;	    /* in the recorder's namespace */
	int inner_tid;	    /* in the task's own, if that lies further in; else 0 */
	int listed_as;	    /* in that of /proc */
	int listed_parent;  /* likewise: the parent of its process */
};

/* Returns 0 to go on. Anything else ends the walk, which returns it. */
typedef int (*wl_proc_task_fn)(const struct wl_proc_task *task, void *context);

int wl_proc_for_each_process(wl_proc_task_fn visit, void *context);
int wl_proc_for_each_thread(const struct wl_proc_task *process, wl_proc_task_fn visit,
			    void *context);
int wl_proc_for_all_threads(wl_proc_task_fn visit, void *context);
/* False if the task is gone. Only where /proc is that of the recorder's own namespace. */
bool wl_proc_find_task(int tid, struct wl_proc_task *task);

/* These return false if the task is gone, or has no cgroup of version 2. */
bool wl_proc_read_comm(const struct wl_proc_task *task, char *comm, size_t size);
bool wl_proc_read_cgroup(const struct wl_proc_task *task, char *path, size_t size);

#endif
