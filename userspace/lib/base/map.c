// SPDX-License-Identifier: LGPL-2.1-or-later
#include "base/map.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

uint64_t wl_hash_bytes(const void *data, size_t size)
{
	const char *bytes = data;
	uint64_t hash = wl_hash_mix(0, size);

	for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
		uint64_t word = 0;

		memcpy(&word, bytes + at, WL_MIN(size - at, sizeof(word)));
		hash = wl_hash_mix(hash, word);
	}
	return hash;
}

static int grow(struct wl_map *map)
{
	struct wl_map larger = { .size = map->size ? map->size * 2 : 16, .count = map->count };

	larger.slots = calloc(larger.size, sizeof(*larger.slots));
	if (!larger.slots)
		return -ENOMEM;
	wl_map_for_each(slot, map)
		*wl_map_slot(&larger, slot->key) = *slot;
	free(map->slots);
	*map = larger;
	return 0;
}

int wl_map_put(struct wl_map *map, uint64_t key, void *value)
{
	struct wl_map_slot *slot;

	if (map->count * 2 >= map->size && grow(map))
		return -ENOMEM;
	slot = wl_map_slot(map, key);
	map->count += !slot->value;
	*slot = (struct wl_map_slot){ key, value };
	return 0;
}

void *wl_map_remove(struct wl_map *map, uint64_t key)
{
	void *value = wl_map_get(map, key);
	size_t i;

	if (!value)
		return NULL;
	i = wl_map_slot(map, key) - map->slots;
	map->slots[i].value = NULL;
	map->count--;
	/* The hole would end the search for the entries behind it: place those anew. */
	while (map->slots[i = (i + 1) & (map->size - 1)].value) {
		struct wl_map_slot moved = map->slots[i];

		map->slots[i].value = NULL;
		*wl_map_slot(map, moved.key) = moved;
	}
	return value;
}

void wl_map_free(struct wl_map *map)
{
	free(map->slots);
	*map = (struct wl_map){ 0 };
}

struct wl_map_slot *wl_map_next(const struct wl_map *map, struct wl_map_slot *slot)
{
	for (size_t i = slot ? slot - map->slots + 1 : 0; i < map->size; i++)
		if (map->slots[i].value)
			return &map->slots[i];
	return NULL;
}
