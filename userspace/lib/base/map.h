/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A hash map from 64-bit keys to pointers other than NULL. Zeroed memory is an empty map. */
#ifndef WL_BASE_MAP_H
#define WL_BASE_MAP_H

#include "base/util.h"

struct wl_map_slot {
	uint64_t key;
	void *value;
};

struct wl_map {
	struct wl_map_slot *slots;
	size_t size; /* a power of two */
	size_t count;
};

/* Folds @word into @hash. */
static inline uint64_t wl_hash_mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
	return hash ^ hash >> 32;
}

uint64_t wl_hash_bytes(const void *data, size_t size);

static inline struct wl_map_slot *wl_map_slot(const struct wl_map *map, uint64_t key)
{
	size_t i = wl_hash_mix(0, key) & (map->size - 1);

	while (map->slots[i].value && map->slots[i].key != key)
		i = (i + 1) & (map->size - 1);
	return &map->slots[i];
}

static inline void *wl_map_get(const struct wl_map *map, uint64_t key)
{
	return map->size ? wl_map_slot(map, key)->value : NULL;
}

/* Adds or replaces. Returns 0 or -ENOMEM. */
int wl_map_put(struct wl_map *map, uint64_t key, void *value);
/* Returns the value that was there. */
void *wl_map_remove(struct wl_map *map, uint64_t key);
void wl_map_free(struct wl_map *map);

/* The used slot that follows @slot, or the first one for NULL. */
struct wl_map_slot *wl_map_next(const struct wl_map *map, struct wl_map_slot *slot);

#define wl_map_for_each(slot, map)                                       \
	for (struct wl_map_slot * (slot) = wl_map_next(map, NULL); slot; \
	     (slot) = wl_map_next(map, slot))

#endif
