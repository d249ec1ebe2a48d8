// SPDX-License-Identifier: LGPL-2.1-or-later
#include "unwind/spaces.h"

#include <errno.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The kernel's default for vm.max_map_count, code and data together, is 65530. */
#define MAX_MAPPINGS 8192

struct process {
	WL_VEC(struct wl_mapping) mappings; /* oldest first: a later one hides an earlier */
	/* Empty unless the process was seen to start: only then can its end be told. */
	struct wl_map threads;
};

struct mmap_record {
	int32_t pid, tid;
	uint64_t start, length, offset;
};

struct mmap2_record {
	struct mmap_record mmap;
	union {
		struct {
			uint32_t major, minor;
			uint64_t inode, generation;
		};
		struct {
			uint8_t build_id_size, reserved[3];
			uint8_t build_id[WL_BUILD_ID_SIZE];
		};
	};
	uint32_t protection, flags;
};

static void free_process(struct process *process)
{
	if (!process)
		return;
	wl_vec_free(&process->mappings);
	wl_map_free(&process->threads);
	free(process);
}

static struct process *new_process(struct wl_spaces *spaces, int pid)
{
	struct process *process = calloc(1, sizeof(*process));

	free_process(wl_map_remove(&spaces->processes, pid));
	if (process && !wl_map_put(&spaces->processes, pid, process))
		return process;
	free(process);
	return NULL;
}

static struct wl_object *get_object(struct wl_spaces *spaces, const char *path,
				    const struct wl_file_id *id)
{
	struct {
		uint64_t path;
		struct wl_file_id id;
	} key = { .id = *id };
	const struct wl_file_id *listed;
	struct wl_object *object;
	const void *interned;

	path = wl_intern_string(&spaces->pool, path);
	key.path = (uintptr_t)path;
	listed = wl_map_get(&spaces->build_ids, key.path);
	if (listed && !wl_file_id_has_build_id(id))
		memcpy(key.id.build_id, listed->build_id, WL_BUILD_ID_SIZE);
	interned = path ? wl_intern(&spaces->pool, &key, sizeof(key)) : NULL;
	if (!interned)
		return NULL;
	object = wl_map_get(&spaces->objects, (uintptr_t)interned);
	if (object)
		return object;
	object = wl_arena_zalloc(&spaces->pool.arena, sizeof(*object));
	if (!object || wl_map_put(&spaces->objects, (uintptr_t)interned, object))
		return NULL;
	object->path = path;
	object->id = key.id;
	return object;
}

int wl_spaces_set_build_id(struct wl_spaces *spaces, const char *path, const uint8_t *build_id,
			   size_t size)
{
	struct wl_file_id *id = wl_arena_zalloc(&spaces->pool.arena, sizeof(*id)), *earlier;

	path = wl_intern_string(&spaces->pool, path);
	if (!id || !path)
		return -ENOMEM;
	memcpy(id->build_id, build_id, WL_MIN(size, sizeof(id->build_id)));
	earlier = wl_map_get(&spaces->build_ids, (uintptr_t)path);
	if (!earlier)
		return wl_map_put(&spaces->build_ids, (uintptr_t)path, id);
	/* Two files of one name, as in two containers: a mapping could be of either. */
	if (memcmp(earlier->build_id, id->build_id, WL_BUILD_ID_SIZE) != 0)
		memset(earlier, 0, sizeof(*earlier));
	return 0;
}

int wl_spaces_map(struct wl_spaces *spaces, int pid, const struct wl_mapping *range,
		  const char *path, const struct wl_file_id *id)
{
	struct process *process = wl_map_get(&spaces->processes, pid) ?: new_process(spaces, pid);
	struct wl_object *object = get_object(spaces, path, id);
	struct wl_mapping *mapping;
	size_t kept = 0;

	if (!process || !object)
		return -ENOMEM;
	/* No record tells of an unmapping, so a mapping goes when another covers it. */
	wl_vec_for_each(old, &process->mappings)
		if (old->start < range->start || old->end > range->end)
			process->mappings.items[kept++] = *old;
	process->mappings.count = kept < MAX_MAPPINGS ? kept : 0;
	mapping = wl_vec_add(&process->mappings);
	if (!mapping)
		return -ENOMEM;
	*mapping = *range;
	mapping->object = object;
	return 0;
}

static bool is_unchanged_since(const char *path, struct timespec time)
{
	struct stat status;

	return !stat(path, &status) &&
	       (WL_ORDER(status.st_ctim.tv_sec, time.tv_sec) ?:
			WL_ORDER(status.st_ctim.tv_nsec, time.tv_nsec)) <= 0;
}

/* By default perf notes no build id for a file that only call chains pass through. */
static void find_recorded_file(const struct wl_spaces *spaces, struct wl_object *object)
{
	const uint8_t *id = object->id.build_id;
	const char *home = getenv("HOME");
	char path[PATH_MAX], hex[2 * WL_BUILD_ID_SIZE + 1];

	if (!wl_file_id_has_build_id(&object->id)) {
		if (is_unchanged_since(object->path, spaces->recorded_at))
			wl_object_open(object, object->path);
		return;
	}
	if (wl_object_open(object, object->path) || !home)
		return;
	for (size_t i = 0; i < WL_BUILD_ID_SIZE; i++)
		sprintf(hex + 2 * i, "%02x", id[i]);
	snprintf(path, sizeof(path), "%s/.debug/.build-id/%.2s/%s/elf", home, hex, hex + 2);
	wl_object_open(object, path);
}

