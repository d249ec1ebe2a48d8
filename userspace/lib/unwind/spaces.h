/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which code each process has mapped, as perf's side-band records tell it. */
#ifndef WL_UNWIND_SPACES_H
#define WL_UNWIND_SPACES_H

#include "base/intern.h"
#include "base/vec.h"
#include "unwind/object.h"

struct wl_mapping {
	uint64_t start, end;
	uint64_t offset; /* in the file, of @start */
	struct wl_object *object;
	bool searched; /* for the object's file, on behalf of this mapping */
};

/* The body of PERF_RECORD_FORK and PERF_RECORD_EXIT. */
struct wl_task_record {
	int32_t pid, parent_pid, tid, parent_tid;
};

/* Zeroed memory knows no process. */
struct wl_spaces {
	/*
	 * For processes that run here and now: offers wl_object_open() the places where the file
	 * may be. Without it, they are the object's path and perf's build-id cache.
	 */
	void (*find_live_file)(int pid, const struct wl_mapping *mapping);
	/* Without it, too, an inode number counts only for a file that is older than this. */
	struct timespec recorded_at;

	struct wl_map processes; /* by process id */
	struct wl_map objects;	 /* by interned path and identity */
	struct wl_map build_ids; /* by interned path */
	struct wl_pool pool;
	size_t open_files;
};

/* The functions that return int give 0 or -ENOMEM. */

/* Takes MMAP, MMAP2, COMM, FORK and EXIT records of this machine's byte order, and ignores others.
 */
int wl_spaces_feed(struct wl_spaces *spaces, uint32_t type, uint16_t misc, const void *body,
		   size_t size);
/* @range gives the start, the end and the offset. */
int wl_spaces_map(struct wl_spaces *spaces, int pid, const struct wl_mapping *range,
		  const char *path, const struct wl_file_id *id);
/* For later mappings of @path that do not give a build id themselves. */
int wl_spaces_set_build_id(struct wl_spaces *spaces, const char *path, const uint8_t *build_id,
			   size_t size);

/* The mapping that holds @address, or NULL. Its file has been looked for. */
const struct wl_mapping *wl_spaces_find(struct wl_spaces *spaces, int pid, uint64_t address);

/* Forgets the processes, and keeps what is known of their files. */
void wl_spaces_reset(struct wl_spaces *spaces);
void wl_spaces_free(struct wl_spaces *spaces);

#endif
