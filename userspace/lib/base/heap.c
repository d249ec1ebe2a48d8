// SPDX-License-Identifier: LGPL-2.1-or-later
#include "base/heap.h"

#include <errno.h>

static bool precedes(const struct wl_heap_entry *a, const struct wl_heap_entry *b)
{
	return a->key < b->key || (a->key == b->key && a->order < b->order);
}

int wl_heap_push(struct wl_heap *heap, uint64_t key, uint64_t order, void *value)
{
	struct wl_heap_entry entry = { key, order, value }, *entries;
	size_t at = heap->entries.count;

	if (!wl_vec_add(&heap->entries))
		return -ENOMEM;
	entries = heap->entries.items;
	for (; at && precedes(&entry, &entries[(at - 1) / 2]); at = (at - 1) / 2)
		entries[at] = entries[(at - 1) / 2];
	entries[at] = entry;
	return 0;
}

static inline void replace_top(struct wl_heap *heap, struct wl_heap_entry entry)
{
	struct wl_heap_entry *entries = heap->entries.items;
	size_t at = 0, count = heap->entries.count;

	for (size_t child = 1; child < count; child = 2 * at + 1) {
		if (child + 1 < count && precedes(&entries[child + 1], &entries[child]))
			child++;
		if (!precedes(&entries[child], &entry))
			break;
		entries[at] = entries[child];
		at = child;
	}
	entries[at] = entry;
}

void wl_heap_pop(struct wl_heap *heap)
{
	replace_top(heap, heap->entries.items[--heap->entries.count]);
}

void wl_heap_sift(struct wl_heap *heap, uint64_t key)
{
	struct wl_heap_entry entry = heap->entries.items[0];

	entry.key = key;
	replace_top(heap, entry);
}

void wl_heap_free(struct wl_heap *heap)
{
	wl_vec_free(&heap->entries);
}
