/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A file that is compressed, or one of those in an archive. */
#ifndef WL_READ_ARCHIVE_H
#define WL_READ_ARCHIVE_H

#include "read/input.h"

/* Whether a file that starts so is one of those looked for. */
typedef bool (*wl_wanted_fn)(const void *head, size_t size);

/*
 * Copies what @input holds to @spool, which is opened on first use. Of several files, it takes the
 * one that is @wanted. Data that breaks off is noted in @damage, if any came out.
 * Returns how many wrappers that took off, 0 for a plain file, or -errno.
 */
int wl_unpack(const struct wl_input *input, wl_wanted_fn wanted, struct wl_input *spool,
	      struct wl_notes *damage, struct wl_error *error);

#endif
