/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A min-heap for merging streams by time. Zeroed memory is an empty one. */
#ifndef WL_BASE_HEAP_H
#define WL_BASE_HEAP_H

#include "base/vec.h"

struct wl_heap_entry {
	uint64_t key;
	uint64_t order; /* among equal keys, the lowest comes first */
	void *value;
};

struct wl_heap {
	WL_VEC(struct wl_heap_entry) entries;
};

/* Returns 0 or -ENOMEM. */
int wl_heap_push(struct wl_heap *heap, uint64_t key, uint64_t order, void *value);

/* The smallest entry, or NULL. */
static inline const struct wl_heap_entry *wl_heap_top(const struct wl_heap *heap)
{
	return heap->entries.count ? heap->entries.items : NULL;
}

/* These act on the smallest entry, which must exist. */
void wl_heap_pop(struct wl_heap *heap);
/* wl_heap_rekey() for every case. */
void wl_heap_sift(struct wl_heap *heap, uint64_t key);

/* A stream often stays the earliest for a while. */
static inline void wl_heap_rekey(struct wl_heap *heap, uint64_t key)
{
	struct wl_heap_entry *entries = heap->entries.items;
	size_t count = heap->entries.count;

	if ((count < 2 || key < entries[1].key) && (count < 3 || key < entries[2].key))
		entries->key = key;
	else
		wl_heap_sift(heap, key);
}

static inline void wl_heap_clear(struct wl_heap *heap)
{
	heap->entries.count = 0;
}

void wl_heap_free(struct wl_heap *heap);

#endif
