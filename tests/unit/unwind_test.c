// SPDX-License-Identifier: GPL-2.0-or-later
/* Unwinds this program's own stack, from a dump made as the kernel makes one. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

#include "decode/user_stack.h"
#include "proc/maps.h"
#include "unwind/unwinder.h"

#define PLACE __attribute__((noinline))

extern void *__libc_stack_end; /* NOLINT(bugprone-reserved-identifier) */

static struct wl_unwinder unwinder;
static uint64_t registers[17], stack_copy[16384];
static struct wl_user_dump dump;
static volatile int inner_line;

static PLACE __attribute__((no_sanitize("address", "undefined"))) void take_dump(void)
{
#ifdef __x86_64__
	static const int order[] = { REG_RAX, REG_RBX, REG_RCX, REG_RDX, REG_RSI, REG_RDI,
				     REG_RBP, REG_RSP, REG_RIP, REG_R8,	 REG_R9,  REG_R10,
				     REG_R11, REG_R12, REG_R13, REG_R14, REG_R15 };
	static ucontext_t context;
	const volatile uint64_t *word;
	size_t count = 0;

	getcontext(&context);
	for (size_t i = 0; i < ARRAY_SIZE(order); i++)
		registers[i] = context.uc_mcontext.gregs[order[i]];
	memcpy(&word, &context.uc_mcontext.gregs[REG_RSP], sizeof(word));
	while ((const void *)word < __libc_stack_end && count < ARRAY_SIZE(stack_copy))
		stack_copy[count++] = *word++;
	dump = (struct wl_user_dump){ PERF_SAMPLE_REGS_ABI_64, unwinder.arch->perf_mask, registers,
				      stack_copy, count * sizeof(*word) };
#endif
}

static inline __attribute__((always_inline)) void inlined(void)
{
	take_dump(), inner_line = __LINE__;
}

static PLACE void outer(void)
{
	inlined();
}

static int set_up(void **state)
{
	unwinder = (struct wl_unwinder){ .arch = wl_arch_find("x86_64"),
					 .spaces.find_live_file = wl_proc_find_file };
	(void)state;
	outer();
	return wl_proc_read_mappings(&unwinder.spaces);
}

static int tear_down(void **state)
{
	(void)state;
	wl_unwinder_free(&unwinder);
	return 0;
}

static struct wl_user_stack unwind(int pid, const struct wl_user_dump *from)
{
	const struct wl_user_path *path;
	struct wl_user_stack stack;

	if (!dump.stack_size)
		skip();
	assert_int_equal(wl_unwind_dump(&unwinder, pid, from, &path), 0);
	assert_int_equal(wl_unwinder_name(&unwinder, path, &stack), 0);
	return stack;
}

static void names_functions_and_lines(void **state)
{
	struct wl_user_stack stack = unwind(getpid(), &dump);
	char location[64];

	(void)state;
	snprintf(location, sizeof(location), "unwind_test.c:%d", inner_line);
	assert_in_range(stack.depth, 5, 64);
	assert_string_equal(stack.frames[0].function, "take_dump");
	assert_string_equal(stack.frames[1].function, "inlined");
	assert_string_equal(stack.frames[1].location, location);
	assert_string_equal(stack.frames[2].function, "outer");
	assert_string_equal(stack.frames[stack.depth - 1].function, "_start");
}

static void a_short_dump_gives_the_inner_frames_and_says_so(void **state)
{
	struct wl_user_stack whole = unwind(getpid(), &dump);
	struct wl_user_dump cut = dump;

	(void)state;
	for (cut.stack_size = 0; cut.stack_size < dump.stack_size; cut.stack_size += 4) {
		struct wl_user_stack part = unwind(getpid(), &cut);

		assert_in_range(part.depth, 2, whole.depth);
		for (unsigned int i = 0; i + 1 < part.depth; i++)
			assert_ptr_equal(part.frames[i].function, whole.frames[i].function);
		if (part.frames != whole.frames)
			assert_string_equal(part.frames[part.depth - 1].function,
					    WL_TRUNCATED_FRAME);
	}
}

