// SPDX-License-Identifier: LGPL-2.1-or-later
#include "base/arena.h"

#include <stdlib.h>
#include <string.h>

#define BLOCK_BYTES ((size_t)32 * 1024)

struct wl_arena_block {
	struct wl_arena_block *older;
	uint64_t data[];
};

void *wl_arena_zalloc(struct wl_arena *arena, size_t size)
{
	if (size > SIZE_MAX / 2)
		return NULL;
	size = size ? (size + 7) & ~(size_t)7 : 8;
	if (size > arena->left) {
		size_t room = WL_MAX(size, BLOCK_BYTES);
		struct wl_arena_block *block = calloc(1, sizeof(*block) + room);

		if (!block)
			return NULL;
		block->older = arena->blocks;
		*arena = (struct wl_arena){ block, (char *)block->data, room };
	}
	arena->next += size;
	arena->left -= size;
	return arena->next - size;
}

void *wl_arena_copy(struct wl_arena *arena, const void *data, size_t size)
{
	void *copy = wl_arena_zalloc(arena, size);

	return copy && size ? memcpy(copy, data, size) : copy;
}

char *wl_arena_string(struct wl_arena *arena, const char *text, size_t length)
{
	char *copy = wl_arena_zalloc(arena, length + 1);

	return copy && length ? memcpy(copy, text, length) : copy;
}

void wl_arena_free(struct wl_arena *arena)
{
	while (arena->blocks) {
		struct wl_arena_block *block = arena->blocks;

		arena->blocks = block->older;
		free(block);
	}
	*arena = (struct wl_arena){ 0 };
}
