// SPDX-License-Identifier: GPL-2.0-or-later
/* A module's time is never given to another module. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "model/symbols.h"
#include "proc/kallsyms.h"

#define CORE "ffffffff81000000 T _stext\nffffffff81000100 T schedule\nffffffff82000000 D data\n"
#define OLD "ffffffffc0000000 t old_probe\t[old]\n"
#define FIRST "ffffffffc0004000 t first_work\t[first]\n"
#define SECOND "ffffffffc0004000 t second_work\t[second]\n"
#define PROGRAM "ffffffffc0008000 t bpf_prog_filter\t[bpf]\n"
#define IN_OLD 0xffffffffc0000010
#define IN_EITHER 0xffffffffc0004010
#define IN_PROGRAM 0xffffffffc0008010

static struct wl_kallsyms kallsyms;
static struct wl_notes warnings;

static void read_at(uint64_t now_ns, const char *text)
{
	int fd = memfd_create("kallsyms", 0);
	static char path[32];

	assert_int_equal(write(fd, text, strlen(text)), strlen(text));
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	kallsyms.path = path;
	assert_int_equal(wl_kallsyms_read(&kallsyms, now_ns), 0);
	close(fd);
}

static void expect_name(uint64_t from_ns, uint64_t to_ns, uint64_t address, const char *name)
{
	struct wl_symbol_text *names = wl_kallsyms_names(&kallsyms, from_ns, to_ns, &warnings);
	struct wl_symbols *symbols = wl_symbols_new();
	const struct wl_symbol *symbol;
	struct wl_error error;

	assert_int_equal(wl_symbols_feed(symbols, names->text, strlen(names->text), &error), 0);
	assert_int_equal(wl_symbols_feed(symbols, "", 0, &error), 0);
	symbol = wl_symbols_find(symbols, address);
	assert_string_equal(symbol ? symbol->name : "none", name);
	wl_symbols_free(symbols);
	wl_symbol_text_release(names);
}

static void a_module_keeps_its_names_after_it_has_gone(void **state)
{
	(void)state;
	read_at(10, CORE OLD);
	wl_kallsyms_note(&kallsyms, "first", true, 20);
	assert_true(kallsyms.stale);
	read_at(30, CORE FIRST OLD);
	wl_kallsyms_note(&kallsyms, "first", false, 40);
	wl_kallsyms_note(&kallsyms, "old", false, 45);
	read_at(50, CORE);
	expect_name(0, 50, IN_EITHER, "first_work");
	expect_name(0, 50, IN_OLD, "old_probe");
	assert_int_equal(warnings.count, 0);
}

static void one_that_was_never_read_is_not_given_to_its_neighbour(void **state)
{
	(void)state;
	read_at(10, CORE OLD);
	wl_kallsyms_note(&kallsyms, "first", true, 20);
	wl_kallsyms_note(&kallsyms, "first", false, 25);
	read_at(30, CORE OLD);
	expect_name(0, 30, IN_EITHER, "none");
	expect_name(0, 30, IN_OLD, "old_probe");
	assert_non_null(strstr(warnings.texts[0], "module first"));

	wl_kallsyms_note(&kallsyms, "second", true, 40);
	read_at(50, CORE SECOND OLD);
	expect_name(0, 50, IN_EITHER, "none");
	expect_name(35, 50, IN_EITHER, "second_work");
}

static void two_at_one_address_are_told_apart_by_time_or_not_at_all(void **state)
{
	(void)state;
	read_at(10, CORE FIRST OLD);
	wl_kallsyms_note(&kallsyms, "first", false, 20);
	wl_kallsyms_note(&kallsyms, "second", true, 30);
	read_at(40, CORE SECOND OLD);
	expect_name(0, 15, IN_EITHER, "first_work");
	expect_name(25, 40, IN_EITHER, "second_work");
	assert_int_equal(warnings.count, 0);
	expect_name(0, 40, IN_EITHER, "none");
	assert_int_equal(warnings.count, 2);
}

static void generated_code_is_named_only_by_a_later_reading(void **state)
{
	(void)state;
	read_at(10, CORE FIRST PROGRAM);
	expect_name(0, 10, IN_PROGRAM, "bpf_prog_filter");
	expect_name(0, 20, IN_PROGRAM, "none");
	expect_name(0, 20, IN_EITHER, "first_work");
}

static int forget(void **state)
{
	(void)state;
	wl_kallsyms_free(&kallsyms);
	wl_notes_free(&warnings);
	warnings = (struct wl_notes){ 0 };
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(a_module_keeps_its_names_after_it_has_gone, forget),
		cmocka_unit_test_teardown(one_that_was_never_read_is_not_given_to_its_neighbour,
					  forget),
		cmocka_unit_test_teardown(two_at_one_address_are_told_apart_by_time_or_not_at_all,
					  forget),
		cmocka_unit_test_teardown(generated_code_is_named_only_by_a_later_reading, forget),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
