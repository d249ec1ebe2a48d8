// SPDX-License-Identifier: LGPL-2.1-or-later
/* /proc gives the tasks at the start, and perf samples of a few rare tracepoints the changes. */
#include "record/census.h"

#include <errno.h>
#include <limits.h>
#include <linux/sched.h>
#include <string.h>

#include "base/cursor.h"
#include "base/text.h"
#include "proc/system.h"
#include "proc/tasks.h"
#include "tracefs/files.h"

#define RING_BYTES ((size_t)256 << 10)

struct sample {
	const struct wl_watched_sample *head;
	const size_t *offsets; /* of the fields that its row names */
};

static const void *field(const struct sample *sample, int index)
{
	return wl_watched_fields(sample->head) + sample->offsets[index];
}

static int int_field(const struct sample *sample, int index)
{
	return (int)wl_load(field(sample, index), sizeof(int), false);
}

/* A __data_loc: its low half is where the string starts. */
static const char *string_field(const struct sample *sample, int index)
{
	return wl_watched_fields(sample->head) + (int_field(sample, index) & 0xffff);
}

static struct wl_census_task *get_task(struct wl_census *census, int tid)
{
	struct wl_census_task *task = wl_census_find(census, tid);

	if (task)
		return task;
	task = calloc(1, sizeof(*task));
	if (!task || wl_map_put(&census->tasks, tid, task)) {
		free(task);
		return NULL;
	}
	task->tid = tid;
	return task;
}

static void set_gone(struct wl_census *census, struct wl_census_task *task, uint64_t gone_ns)
{
	census->gone += !!gone_ns - !!task->gone_ns;
	task->gone_ns = gone_ns;
}

/* Ends a change. @cgroup may be NULL, or the task's own. */
static int settle(struct wl_census *census, struct wl_census_task *task, const char *cgroup)
{
	char *copy = cgroup ? strdup(cgroup) : NULL;

	if (cgroup && !copy)
		return -ENOMEM;
	census->moves += copy && task->cgroup && strcmp(copy, task->cgroup) != 0;
	free(task->cgroup);
	task->cgroup = copy;
	return census->on_change ? census->on_change(task, census->context) : 0;
}

/* A child has its parent's cgroup, unless it was born into another, which no event names. */
static int on_birth(struct wl_census *census, const struct sample *sample)
{
	const struct wl_census_task *parent = wl_census_find(census, sample->head->common_pid);
	struct wl_census_task *task = get_task(census, int_field(sample, 0));
	uint64_t flags = wl_load(field(sample, 2), sizeof(long), false);
	const char *cgroup = parent && !(flags & CLONE_INTO_CGROUP) ? parent->cgroup : NULL;
	bool is_thread = flags & CLONE_THREAD;
	struct wl_proc_task listed;
	char path[PATH_MAX];

	if (!task)
		return -ENOMEM;
	census->births++;
	set_gone(census, task, 0);
	task->pid = !is_thread ? task->tid : parent ? parent->pid : 0;
	task->ns_tid = 0;
	wl_copy_text(task->comm, sizeof(task->comm), field(sample, 1), SIZE_MAX);
	if (census->contained || (is_thread && cgroup && !parent->ns_tid) ||
	    !wl_proc_find_task(task->tid, &listed))
		return settle(census, task, cgroup);
	task->ns_tid = listed.inner_tid;
	census->moves += !!(flags & CLONE_INTO_CGROUP);
	if (!cgroup && wl_proc_read_cgroup(&listed, path, sizeof(path)))
		cgroup = path;
	return settle(census, task, cgroup);
}

static int on_rename(struct wl_census *census, const struct sample *sample)
{
	/* Some kernels do not say whose name it is. Nearly always it is the task's own. */
	int tid = sample->offsets[0] ? int_field(sample, 0) : sample->head->common_pid;
	struct wl_census_task *task = get_task(census, tid);

	if (!task)
		return -ENOMEM;
	/* After an exec by another thread, that one has the id of the leader, who has exited. */
	if (tid == sample->head->common_pid)
		set_gone(census, task, 0);
	wl_copy_text(task->comm, sizeof(task->comm), field(sample, 1), SIZE_MAX);
	return settle(census, task, task->cgroup);
}

