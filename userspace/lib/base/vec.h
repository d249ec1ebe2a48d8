/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A growing array. Zeroed memory is an empty one. */
#ifndef WL_BASE_VEC_H
#define WL_BASE_VEC_H

#include <stdlib.h>
#include <string.h>

#include "base/util.h"

#define WL_VEC(type)             \
	struct {                 \
		type *items;     \
		size_t count;    \
		size_t capacity; \
	}

/* Appends a zeroed item and returns it, or NULL when out of memory. Older items may move. */
#define wl_vec_add(vec)                                                                          \
	((__typeof__((vec)->items))wl_vec_append(&(vec)->items, &(vec)->count, &(vec)->capacity, \
						 sizeof(__typeof__(*(vec)->items))))

#define wl_vec_for_each(item, vec)                                                            \
	for (__auto_type item = (vec)->items; (item) && (item) < (vec)->items + (vec)->count; \
	     (item)++)

#define wl_vec_sort(vec, compare) \
	wl_sort((vec)->items, (vec)->count, sizeof(__typeof__(*(vec)->items)), compare)

#define wl_vec_free(vec) \
	(free((vec)->items), (vec)->items = NULL, (vec)->count = (vec)->capacity = 0)

/* wl_vec_append() for an array that is full. */
void *wl_vec_grow(void *items_address, size_t *count, size_t *capacity, size_t item_size);

static inline void *wl_vec_append(void *items_address, size_t *count, size_t *capacity,
				  size_t item_size)
{
	char *items;

	if (unlikely(*count == *capacity))
		return wl_vec_grow(items_address, count, capacity, item_size);
	memcpy(&items, items_address, sizeof(items));
	return memset(items + (*count)++ * item_size, 0, item_size);
}

/* qsort() that takes an empty array. */
void wl_sort(void *items, size_t count, size_t item_size,
	     int (*compare)(const void *, const void *));

#endif
