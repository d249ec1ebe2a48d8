// SPDX-License-Identifier: GPL-2.0-or-later
/* Whatever the names and ids, a task filter matches them, fits a trigger and is only a filter. */
#include <fnmatch.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "capture/watch_filter.h"

#define ROUNDS 2000
#define MAX_FILTER_LENGTH 3700

static void expect(struct wl_watched watched, const char *wanted)
{
	char *filter = wl_watch_filter(&watched, "pid", "comm");

	assert_string_equal(filter, wanted);
	free(filter);
}

static void plain_choices(void **state)
{
	const char *const names[] = { "audio*", "a-name-that-is-too-long" };

	(void)state;
	expect((struct wl_watched){ .everyone = true }, "pid > 0");
	expect((struct wl_watched){ 0 }, "pid < 0");
	expect((struct wl_watched){ .tids = (int[]){ 5, 7, 8, 9 }, .tid_count = 4 },
	       "pid == 5 || (pid >= 7 && pid <= 9)");
	expect((struct wl_watched){ .names = names, .name_count = 2 },
	       "(comm ~ \"audio*\" && pid > 0) || (comm ~ \"a-name-that-is-\" && pid > 0)");
}

static void any_name_stays_a_pattern_that_matches_it(void **state)
{
	unsigned int seed = 1;

	(void)state;
	for (int round = 0; round < ROUNDS; round++) {
		char name[16] = "", *filter, *glob, *end;
		const char *names[] = { name };

		for (int i = rand_r(&seed) % 15; i >= 0; i--)
			name[i] = (char)(1 + rand_r(&seed) % (round % 2 ? 127 : 255));
		filter = wl_watch_filter(&(struct wl_watched){ .names = names, .name_count = 1 },
					 "pid", "comm");
		glob = strchr(filter, '"') + 1;
		end = strchr(glob, '"');
		assert_string_equal(end, "\" && pid > 0)");
		*end = '\0';
		assert_null(strpbrk(glob, " \t\n'\\:!#&|()"));
		assert_int_equal(fnmatch(glob, name, 0), 0);
		free(filter);
	}
}

static bool covers(const char *filter, int tid)
{
	for (const char *at = filter; (at = strstr(at, "= ")); at++) {
		long number = strtol(at + 2, NULL, 10);

		if (at[-1] == '=' && number == tid)
			return true;
		if (at[-1] == '>' && number <= tid &&
		    tid <= strtol(strstr(at, "<= ") + 3, NULL, 10))
			return true;
	}
	return false;
}

static void many_tasks_fit_and_none_is_left_out(void **state)
{
	const char *names[WL_MAX_WATCHED_NAMES];
	unsigned int seed = 2;
	char long_glob[200];
	int tids[500];

	(void)state;
	snprintf(long_glob, sizeof(long_glob), "%0190d*", 1);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		names[i] = long_glob;
	for (size_t count = 1; count <= ARRAY_SIZE(tids); count += 7) {
		struct wl_watched watched = { false, names, ARRAY_SIZE(names), tids, count };
		char *filter;

		for (size_t i = 0; i < count; i++)
			tids[i] = (i ? tids[i - 1] : 1000000) + 1 + rand_r(&seed) % (1 << i % 12);
		filter = wl_watch_filter(&watched, "common_pid", "prev_comm");
		assert_in_range(strlen(filter), 1, MAX_FILTER_LENGTH);
		for (size_t i = 0; i < count; i++)
			assert_true(covers(filter, tids[i]));
		free(filter);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(plain_choices),
		cmocka_unit_test(any_name_stays_a_pattern_that_matches_it),
		cmocka_unit_test(many_tasks_fit_and_none_is_left_out),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