/* An open file costs up to three descriptors, and the rest of the program needs its own. */
static size_t most_open_files(void)
{
	return (size_t)sysconf(_SC_OPEN_MAX) / 4;
}

const struct wl_mapping *wl_spaces_find(struct wl_spaces *spaces, int pid, uint64_t address)
{
	struct process *process = wl_map_get(&spaces->processes, pid);

	for (size_t i = process ? process->mappings.count : 0; i-- > 0;) {
		struct wl_mapping *mapping = &process->mappings.items[i];
		struct wl_object *object = mapping->object;

		if (address < mapping->start || address >= mapping->end)
			continue;
		if (!object->elf && !mapping->searched && object->path[0] == '/' &&
		    spaces->open_files < most_open_files()) {
			if (spaces->find_live_file)
				spaces->find_live_file(pid, mapping);
			else
				find_recorded_file(spaces, object);
			spaces->open_files += object->elf != NULL;
		}
		mapping->searched = true;
		return mapping;
	}
	return NULL;
}

static int on_mmap(struct wl_spaces *spaces, uint16_t misc, const char *bytes, size_t size,
		   size_t fixed_size)
{
	struct mmap2_record record = { 0 };
	const struct mmap_record *mmap = &record.mmap;
	struct wl_file_id id = { 0 };
	struct wl_mapping range;
	int ret;

	if (size <= fixed_size || !memchr(bytes + fixed_size, '\0', size - fixed_size))
		return 0;
	memcpy(&record, bytes, fixed_size);
	if (misc & PERF_RECORD_MISC_MMAP_DATA)
		return 0;
	if (misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		memcpy(id.build_id, record.build_id,
		       WL_MIN(record.build_id_size, WL_BUILD_ID_SIZE));
	} else {
		id.device = record.major << 20 | record.minor;
		id.inode = record.inode;
	}
	range = (struct wl_mapping){ .start = mmap->start,
				     .end = mmap->start + mmap->length,
				     .offset = mmap->offset };
	ret = wl_spaces_map(spaces, mmap->pid, &range, bytes + fixed_size, &id);
	/* Now, in case the process or its file is soon gone; but leave room for files in use. */
	if (!ret && spaces->find_live_file && spaces->open_files < most_open_files() / 2)
		wl_spaces_find(spaces, mmap->pid, mmap->start);
	return ret;
}

static int on_start(struct wl_spaces *spaces, int pid, const struct process *parent)
{
	struct process *process = new_process(spaces, pid);

	if (!process)
		return -ENOMEM;
	for (size_t i = 0; parent && i < parent->mappings.count; i++) {
		struct wl_mapping *copy = wl_vec_add(&process->mappings);

		if (!copy)
			return -ENOMEM;
		*copy = parent->mappings.items[i];
	}
	return wl_map_put(&process->threads, pid, process);
}

/* The first thread may end before the others. */
static void on_exit_record(struct wl_spaces *spaces, const struct wl_task_record *task)
{
	struct process *process = wl_map_get(&spaces->processes, task->pid);

	if (process && wl_map_remove(&process->threads, task->tid) && !process->threads.count)
		free_process(wl_map_remove(&spaces->processes, task->pid));
}

static int on_fork(struct wl_spaces *spaces, const struct wl_task_record *task)
{
	struct process *parent = wl_map_get(&spaces->processes, task->parent_pid);

	if (task->pid != task->parent_pid)
		return on_start(spaces, task->pid, parent);
	if (parent && parent->threads.count)
		return wl_map_put(&parent->threads, task->tid, parent);
	return 0;
}

int wl_spaces_feed(struct wl_spaces *spaces, uint32_t type, uint16_t misc, const void *body,
		   size_t size)
{
	struct wl_task_record task;

	if (size < sizeof(task))
		return 0;
	/* All of these records begin with a process id. */
	memcpy(&task, body, sizeof(task));
	if (task.pid <= 0)
		return 0;
	switch (type) {
	case PERF_RECORD_MMAP:
		return on_mmap(spaces, misc, body, size, sizeof(struct mmap_record));
	case PERF_RECORD_MMAP2:
		return on_mmap(spaces, misc, body, size, sizeof(struct mmap2_record));
	case PERF_RECORD_COMM:
		return misc & PERF_RECORD_MISC_COMM_EXEC ? on_start(spaces, task.pid, NULL) : 0;
	case PERF_RECORD_FORK:
		/* perf makes up a fork with this mark for each task that was there before it. */
		return misc & PERF_RECORD_MISC_FORK_EXEC ? 0 : on_fork(spaces, &task);
	case PERF_RECORD_EXIT:
		on_exit_record(spaces, &task);
		return 0;
	default:
		return 0;
	}
}

void wl_spaces_reset(struct wl_spaces *spaces)
{
	wl_map_for_each(slot, &spaces->processes)
		free_process(slot->value);
	wl_map_free(&spaces->processes);
}

void wl_spaces_free(struct wl_spaces *spaces)
{
	wl_spaces_reset(spaces);
	wl_map_for_each(slot, &spaces->objects)
		wl_object_close(slot->value);
	wl_map_free(&spaces->objects);
	wl_map_free(&spaces->build_ids);
	wl_pool_free(&spaces->pool);
}
