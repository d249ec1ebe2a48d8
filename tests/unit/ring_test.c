// SPDX-License-Identifier: GPL-2.0-or-later
/* The recorder's ring, against a plain list of all that was put in. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>

#include "record/ring.h"

#define PAGE_BYTES 4096
#define HEADER_BYTES 16
#define RECORD_BYTES 12
#define STEP_NS 10
#define START_NS 1000

/* Event N is at START_NS + N * STEP_NS, and holds N. */
static void push_page(struct wl_ring *ring, uint32_t *next, unsigned int count)
{
	uint8_t *page = wl_ring_reserve(ring);
	const uint64_t header[] = { START_NS + (uint64_t)*next * STEP_NS,
				    (uint64_t)count * RECORD_BYTES };

	memset(page, 0xee, PAGE_BYTES);
	memcpy(page, header, sizeof(header));
	for (size_t i = 0; i < count; i++) {
		const uint32_t record[] = { (i ? STEP_NS : 0) << WL_PAGE_TYPE_BITS | 2, (*next)++,
					    0 };

		memcpy(page + HEADER_BYTES + i * RECORD_BYTES, record, sizeof(record));
	}
	wl_ring_push(ring);
}

struct content {
	uint32_t first, count;
	bool marked;
};

/* Fails unless the events follow one another, each at its own time. */
static struct content content_of(const struct wl_ring *ring)
{
	struct content content = { 0 };
	uint64_t position = ring->tail;
	const uint8_t *data;
	struct wl_page page;
	size_t size;

	while ((data = wl_ring_next(ring, &position, &size))) {
		assert_true(wl_page_open(&page, data, size, ring->layout));
		assert_true(!page.lost || !content.count);
		content.marked |= page.lost != 0;
		while (wl_page_next(&page) > 0) {
			uint32_t number = wl_load(page.record, 4, false);

			if (!content.count)
				content.first = number;
			assert_int_equal(number, content.first + content.count++);
			assert_int_equal(page.ts, START_NS + (uint64_t)number * STEP_NS);
		}
	}
	return content;
}

static void check_copy(const struct wl_ring *ring, struct content held, unsigned int *seed)
{
	uint32_t from = held.first + rand_r(seed) % WL_MAX(held.count, 1);
	uint32_t to = from + rand_r(seed) % WL_MAX(held.first + held.count - from, 1);
	struct content copied;
	struct wl_ring copy;

	assert_int_equal(wl_ring_copy(&copy, ring, START_NS + (uint64_t)from * STEP_NS,
				      START_NS + (uint64_t)to * STEP_NS + STEP_NS / 2),
			 0);
	copied = content_of(&copy);
	assert_in_range(copied.first, held.first, from);
	assert_true(from - copied.first < PAGE_BYTES / RECORD_BYTES);
	assert_int_equal(copied.first + copied.count - 1, to);
	assert_int_equal(copied.marked, copied.first != 0);
	wl_ring_free(&copy);
}

static void keeps_the_latest_and_copies_exactly(void **state)
{
	(void)state;
	for (unsigned int round = 1; round <= 40; round++) {
		struct wl_ring ring = { .page_size = PAGE_BYTES, .layout = { false, 8 } };
		unsigned int seed = round,
			     most = round % 2 ? 8 : (PAGE_BYTES - HEADER_BYTES) / RECORD_BYTES;
		uint32_t next = 0;

		assert_int_equal(wl_ring_init(&ring, rand_r(&seed) % (16 * PAGE_BYTES)), 0);
		for (int i = 0; i < 300; i++) {
			struct content held;

			push_page(&ring, &next, 1 + rand_r(&seed) % most);
			held = content_of(&ring);
			assert_int_equal(held.first + held.count, next);
			assert_int_equal(ring.wrapped, held.first != 0);
			assert_true(!ring.wrapped ||
				    ring.head - ring.tail + 3 * (size_t)PAGE_BYTES > ring.size);
			assert_int_equal(wl_ring_whole_since(&ring, UINT64_MAX),
					 ring.wrapped ? START_NS + (uint64_t)held.first * STEP_NS :
							0);
			check_copy(&ring, held, &seed);
		}
		wl_ring_free(&ring);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(keeps_the_latest_and_copies_exactly) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
