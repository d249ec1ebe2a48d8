/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One lasting copy of each distinct byte string, so that equal strings are equal pointers. */
#ifndef WL_BASE_INTERN_H
#define WL_BASE_INTERN_H

#include "base/arena.h"
#include "base/map.h"

/* Zeroed memory is an empty pool. */
struct wl_pool {
	struct wl_arena arena;
	struct wl_map by_hash;
};

/* The copy is aligned to 8 bytes and followed by a NUL. NULL when out of memory. */
const void *wl_intern(struct wl_pool *pool, const void *data, size_t size);
const char *wl_intern_string(struct wl_pool *pool, const char *text);
void wl_pool_free(struct wl_pool *pool);

#endif
