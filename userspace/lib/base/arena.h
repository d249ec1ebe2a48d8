/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Many small allocations that are freed together. Zeroed memory is an empty arena. */
#ifndef WL_BASE_ARENA_H
#define WL_BASE_ARENA_H

#include "base/util.h"

struct wl_arena {
	struct wl_arena_block *blocks;
	char *next;
	size_t left;
};

/* These return NULL when out of memory. What they return is aligned to 8 bytes. */
void *wl_arena_zalloc(struct wl_arena *arena, size_t size);
void *wl_arena_copy(struct wl_arena *arena, const void *data, size_t size);
char *wl_arena_string(struct wl_arena *arena, const char *text, size_t length);

void wl_arena_free(struct wl_arena *arena);

#endif
