// SPDX-License-Identifier: GPL-2.0-or-later
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include "summary/chance.h"

#include <cmocka.h>

#define RATE(hits, of) ((struct wl_rate){ hits, of })

/* The lady tasting tea, from Fisher's "The Design of Experiments". */
static void known_values(void **state)
{
	(void)state;
	assert_float_equal(wl_chance_of_excess(RATE(4, 4), RATE(0, 4)), 1.0 / 70, 1e-7);
	assert_float_equal(wl_chance_of_excess(RATE(3, 4), RATE(1, 4)), 17.0 / 70, 1e-7);
	assert_float_equal(wl_chance_of_excess(RATE(0, 0), RATE(0, 0)), 1, 1e-7);
	assert_float_equal(wl_chance_of_excess(RATE(5, 9), RATE(0, 0)), 1, 1e-7);
	assert_int_equal(wl_clean_windows_needed(RATE(1, 100)), 1900);
	assert_true(wl_is_commoner(RATE(5010000, 10000000), RATE(5000000, 10000000)));
	assert_false(wl_is_commoner(RATE(5001000, 10000000), RATE(5000000, 10000000)));
}

/* Every way to pick the hits from the windows of both recordings. */
static double by_counting(struct wl_rate a, struct wl_rate b)
{
	unsigned int ways = 0, excesses = 0;

	for (unsigned int set = 0; set < 1U << (a.of + b.of); set++) {
		if ((uint64_t)__builtin_popcount(set) != a.hits + b.hits)
			continue;
		ways++;
		excesses += (uint64_t)__builtin_popcount(set & ((1U << a.of) - 1)) >= a.hits;
	}
	return ways ? (double)excesses / ways : -1;
}

static void agrees_with_counting(void **state)
{
	unsigned int seed = 1;

	(void)state;
	for (int i = 0; i < 300; i++) {
		struct wl_rate a = { .of = rand_r(&seed) % 8 }, b = { .of = rand_r(&seed) % 8 };

		a.hits = rand_r(&seed) % (a.of + 1);
		b.hits = rand_r(&seed) % (b.of + 1);
		assert_float_equal(wl_chance_of_excess(a, b), by_counting(a, b), 1e-6);
		if (!a.hits)
			continue;
		assert_true(wl_is_commoner(a, RATE(0, wl_clean_windows_needed(a))));
		assert_false(wl_is_commoner(a, RATE(0, wl_clean_windows_needed(a) - 1)));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(known_values),
		cmocka_unit_test(agrees_with_counting),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
