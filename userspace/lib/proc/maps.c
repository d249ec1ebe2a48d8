// SPDX-License-Identifier: LGPL-2.1-or-later
#include "proc/maps.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "proc/tasks.h"

struct process {
	struct wl_spaces *spaces;
	int pid;
};

/* A line is: 7f11c000-7f11f000 r-xp 00026000 fe:01 1311 /usr/lib/libc.so.6 */
static int add_line(struct wl_spaces *spaces, int pid, char *line)
{
	struct wl_mapping range = { 0 };
	struct wl_file_id id = { 0 };

	range.start = strtoull(line, &line, 16);
	range.end = *line == '-' ? strtoull(line + 1, &line, 16) : 0;
	if (!range.end || strnlen(line, 5) < 5 || line[3] != 'x')
		return 0;
	range.offset = strtoull(line + 5, &line, 16);
	id.device = strtoul(line, &line, 16) << 20;
	id.device |= strtoul(line + (*line == ':'), &line, 16);
	id.inode = strtoull(line, &line, 10);
	line += strspn(line, " ");
	line[strcspn(line, "\n")] = '\0';
	return wl_spaces_map(spaces, pid, &range, line[0] ? line : "//anon", &id);
}

/* Returns 1 once a thread has shown the mappings: the first may have ended before the others. */
static int add_from_thread(const struct wl_proc_task *thread, void *context)
{
	const struct process *process = context;
	char path[96], *line = NULL;
	bool found = false;
	size_t size = 0;
	int ret = 0;
	FILE *maps;

	snprintf(path, sizeof(path), "%s/maps", thread->directory);
	maps = fopen(path, "re");
	if (!maps)
		return 0;
	while (!ret && getline(&line, &size, maps) > 0) {
		ret = add_line(process->spaces, process->pid, line);
		found = true;
	}
	free(line);
	fclose(maps);
	return ret ?: found;
}

static int add_process(const struct wl_proc_task *task, void *spaces)
{
	struct process process = { spaces, task->tid };
	int ret = wl_proc_for_each_thread(task, add_from_thread, &process);

	return WL_MIN(ret, 0);
}

int wl_proc_read_mappings(struct wl_spaces *spaces)
{
	return wl_proc_for_each_process(add_process, spaces);
}

/* Any of these may be another file by now, which wl_object_open() sees. */
void wl_proc_find_file(int pid, const struct wl_mapping *mapping)
{
	struct wl_object *object = mapping->object;
	char path[PATH_MAX + 32];

	snprintf(path, sizeof(path), "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, mapping->start,
		 mapping->end);
	if (wl_object_open(object, path))
		return;
	snprintf(path, sizeof(path), "/proc/%d/root%s", pid, object->path);
	if (!wl_object_open(object, path))
		wl_object_open(object, object->path);
}
