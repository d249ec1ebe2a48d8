// SPDX-License-Identifier: LGPL-2.1-or-later
#include "capture/proc_tasks.h"

#include <ctype.h>
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"

#define MAX_LEVELS 33 /* the kernel's MAX_PID_NS_LEVEL, and the initial one */

/* 0 on a kernel without pid namespaces. */
static uint64_t namespace_of(const char *directory)
{
	struct stat status;
	char path[128];

	snprintf(path, sizeof(path), "%s/ns/pid", directory);
	return stat(path, &status) ? 0 : status.st_ino;
}

/* A task's ids from /proc's namespace inwards. Returns how many: none if the task is gone. */
static int read_ids(const char *directory, int ids[MAX_LEVELS])
{
	char line[512];
	int count = 0;
	FILE *status;

	snprintf(line, sizeof(line), "%s/status", directory);
	status = fopen(line, "re");
	if (!status)
		return 0;
	while (fgets(line, sizeof(line), status)) {
		char *next = strchr(line, ':');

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
	int count = read_ids(task->directory, ids);

	if (count <= level ||
	    (level && namespace_of(task->directory) != namespace_of("/proc/self")))
		return false;
	task->tid = ids[level];
	task->inner_tid = count - 1 > level ? ids[count - 1] : 0;
	return true;
}

static int for_each_task(const char *parent, wl_proc_task_fn visit, void *context)
{
	int ids[MAX_LEVELS];
	int level = read_ids("/proc/self", ids) - 1, ret = 0;
	DIR *directory = level < 0 ? NULL : opendir(parent);
	const struct dirent *entry;
	struct wl_proc_task task;

	if (!directory)
		return 0;
	while (!ret && (entry = readdir(directory))) {
		snprintf(task.directory, sizeof(task.directory), "%.40s/%.10s", parent,
			 entry->d_name);
		if (isdigit((unsigned char)entry->d_name[0]) && identify(&task, level))
			ret = visit(&task, context);
	}
	closedir(directory);
	return ret;
}

int wl_proc_for_each_process(wl_proc_task_fn visit, void *context)
{
	return for_each_task("/proc", visit, context);
}

int wl_proc_for_each_thread(const struct wl_proc_task *process, wl_proc_task_fn visit,
			    void *context)
{
	char parent[128];

	snprintf(parent, sizeof(parent), "%s/task", process->directory);
	return for_each_task(parent, visit, context);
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
