/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A trace file as plain, seekable bytes, whatever it came through. */
#ifndef WL_READ_INPUT_H
#define WL_READ_INPUT_H

#include "base/error.h"

struct wl_input {
	int fd; /* for pread() */
	uint64_t size;
	char *name; /* for messages */
};

/*
 * Opens @path, or standard input for "-". A pipe, and gzip, zstd or UTF-16 content, is spooled
 * to an unlinked temporary file. Compressed data that breaks off is noted in @damage.
 */
int wl_input_open(struct wl_input *input, const char *path, struct wl_notes *damage,
		  struct wl_error *error);
void wl_input_close(struct wl_input *input);

/* Gives @spool, which has only a name, an unlinked temporary file. */
int wl_input_spool(struct wl_input *spool, struct wl_error *error);
/* @context is the spool. */
int wl_spool_append(void *context, const void *data, size_t size, struct wl_error *error);

#endif