static void a_scrambled_stack_ends(void **state)
{
	static uint64_t scrambled[ARRAY_SIZE(stack_copy)];
	size_t words = dump.stack_size / sizeof(uint64_t);
	struct wl_user_dump damaged = dump;
	unsigned int seed = 1;

	(void)state;
	unwind(getpid(), &dump);
	damaged.stack = scrambled;
	for (int round = 0; round < 200; round++) {
		const struct wl_user_path *path;

		for (size_t i = 0; i < words; i++)
			scrambled[i] = stack_copy[rand_r(&seed) % 4 ? i : rand_r(&seed) % words];
		assert_int_equal(wl_unwind_dump(&unwinder, getpid(), &damaged, &path), 0);
		assert_non_null(path);
	}
}

static void feed(uint32_t type, uint16_t misc, struct wl_task_record task)
{
	assert_int_equal(wl_spaces_feed(&unwinder.spaces, type, misc, &task, sizeof(task)), 0);
}

static void mappings_follow_fork_exec_and_exit(void **state)
{
	const int child = INT32_MAX - 1, thread = INT32_MAX;

	(void)state;
	assert_int_equal(unwind(child, &dump).depth, 0);
	feed(PERF_RECORD_FORK, 0, (struct wl_task_record){ child, getpid(), child, getpid() });
	feed(PERF_RECORD_FORK, 0, (struct wl_task_record){ child, child, thread, child });
	feed(PERF_RECORD_EXIT, 0, (struct wl_task_record){ child, getpid(), child, getpid() });
	assert_ptr_equal(unwind(child, &dump).frames, unwind(getpid(), &dump).frames);
	feed(PERF_RECORD_EXIT, 0, (struct wl_task_record){ child, getpid(), thread, getpid() });
	assert_int_equal(unwind(child, &dump).depth, 0);

	feed(PERF_RECORD_FORK, 0, (struct wl_task_record){ child, getpid(), child, getpid() });
	feed(PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, (struct wl_task_record){ .pid = child });
	assert_int_equal(unwind(child, &dump).depth, 0);
}

static void another_build_of_a_file_is_not_used(void **state)
{
	const struct wl_file_id other = { .build_id = { 1, 2, 3 } };
	struct wl_user_stack stack;
	struct wl_mapping own;

	(void)state;
	unwind(getpid(), &dump);
	own = *wl_spaces_find(&unwinder.spaces, getpid(), (uintptr_t)take_dump);
	own.searched = false;
	assert_int_equal(wl_spaces_map(&unwinder.spaces, getpid(), &own, own.object->path, &other),
			 0);
	stack = unwind(getpid(), &dump);
	assert_int_equal(stack.depth, 2);
	assert_non_null(strstr(stack.frames[0].function, "unwind_test+0x"));
	assert_string_equal(unwinder.missing_file, own.object->path);
}

static void frames_survive_as_text_of_any_size(void **state)
{
	const struct wl_user_frame frames[] = { { "a;b@c\n", "x.c:1" },
						{ "f(int, char)", NULL },
						{ "main", "main.c:20" } };
	struct wl_user_frame back[4];

	(void)state;
	for (size_t size = sizeof(";" WL_TRUNCATED_FRAME); size < 80; size++) {
		char *text = test_malloc(size);
		size_t length =
			wl_user_stack_encode(text, size, &(struct wl_user_stack){ frames, 3 });
		unsigned int depth;

		assert_int_equal(length, strlen(text));
		depth = wl_user_stack_decode(text, back, ARRAY_SIZE(back));
		assert_in_range(depth, 1, 3);
		if (size > 70 || strcmp(back[depth - 1].function, WL_TRUNCATED_FRAME) != 0) {
			assert_int_equal(depth, 3);
			assert_string_equal(back[0].function, "a?b?c?");
			assert_null(back[1].location);
			assert_string_equal(back[2].location, "main.c:20");
		}
		test_free(text);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_functions_and_lines),
		cmocka_unit_test(a_short_dump_gives_the_inner_frames_and_says_so),
		cmocka_unit_test(a_scrambled_stack_ends),
		cmocka_unit_test(mappings_follow_fork_exec_and_exit),
		cmocka_unit_test(another_build_of_a_file_is_not_used),
		cmocka_unit_test(frames_survive_as_text_of_any_size),
	};

	return cmocka_run_group_tests(tests, set_up, tear_down);
}
