// SPDX-License-Identifier: LGPL-2.1-or-later
#include "proc/tasks.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "proc/system.h"

#define MAX_LEVELS 33 /* the kernel's MAX_PID_NS_LEVEL, and the initial one */

/* 0 on a kernel without pid namespaces. */
static uint64_t namespace_of(const char *directory)
{
	struct stat status;
	char path[128];

	snprintf(path, sizeof(path), "%s/ns/pid", directory);
	return stat(path, &status) ? 0 : status.st_ino;
}

static FILE *open_file(const char *directory, const char *name)
{
	char path[96];

	snprintf(path, sizeof(path), "%s/%s", directory, name);
	return fopen(path, "re");
}

/* A task's ids from /proc's namespace inwards. Returns how many: none if the task is gone. */
static int read_ids(const char *directory, int ids[MAX_LEVELS], int *parent)
{
	FILE *status = open_file(directory, "status");
	char line[512];
	int count = 0;

	if (!status)
		return 0;
	while (fgets(line, sizeof(line), status)) {
		char *next = strchr(line, ':');

		if (wl_starts_with(line, "PPid:"))
			*parent = (int)strtol(next + 1, NULL, 10);
		/* NSpid comes later, where the kernel has namespaces. */
		if (!wl_starts_with(line, "Pid:") && !wl_starts_with(line, "NSpid:"))
			continue;
		for (count = 0, next++; count < MAX_LEVELS && *next == '\t';)
			ids[count++] = (int)strtol(next, &next, 10);
	}
	fclose(status);
	return count;
}

/* @level is how far the recorder's namespace lies inside that of /proc. */
static bool identify(struct wl_proc_task *task, int level)
{
	int ids[MAX_LEVELS];
	int count = read_ids(task->directory, ids, &task->listed_parent);

	if (count <= level ||
	    (level && namespace_of(task->directory) != namespace_of("/proc/self")))
		return false;
	task->listed_as = ids[0];
	task->tid = ids[level];
	task->inner_tid = count - 1 > level ? ids[count - 1] : 0;
	return true;
}

/* @process is NULL for the processes themselves. */
static int for_each_task(const char *parent, const struct wl_proc_task *process,
			 wl_proc_task_fn visit, void *context)
{
	/* All threads share a namespace, and `status` is slow to read. */
	bool one_id = process && !process->inner_tid && wl_in_initial_pid_namespace();
	struct wl_proc_task task = process ? *process : (struct wl_proc_task){ 0 };
	int ids[MAX_LEVELS], ignored;
	int level = one_id ? 0 : read_ids("/proc/self", ids, &ignored) - 1, ret = 0;
	DIR *directory = level < 0 ? NULL : opendir(parent);
	const struct dirent *entry;

	if (!directory)
		return 0;
	while (!ret && (entry = readdir(directory))) {
		snprintf(task.directory, sizeof(task.directory), "%.40s/%.10s", parent,
			 entry->d_name);
		task.tid = task.listed_as = (int)strtol(entry->d_name, NULL, 10);
		if (!task.tid || !(one_id || identify(&task, level)))
			continue;
		task.pid = process ? process->tid : task.tid;
		ret = visit(&task, context);
	}
	closedir(directory);
	return ret;
}

int wl_proc_for_each_process(wl_proc_task_fn visit, void *context)
{
	return for_each_task("/proc", NULL, visit, context);
}

int wl_proc_for_each_thread(const struct wl_proc_task *process, wl_proc_task_fn visit,
			    void *context)
{
	char parent[128];

	snprintf(parent, sizeof(parent), "%s/task", process->directory);
	return for_each_task(parent, process, visit, context);
}

struct walk {
	wl_proc_task_fn visit;
	void *context;
};

static int walk_process(const struct wl_proc_task *process, void *context)
{
	const struct walk *walk = context;

	return wl_proc_for_each_thread(process, walk->visit, walk->context);
}

int wl_proc_for_all_threads(wl_proc_task_fn visit, void *context)
{
	return wl_proc_for_each_process(walk_process, &(struct walk){ visit, context });
}

bool wl_proc_find_task(int tid, struct wl_proc_task *task)
{
	snprintf(task->directory, sizeof(task->directory), "/proc/%d", tid);
	return identify(task, 0);
}

bool wl_proc_read_comm(const struct wl_proc_task *task, char *comm, size_t size)
{
	char path[96];

	snprintf(path, sizeof(path), "%s/comm", task->directory);
	return wl_read_line(path, comm, size);
}

bool wl_proc_read_cgroup(const struct wl_proc_task *task, char *path, size_t size)
{
	FILE *file = open_file(task->directory, "cgroup");
	char line[PATH_MAX];
	bool found = false;

	if (!file)
		return false;
	while (!found && fgets(line, sizeof(line), file))
		found = wl_starts_with(line, "0::");
	if (found)
		wl_copy_text(path, size, line + strlen("0::"), strcspn(line + strlen("0::"), "\n"));
	fclose(file);
	return found;
}
