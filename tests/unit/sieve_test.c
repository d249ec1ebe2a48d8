// SPDX-License-Identifier: GPL-2.0-or-later
/* A sifted page gives every record that the pass wants, at its own time. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "read/tracedat/sieve.h"

#define PAGE_BYTES 2048
#define CALL_ID 1
#define WANTED_IP 5

static const struct wl_layout layout = { false, 8 };
static unsigned int seed = 1;

static uint8_t *put(uint8_t *at, uint64_t number, size_t size)
{
	memcpy(at, &number, size);
	return at + size;
}

/* Mostly calls, among other records, long ones and long steps in time. */
static void make_page(uint8_t *page)
{
	uint8_t *start = page + DAT_SIFTED_HEADER_BYTES, *at = start;

	while (at + 160 < page + PAGE_BYTES) {
		int choice = rand_r(&seed) % 40;
		uint32_t size = choice == 1 ? 130 : choice == 2 ? 40 : 24;
		uint32_t delta = rand_r(&seed) % (choice == 3 ? 1 << WL_PAGE_DELTA_BITS : 100);

		if (!choice)
			at = put(at, WL_PAGE_TIME_EXTEND | UINT64_C(3) << 32, 8);
		at = put(at, (size > 112 ? 0 : size / 4) | delta << WL_PAGE_TYPE_BITS, 4);
		if (size > 112)
			at = put(at, size + 4, 4);
		for (uint32_t i = 0; i < size; i++)
			at[i] = (uint8_t)rand_r(&seed);
		put(at, choice == 4 || choice == 1 ? 2 : CALL_ID, 2);
		put(at + 8, rand_r(&seed) % 30, 8);
		at += (size + 3) & ~3U;
	}
	put(put(page, 1000, 8), at - start, 8);
}

static bool is_wanted(const struct wl_page *page)
{
	return wl_record_id(page->record, false) != CALL_ID ||
	       wl_load(page->record + 8, 8, false) == WANTED_IP;
}

static void only_spare_calls_go(void **state)
{
	static struct dat_sieve sieve = { .is_on = true,
					  .call_ips = { WANTED_IP, WANTED_IP },
					  .call_offsets = { [CALL_ID] = 8 } };

	(void)state;
	for (int round = 0; round < 2000; round++) {
		uint8_t whole[PAGE_BYTES] = { 0 }, sifted[PAGE_BYTES];
		struct wl_range stamps = { UINT64_MAX, 0 };
		struct wl_page before, after;
		unsigned int gone;

		make_page(whole);
		memcpy(sifted, whole, sizeof(whole));
		gone = dat_sift(&sieve, sifted, sizeof(sifted), &stamps);
		assert_true(wl_page_open(&before, whole, sizeof(whole), layout));
		assert_true(wl_page_open(&after, sifted, sizeof(sifted), layout));
		for (bool first = true; wl_page_next(&before) > 0; first = false) {
			if (!first && before.next != before.end && !is_wanted(&before)) {
				gone--;
				continue;
			}
			assert_int_equal(wl_page_next(&after), 1);
			assert_true(after.ts == before.ts && after.size == before.size);
			assert_memory_equal(after.record, before.record, before.size);
		}
		assert_int_equal(wl_page_next(&after), 0);
		assert_int_equal(gone, 0);
		assert_true(stamps.from == 1000 && stamps.to == before.ts);
	}
}

static void a_page_in_a_range_stays_whole(void **state)
{
	static struct wl_range range = { 1050, 1051 };
	static struct dat_sieve sieve = { .is_on = true,
					  .ranges = { &range, 1, 1 },
					  .call_offsets = { [CALL_ID] = 8 } };
	uint8_t page[PAGE_BYTES] = { 0 };
	struct wl_range stamps = { 0 };

	(void)state;
	make_page(page);
	assert_int_equal(dat_sift(&sieve, page, sizeof(page), &stamps), 0);
	sieve.offset_ns = 52;
	assert_int_not_equal(dat_sift(&sieve, page, sizeof(page), &stamps), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_spare_calls_go),
		cmocka_unit_test(a_page_in_a_range_stays_whole),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
