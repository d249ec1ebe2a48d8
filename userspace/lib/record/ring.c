// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * An entry is a word that holds its length, then the used part of a page. A length of 0 stands for
 * the unused end of the memory.
 */
#include "record/ring.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define WORD sizeof(uint64_t)
#define LEAST_PAGES 4

static uint64_t *word_at(const struct wl_ring *ring, uint64_t position)
{
	return (uint64_t *)(void *)(ring->bytes + position % ring->size);
}

static size_t whole_words(size_t size)
{
	return (size + WORD - 1) / WORD * WORD;
}

int wl_ring_init(struct wl_ring *ring, size_t size)
{
	ring->size = whole_words(WL_MAX(size, LEAST_PAGES * (ring->page_size + WORD)));
	ring->bytes = malloc(ring->size);
	return ring->bytes ? 0 : -ENOMEM;
}

void wl_ring_free(struct wl_ring *ring)
{
	free(ring->bytes);
	ring->bytes = NULL;
}

const uint8_t *wl_ring_next(const struct wl_ring *ring, uint64_t *position, size_t *size)
{
	const uint64_t *length;

	if (*position != ring->head && !*word_at(ring, *position))
		*position += ring->size - *position % ring->size;
	if (*position == ring->head)
		return NULL;
	length = word_at(ring, *position);
	*size = *length;
	*position += WORD + *length;
	return (const uint8_t *)(length + 1);
}

static void make_room(struct wl_ring *ring, size_t wanted)
{
	size_t size;

	while (ring->head + wanted - ring->tail > ring->size) {
		wl_ring_next(ring, &ring->tail, &size);
		ring->wrapped = true;
	}
}

void *wl_ring_reserve(struct wl_ring *ring)
{
	size_t wanted = WORD + ring->page_size, to_end = ring->size - ring->head % ring->size;

	if (to_end < wanted) {
		make_room(ring, to_end);
		*word_at(ring, ring->head) = 0;
		ring->head += to_end;
	}
	make_room(ring, wanted);
	return word_at(ring, ring->head) + 1;
}

void wl_ring_push(struct wl_ring *ring)
{
	uint64_t *length = word_at(ring, ring->head);
	const uint8_t *data = (const uint8_t *)(length + 1);
	struct wl_page page;

	*length = ring->page_size;
	/* The count of lost events follows the records. */
	if (wl_page_open(&page, data, ring->page_size, ring->layout))
		*length = WL_MIN(whole_words(page.end - data + (page.lost ? WORD : 0)), *length);
	ring->head += WORD + *length;
}

static uint64_t page_time(const uint8_t *data)
{
	return wl_load(data, WORD, false);
}

uint64_t wl_ring_seek(const struct wl_ring *ring, uint64_t ts_ns)
{
	uint64_t found = ring->tail;
	const uint8_t *data;
	size_t size;

	for (uint64_t next = found, at = next;
	     (data = wl_ring_next(ring, &next, &size)) && page_time(data) <= ts_ns; at = next)
		found = at;
	return found;
}

uint64_t wl_ring_time_within(const struct wl_ring *ring, size_t bytes)
{
	uint64_t position = ring->tail;
	const uint8_t *data;
	size_t size;

	if (!ring->wrapped && ring->head - position <= bytes)
		return 0;
	while (ring->head - position > bytes)
		wl_ring_next(ring, &position, &size);
	data = wl_ring_next(ring, &position, &size);
	return data ? page_time(data) : 0;
}

uint64_t wl_ring_whole_since(const struct wl_ring *ring, uint64_t ts_ns)
{
	uint64_t position = ring->tail, since_ns = wl_ring_time_within(ring, ring->size);
	struct wl_page page;
	const uint8_t *data;
	size_t size;

	/* The first page after @ts_ns may follow a gap that began before it. */
	while ((data = wl_ring_next(ring, &position, &size))) {
		if (!wl_page_open(&page, data, size, ring->layout) || page.lost)
			since_ns = page_time(data);
		if (page_time(data) > ts_ns)
			break;
	}
	return since_ns;
}

int wl_ring_copy(struct wl_ring *copy, const struct wl_ring *ring, uint64_t from_ns, uint64_t to_ns)
{
	uint64_t position = wl_ring_seek(ring, from_ns);
	bool cut = ring->wrapped || position != ring->tail;
	const uint8_t *data;
	size_t size;

	*copy = (struct wl_ring){ .cpu = ring->cpu,
				  .page_size = ring->page_size,
				  .layout = ring->layout };
	if (wl_ring_init(copy, wl_ring_seek(ring, to_ns) - position + 4 * (WORD + ring->page_size)))
		return -ENOMEM;
	while ((data = wl_ring_next(ring, &position, &size)) && page_time(data) <= to_ns) {
		uint8_t *page = wl_ring_reserve(copy);
		uint64_t following = position;
		const uint8_t *next;

		memcpy(page, data, size);
		next = wl_ring_next(ring, &following, &size);
		if ((!next || page_time(next) > to_ns) &&
		    !wl_page_end_at(page, ring->page_size, ring->layout, to_ns))
			break;
		if (cut && !copy->head)
			wl_page_mark_lost(page, ring->layout);
		wl_ring_push(copy);
	}
	return 0;
}
