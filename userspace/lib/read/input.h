/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A trace as plain, seekable bytes: its own file, or a spool, which is a temporary one. */
#ifndef WL_READ_INPUT_H
#define WL_READ_INPUT_H

#include "base/error.h"

/* How much of a file's start its format is told from. */
#define WL_PROBE_BYTES 65536

struct wl_input {
	int fd; /* for pread() */
	uint64_t size;
	char *name; /* for messages */
};

void wl_input_close(struct wl_input *input);

/* Gives @spool an empty, unlinked file, in place of any that it has. */
int wl_input_spool(struct wl_input *spool, struct wl_error *error);
int wl_spool_append(struct wl_input *spool, const void *data, size_t size, struct wl_error *error);
/* For a spool that has borrowed its name. */
void wl_input_close_spool(struct wl_input *spool);

#endif
