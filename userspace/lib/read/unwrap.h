/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From a path to plain, seekable bytes, whatever they came through. */
#ifndef WL_READ_UNWRAP_H
#define WL_READ_UNWRAP_H

#include "read/archive.h"

/*
 * Opens @path, or standard input for "-". A pipe, and content that is packed or in UTF-16, is
 * spooled. Packed data that breaks off is noted in @damage.
 */
int wl_input_open(struct wl_input *input, const char *path, wl_wanted_fn wanted,
		  struct wl_notes *damage, struct wl_error *error);

#endif
