// SPDX-License-Identifier: LGPL-2.1-or-later
#include "base/vec.h"

void *wl_vec_grow(void *items_address, size_t *count, size_t *capacity, size_t item_size)
{
	size_t larger = *capacity ? *capacity * 2 : 4;
	char *items;

	memcpy(&items, items_address, sizeof(items));
	items = reallocarray(items, larger, item_size);
	if (!items)
		return NULL;
	memcpy(items_address, &items, sizeof(items));
	*capacity = larger;
	return memset(items + (*count)++ * item_size, 0, item_size);
}

void wl_sort(void *items, size_t count, size_t item_size,
	     int (*compare)(const void *, const void *))
{
	if (count > 1)
		qsort(items, count, item_size, compare);
}
