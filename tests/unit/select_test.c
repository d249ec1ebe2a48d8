// SPDX-License-Identifier: GPL-2.0-or-later
/* Which task a number means, where tasks have two ids. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "read/open.h"
#include "state/select.h"

/* Host task 5 runs. Tasks 69/5 and 70/6 are in one container, 80/1 and 90/1 in two others. */
static struct wl_trace *open_trace(bool contained)
{
	static const int ids[][2] = { { 69, 5 }, { 70, 6 }, { 90, 1 }, { 80, 1 } };
	int fd = memfd_create("trace", 0);
	struct wl_trace *trace;
	struct wl_error error;
	char path[64];

	dprintf(fd, "a-5 [000] d..2. 1.000000: sched_switch: prev_comm=a prev_pid=5 prev_prio=120 "
		    "prev_state=S ==> next_comm=b next_pid=69 next_prio=120\n");
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	assert_int_equal(wl_trace_open(&(struct wl_open_options){ .paths = &(const char *){ path },
								  .path_count = 1 },
				       &trace, &error),
			 0);
	close(fd);
	for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
		assert_int_equal(wl_trace_set_ns_tid(trace, ids[i][0], ids[i][1]), 0);
	if (contained)
		assert_int_equal(wl_trace_add_fact(trace, WL_FACT_PID_NAMESPACE, "1"), 0);
	return trace;
}

/* @wanted is the one task that @text selects, or -errno. */
static void expect(bool contained, const char *text, int wanted, bool warns)
{
	struct wl_trace *trace = open_trace(contained);
	size_t warnings = trace->warnings.count;
	struct wl_selection selection = { 0 };
	struct wl_error error;

	assert_int_equal(wl_selection_add(&selection, text), 0);
	assert_int_equal(wl_selection_resolve(&selection, trace, &error), WL_MIN(wanted, 0));
	for (int tid = 1; wanted > 0 && tid < 100; tid++) {
		struct wl_task_id task = { .tid = tid,
					   .ns_tid = wl_trace_ns_tid(trace, tid),
					   .comm = "name" };

		assert_int_equal(wl_selection_matches(&selection, &task), tid == wanted);
	}
	assert_int_equal(trace->warnings.count - warnings, warns);
	wl_selection_free(&selection);
	wl_trace_close(trace);
}

static void recorded_on_the_host(void **state)
{
	(void)state;
	expect(false, "69", 69, false);
	expect(false, "5", 5, true);
	expect(false, "69/5", 69, false);
	expect(false, "6", 70, true);
	expect(false, "1", -EINVAL, false);
	expect(false, "90/1", 90, false);
}

static void recorded_in_a_container(void **state)
{
	(void)state;
	expect(true, "5", 69, false);
	expect(true, "69", 69, false);
	expect(true, "5/0", 5, false);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(recorded_on_the_host),
		cmocka_unit_test(recorded_in_a_container),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
