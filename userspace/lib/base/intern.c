// SPDX-License-Identifier: LGPL-2.1-or-later
#include "base/intern.h"

#include <string.h>

struct entry {
	struct entry *same_hash;
	uint64_t size;
	uint64_t data[];
};

const void *wl_intern(struct wl_pool *pool, const void *data, size_t size)
{
	uint64_t hash = wl_hash_bytes(data, size);
	struct entry *first = wl_map_get(&pool->by_hash, hash), *entry;

	for (entry = first; entry; entry = entry->same_hash)
		if (entry->size == size && (!size || !memcmp(entry->data, data, size)))
			return entry->data;
	entry = wl_arena_zalloc(&pool->arena, sizeof(*entry) + size + 1);
	if (!entry || wl_map_put(&pool->by_hash, hash, entry))
		return NULL;
	entry->same_hash = first;
	entry->size = size;
	return size ? memcpy(entry->data, data, size) : entry->data;
}

const char *wl_intern_string(struct wl_pool *pool, const char *text)
{
	return wl_intern(pool, text, strlen(text));
}

void wl_pool_free(struct wl_pool *pool)
{
	wl_map_free(&pool->by_hash);
	wl_arena_free(&pool->arena);
}
