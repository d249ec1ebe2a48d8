/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The file that a recording goes to. It gets its name only when it is whole, so an earlier file of
 * that name outlives any failure. Until then it has none, where the file system allows.
 */
#ifndef WL_RECORD_OUTPUT_H
#define WL_RECORD_OUTPUT_H

#include <limits.h>

#include "base/error.h"

struct wl_output {
	const char *path;
	char directory[PATH_MAX];
	char temporary[PATH_MAX + 48]; /* empty unless that file exists */
	int fd;
	int reserve_fd; /* holds disk space for the start of the file */
	uint64_t size;
	bool stays; /* the file is lost if the disk fills; set it after opening */
	bool moved; /* the disk filled, so the file went to @temporary, on another, and stays there
		     */
};

/* Finds out now whether @path can be written. wl_output_close() follows either way. */
int wl_output_open(struct wl_output *output, const char *path, struct wl_error *error);
/* A file without a name on the same disk. Returns its descriptor or -errno. */
int wl_output_scratch(const struct wl_output *output, struct wl_error *error);

/* A wl_write_fn for an output. The first call creates the file. */
int wl_output_write(void *context, const void *data, size_t size, uint64_t offset,
		    struct wl_error *error);
/* Gives the file its name and its owner: under sudo, the user who ran that. */
int wl_output_commit(struct wl_output *output, struct wl_error *error);
/* Drops what was written and not committed. */
void wl_output_discard(struct wl_output *output);
void wl_output_close(struct wl_output *output);

/* Where the file system has no owners, the file stays as it is. */
bool wl_give_to_sudo_user(int fd);
/* Removes the files that the process @pid was writing in @directory when it was killed. */
void wl_output_remove_unfinished(const char *directory, int pid);

#endif