/* The event names only the leader when a whole process moves. */
static int on_move(struct wl_census *census, const struct sample *sample)
{
	int tid = int_field(sample, 0), ret = 0;
	bool is_version_2 = !int_field(sample, 1);

	wl_map_for_each(slot, &census->tasks) {
		struct wl_census_task *task = slot->value;

		if (!ret && is_version_2 && !task->gone_ns &&
		    (task->tid == tid || task->pid == tid))
			ret = settle(census, task, string_field(sample, 2));
	}
	return ret;
}

static int on_exit_of_task(struct wl_census *census, const struct sample *sample)
{
	struct wl_census_task *task = wl_census_find(census, sample->head->common_pid);

	if (task)
		set_gone(census, task, sample->head->ts_ns);
	return 0;
}

static int on_module(struct wl_census *census, const struct sample *sample)
{
	bool loaded = sample->head->common_type == census->layouts[WL_CENSUS_MODULE_LOAD].id;

	return census->kallsyms ? wl_kallsyms_note(census->kallsyms, string_field(sample, 0),
						   loaded, sample->head->ts_ns) :
				  0;
}

static const struct {
	const char *event;
	int (*take)(struct wl_census *census, const struct sample *sample);
	const char *fields[3];
} rows[WL_CENSUS_EVENTS] = {
	[WL_CENSUS_BIRTH] = { "task/task_newtask", on_birth, { "pid", "comm", "clone_flags" } },
	[WL_CENSUS_RENAME] = { "task/task_rename", on_rename, { "pid", "newcomm" } },
	[WL_CENSUS_MOVE] = { "cgroup/cgroup_attach_task",
			     on_move,
			     { "pid", "dst_root", "dst_path" } },
	[WL_CENSUS_EXIT] = { "sched/sched_process_exit", on_exit_of_task, { NULL } },
	[WL_CENSUS_MODULE_LOAD] = { "module/module_load", on_module, { "name" } },
	[WL_CENSUS_MODULE_FREE] = { "module/module_free", on_module, { "name" } },
};

/* In a container, a sample holds both ids of the task that was running. */
static int pair_ids(struct wl_census *census, const struct wl_watched_sample *head)
{
	struct wl_census_task *task;

	if (!census->contained || head->tid <= 0)
		return 0;
	task = get_task(census, head->common_pid);
	if (!task)
		return -ENOMEM;
	if (task->ns_tid == head->tid)
		return 0;
	task->ns_tid = head->tid;
	return settle(census, task, task->cgroup);
}

static int take(const struct wl_watched_record *record, void *context)
{
	const struct wl_watched_sample *head = (const void *)record->header;
	struct wl_census *census = context;

	census->missed |= record->header->type == PERF_RECORD_LOST;
	if (record->header->type != PERF_RECORD_SAMPLE)
		return 0;
	for (size_t i = 0; i < WL_CENSUS_EVENTS; i++)
		if (head->common_type == census->layouts[i].id)
			return pair_ids(census, head) ?:
							rows[i].take(census,
								     &(struct sample){ head,
										       census->layouts[i].offsets });
	return 0;
}

static int watch_changes(struct wl_census *census)
{
	int ret = 0;

	census->watch = (struct wl_perf_watch){ .take = take, .context = census, .polled = true };
	for (size_t i = 0; !ret && i < WL_CENSUS_EVENTS; i++) {
		census->layouts[i].id = wl_event_id(NULL, rows[i].event);
		for (size_t j = 0; j < ARRAY_SIZE(rows[i].fields) && rows[i].fields[j]; j++)
			census->layouts[i].offsets[j] =
				wl_event_field_offset(rows[i].event, rows[i].fields[j]);
		if (census->layouts[i].id)
			ret = wl_perf_watch_tracepoint(&census->watch, rows[i].event, NULL,
						       (struct perf_event_attr){ 0 }, RING_BYTES);
	}
	return ret;
}

struct count {
	struct wl_census *census;
	const char *cgroup; /* of the process at hand, or NULL */
	bool threaded;	    /* its threads may be in other cgroups */
};

static int root_id(const struct wl_census *census, int tid)
{
	return census->contained ? wl_pidns_known_tid(&census->pidns, tid) : tid;
}

