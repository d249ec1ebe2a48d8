// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/perfdata/tasks.h"

#include <errno.h>

#include "model/limits.h"

struct task {
	int tid;    /* in the initial namespace; 0 until a sample shows it */
	int ns_pid; /* its process; 0 if not known */
	const char *comm;
	uint64_t cgroup;
};

static int get_task(struct wl_perf_tasks *tasks, int ns_tid, struct task **task)
{
	*task = wl_map_get(&tasks->by_ns_tid, ns_tid);
	if (*task)
		return 0;
	if (tasks->by_ns_tid.count == WL_MAX_TASKS)
		return -E2BIG;
	*task = wl_arena_zalloc(&tasks->arena, sizeof(**task));
	return *task ? wl_map_put(&tasks->by_ns_tid, ns_tid, *task) : -ENOMEM;
}

int wl_perf_tasks_link(struct wl_perf_tasks *tasks, int ns_tid, int tid)
{
	struct task *task;
	int ret;

	/* perf sees a task that has been reaped as -1, and one outside its namespace as 0. */
	if (ns_tid < 0 || tid <= 0)
		return 0;
	tasks->in_namespace = true;
	if (!ns_tid)
		return 0;
	ret = get_task(tasks, ns_tid, &task);
	if (!ret)
		task->tid = tid;
	return ret;
}

static int set_comm(struct wl_perf_tasks *tasks, int ns_tid, int ns_pid, const char *comm)
{
	struct task *task;
	int ret;

	if (ns_tid <= 0)
		return 0;
	ret = get_task(tasks, ns_tid, &task);
	if (ret)
		return ret;
	task->ns_pid = ns_pid;
	task->comm = comm;
	return 0;
}

static int on_comm(struct wl_perf_tasks *tasks, struct wl_cursor body, struct wl_pool *strings)
{
	const char *comm;
	int ns_pid, ns_tid;

	ns_pid = (int)wl_cursor_u32(&body);
	ns_tid = (int)wl_cursor_u32(&body);
	comm = wl_cursor_string(&body);
	if (body.overrun)
		return 0;
	comm = wl_intern(strings, comm, strnlen(comm, WL_COMM_SIZE - 1));
	return comm ? set_comm(tasks, ns_tid, ns_pid, comm) : -ENOMEM;
}

static int on_fork(struct wl_perf_tasks *tasks, struct wl_cursor body)
{
	int ns_pid = (int)wl_cursor_u32(&body), child, parent;

	wl_cursor_u32(&body); /* the parent's process */
	child = (int)wl_cursor_u32(&body);
	parent = (int)wl_cursor_u32(&body);
	return set_comm(tasks, child, ns_pid, wl_perf_tasks_comm(tasks, parent));
}

int wl_perf_tasks_record(struct wl_perf_tasks *tasks, const struct wl_perf_record *record,
			 struct wl_pool *strings)
{
	if (record->type == PERF_RECORD_COMM)
		return on_comm(tasks, record->body, strings);
	return record->type == PERF_RECORD_FORK ? on_fork(tasks, record->body) : 0;
}

int wl_perf_tasks_set_cgroup(struct wl_perf_tasks *tasks, int ns_tid, uint64_t id)
{
	struct task *task;
	int ret;

	if (!id || ns_tid <= 0)
		return 0;
	ret = get_task(tasks, ns_tid, &task);
	if (!ret)
		task->cgroup = id;
	return ret;
}

int wl_perf_tasks_name_cgroup(struct wl_perf_tasks *tasks, struct wl_cursor body,
			      struct wl_pool *strings)
{
	uint64_t id = wl_cursor_u64(&body);
	const char *path = wl_cursor_string(&body);

	if (body.overrun || tasks->cgroups.count == WL_MAX_TASKS)
		return 0;
	path = wl_intern_string(strings, path);
	return path ? wl_map_put(&tasks->cgroups, id, (void *)path) : -ENOMEM;
}

int wl_perf_tasks_export(const struct wl_perf_tasks *tasks, struct wl_trace *trace)
{
	wl_map_for_each(slot, &tasks->by_ns_tid) {
		const struct task *task = slot->value;
		int ns_tid = (int)slot->key, tid = wl_perf_tasks_tid(tasks, ns_tid);
		int pid = task->ns_pid > 0 ? wl_perf_tasks_tid(tasks, task->ns_pid) : WL_NO_TID;
		const char *cgroup = wl_map_get(&tasks->cgroups, task->cgroup);

		if (tid == WL_NO_TID)
			continue;
		if (task->comm && wl_trace_set_comm(trace, tid, task->comm, strlen(task->comm)))
			return -ENOMEM;
		if (pid > 0 && wl_trace_set_process(trace, tid, pid))
			return -ENOMEM;
		if (cgroup && wl_trace_set_cgroup(trace, tid, cgroup))
			return -ENOMEM;
		if (tid != ns_tid && wl_trace_set_ns_tid(trace, tid, ns_tid))
			return -ENOMEM;
	}
	return tasks->in_namespace ? wl_trace_add_fact(trace, WL_FACT_PID_NAMESPACE, "1") : 0;
}

void wl_perf_tasks_rewind(struct wl_perf_tasks *tasks)
{
	wl_map_for_each(slot, &tasks->by_ns_tid)
		((struct task *)slot->value)->comm = NULL;
}

const char *wl_perf_tasks_comm(const struct wl_perf_tasks *tasks, int ns_tid)
{
	const struct task *task = wl_map_get(&tasks->by_ns_tid, ns_tid);

	return task ? task->comm : NULL;
}

int wl_perf_tasks_tid(const struct wl_perf_tasks *tasks, int ns_tid)
{
	const struct task *task;

	if (!tasks->in_namespace)
		return WL_MAX(ns_tid, WL_NO_TID);
	task = wl_map_get(&tasks->by_ns_tid, ns_tid);
	return task && task->tid ? task->tid : WL_NO_TID;
}

void wl_perf_tasks_free(struct wl_perf_tasks *tasks)
{
	wl_map_free(&tasks->by_ns_tid);
	wl_map_free(&tasks->cgroups);
	wl_arena_free(&tasks->arena);
}
