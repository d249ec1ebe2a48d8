// SPDX-License-Identifier: GPL-2.0-or-later
/* Seeded properties of the containers, the histogram, escaping and option values. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/histogram.h"
#include "base/intern.h"
#include "base/text.h"
#include "support/values.h"

static uint64_t next_random(uint64_t *seed)
{
	return *seed = wl_hash_mix(*seed, 0x5eed);
}

static int ascending(const void *left, const void *right)
{
	return WL_ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}

static void a_map_agrees_with_an_array(void **state)
{
	static char present[512];
	struct wl_map map = { 0 };
	uint64_t seed = 1;

	(void)state;
	for (int i = 0; i < 50000; i++) {
		uint64_t key = next_random(&seed) % sizeof(present);

		assert_ptr_equal(wl_map_get(&map, key), present[key] ? &present[key] : NULL);
		present[key] = (char)(next_random(&seed) % 2);
		if (present[key])
			assert_int_equal(wl_map_put(&map, key, &present[key]), 0);
		else
			wl_map_remove(&map, key);
	}
	wl_map_free(&map);
}

static void equal_strings_are_interned_once(void **state)
{
	struct wl_pool pool = { 0 };
	const char *first = wl_intern_string(&pool, "vfs_read");

	(void)state;
	assert_ptr_equal(wl_intern(&pool, "vfs_readv", 8), first);
	assert_string_equal(wl_intern_string(&pool, "vfs_readv"), "vfs_readv");
	wl_pool_free(&pool);
}

static void percentiles_are_within_one_percent(void **state)
{
	static uint64_t values[2000];

	(void)state;
	for (uint64_t round = 1, seed = 1; round <= 40; round++) {
		size_t count = 1 + next_random(&seed) % ARRAY_SIZE(values);
		struct wl_histogram histogram = { 0 };

		for (size_t i = 0; i < count; i++) {
			values[i] = next_random(&seed) % (UINT64_C(1) << round);
			assert_int_equal(wl_histogram_add(&histogram, values[i]), 0);
		}
		qsort(values, count, sizeof(*values), ascending);
		for (unsigned int percent = 1; percent <= 100; percent++) {
			uint64_t exact = values[(count * percent + 99) / 100 - 1];

			assert_in_range(wl_histogram_percentile(&histogram, percent), exact,
					exact + exact / 100);
		}
		wl_histogram_free(&histogram);
	}
}

static void text_stays_text(void **state)
{
	static const char name[] = "a\033[2J\n\xff\xc2\x9b\xc3\xa9\"<\xed\xa0\x80";
	static char out[WL_ESCAPED_SIZE(sizeof(name))];

	(void)state;
	wl_escape_terminal(out, name, strlen(name));
	assert_string_equal(out, "a\\x1b[2J\\x0a\\xff\\xc2\\x9b\xc3\xa9\"<\\xed\\xa0\\x80");
	wl_escape_json(out, name, strlen(name));
	assert_string_equal(
		out, "a\\u001b[2J\\u000a\\ufffd\\u009b\xc3\xa9\\\"\\u003c\\ufffd\\ufffd\\ufffd");
}

static void times_are_read_exactly(void **state)
{
	static const char *const wrong[] = { "",	"2",	 "ms",		"-1ms",
					     "1.5.2ms", "1e3us", "99999999999h" };
	uint64_t value;

	(void)state;
	assert_true(parse_time("1.5ms", &value) && value == 1500000);
	assert_true(parse_time("0.25h", &value) && value == 900 * NS_PER_S);
	assert_true(parse_seconds("123456789.000000001", &value) &&
		    value == UINT64_C(123456789000000001));
	assert_true(parse_size("1.5M", &value) && value == 1572864);
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		assert_false(parse_time(wrong[i], &value));
}

static void cpu_lists_are_read_whole(void **state)
{
	static const char *const wrong[] = { "", "1,", "3-1", "1-", "a", "8192", "1 2" };
	struct cpu_list cpus = { 0 };

	(void)state;
	assert_true(parse_cpus("0,9-10", &cpus));
	for (int cpu = 0; cpu < 16; cpu++)
		assert_int_equal(cpu_list_has(&cpus, cpu), cpu == 0 || cpu == 9 || cpu == 10);
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		assert_false(parse_cpus(wrong[i], &cpus));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_map_agrees_with_an_array),
		cmocka_unit_test(equal_strings_are_interned_once),
		cmocka_unit_test(percentiles_are_within_one_percent),
		cmocka_unit_test(text_stays_text),
		cmocka_unit_test(times_are_read_exactly),
		cmocka_unit_test(cpu_lists_are_read_whole),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
