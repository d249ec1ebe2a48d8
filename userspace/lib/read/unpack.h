/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* gzip, zstd or UTF-16 around a whole file. */
#ifndef WL_READ_UNPACK_H
#define WL_READ_UNPACK_H

#include "read/input.h"

/* The most that is kept of a pipe or unpacked from a file. */
#define WL_MAX_SPOOL_BYTES (UINT64_C(64) << 30)

/* Takes the next piece of the content. Returns 0 or -errno. */
typedef int (*wl_unpacked_fn)(void *context, const void *data, size_t size, struct wl_error *error);

bool wl_is_packed(const struct wl_input *input);

/* Data that breaks off is noted in @damage. It is an error only where nothing came out. */
int wl_unpack(const struct wl_input *input, wl_unpacked_fn put, void *context,
	      struct wl_notes *damage, struct wl_error *error);

#endif