static int count_thread(const struct wl_proc_task *thread, void *context)
{
	const struct count *count = context;
	struct wl_census *census = count->census;
	int tid = root_id(census, thread->tid);
	char comm[WL_COMM_SIZE], path[PATH_MAX];
	struct wl_census_task *task;

	if (!tid || !wl_proc_read_comm(thread, comm, sizeof(comm)))
		return 0;
	task = get_task(census, tid);
	if (!task)
		return -ENOMEM;
	set_gone(census, task, 0);
	task->pid = root_id(census, thread->pid);
	task->ns_tid = census->contained ? thread->tid : thread->inner_tid;
	wl_copy_text(task->comm, sizeof(task->comm), comm, SIZE_MAX);
	if (count->threaded && wl_proc_read_cgroup(thread, path, sizeof(path)))
		return settle(census, task, path);
	return settle(census, task, count->cgroup);
}

/* Only in a threaded part of the tree can the threads of a process be apart. */
static bool may_be_threaded(const char *cgroup)
{
	char path[PATH_MAX + 64];

	snprintf(path, sizeof(path), "/sys/fs/cgroup%s/cgroup.type", cgroup);
	return strcmp(cgroup, "/") != 0 && !wl_reads_as(path, "domain");
}

static int count_process(const struct wl_proc_task *process, void *census)
{
	struct count count = { .census = census };
	char path[PATH_MAX];

	if (wl_proc_read_cgroup(process, path, sizeof(path))) {
		count.cgroup = path;
		count.threaded = may_be_threaded(path);
	}
	return wl_proc_for_each_thread(process, count_thread, &count);
}

int wl_census_count(struct wl_census *census, struct wl_error *error)
{
	uint64_t now_ns = wl_trace_now_ns();
	int ret = census->contained ? wl_pidns_survey(&census->pidns, error) : 0;

	if (ret)
		return ret;
	wl_map_for_each(slot, &census->tasks) {
		struct wl_census_task *task = slot->value;

		if (!task->gone_ns)
			set_gone(census, task, now_ns);
	}
	census->missed = false;
	return wl_proc_for_each_process(count_process, census) ? wl_fail_memory(error) : 0;
}

int wl_census_open(struct wl_census *census, struct wl_error *error)
{
	/* Changes are watched before /proc is read, so that none falls between the two. */
	int ret = watch_changes(census);

	census->contained = !wl_in_initial_pid_namespace();
	if (ret && census->contained)
		return wl_pidns_fail(error, -ret);
	if (ret)
		wl_perf_watch_close(&census->watch);
	return wl_census_count(census, error);
}

int wl_census_update(struct wl_census *census, struct wl_error *error)
{
	if (wl_perf_watch_drain(&census->watch))
		return wl_fail_memory(error);
	return census->missed ? wl_census_count(census, error) : 0;
}

static void free_task(struct wl_census_task *task)
{
	free(task->cgroup);
	free(task);
}

int wl_census_forget(struct wl_census *census, uint64_t ts_ns)
{
	WL_VEC(int) tids = { 0 };
	int ret = 0;

	wl_map_for_each(slot, &census->tasks) {
		const struct wl_census_task *task = slot->value;

		if (ret || !task->gone_ns || task->gone_ns >= ts_ns)
			continue;
		if (wl_vec_add(&tids))
			tids.items[tids.count - 1] = task->tid;
		else
			ret = -ENOMEM;
	}
	wl_vec_for_each(tid, &tids)
		free_task(wl_map_remove(&census->tasks, *tid));
	census->gone -= tids.count;
	wl_vec_free(&tids);
	return ret;
}

void wl_census_close(struct wl_census *census)
{
	wl_perf_watch_close(&census->watch);
	wl_pidns_free(&census->pidns);
	wl_map_for_each(slot, &census->tasks)
		free_task(slot->value);
	wl_map_free(&census->tasks);
}

int wl_census_task_tell(const struct wl_census_task *task, struct wl_trace *trace)
{
	wl_trace_forget_task(trace, task->tid);
	if (task->comm[0] && wl_trace_set_comm(trace, task->tid, task->comm, sizeof(task->comm)))
		return -ENOMEM;
	if (task->cgroup && wl_trace_set_cgroup(trace, task->tid, task->cgroup))
		return -ENOMEM;
	return wl_trace_set_process(trace, task->tid, task->pid) ?:
		       wl_trace_set_ns_tid(trace, task->tid, task->ns_tid);
}

int wl_census_tell(const struct wl_census *census, struct wl_trace *trace)
{
	wl_map_for_each(slot, &census->tasks)
		if (wl_census_task_tell(slot->value, trace))
			return -ENOMEM;
	return 0;
}
