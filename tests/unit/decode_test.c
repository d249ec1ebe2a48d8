// SPDX-License-Identifier: GPL-2.0-or-later
/* Pages, formats and records, well made and not; and the cursor and heap beneath them. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

#include <cmocka.h>

#include "base/heap.h"
#include "decode/decoder.h"

#define FIELD(declaration, offset, size) \
	"\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\tsigned:0;\n"
#define TASK_FIELDS \
	FIELD("char comm[TASK_COMM_LEN]", 8, 16) FIELD("pid_t pid", 24, 4) FIELD("int prio", 60, 4)

static const struct wl_layout layout = { WL_HOST_BIG_ENDIAN, 8 };
static struct wl_trace *trace;
static struct wl_decoder *decoder;
static struct wl_event event;
static unsigned int seed = 1;

static union {
	uint8_t bytes[64];
	uint32_t words[16];
	uint64_t longs[8];
	uint16_t id;
} record;

static int set_up(void **state)
{
	(void)state;
	trace = wl_trace_new();
	decoder = wl_decoder_new(trace, layout);
	memset(&record, 0, sizeof(record));
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	wl_decoder_free(decoder);
	wl_trace_close(trace);
	return 0;
}

/* Makes @record one of a new type with these fields, and decodes it. */
static int decode(const char *system, const char *name, const char *fields)
{
	char text[2048];
	int length = snprintf(text, sizeof(text), "name: %s\nID: %d\nformat:\n%s\n%s", name,
			      ++record.id, FIELD("int common_pid", 4, 4), fields);

	assert_int_equal(wl_decoder_add_format(decoder, system, text, length), 0);
	return wl_decode(decoder, &record, sizeof(record), &event);
}

static void print_field(const struct wl_field *field, void *out)
{
	if (field->type == WL_FIELD_TEXT)
		fprintf(out, "%s=%.*s ", field->name, (int)field->length, field->text);
	else
		fprintf(out, "%s=%lld ", field->name, (long long)field->number);
}

static const char *shown_fields(void)
{
	static char text[65536];
	FILE *out = fmemopen(text, sizeof(text), "w");

	text[0] = '\0';
	wl_decode_fields(decoder, print_field, out);
	fclose(out);
	return text;
}

static void cursor_stays_overrun(void **state)
{
	struct wl_cursor cursor = wl_cursor_over("\1\2ab\0cd", 7, !WL_HOST_BIG_ENDIAN);

	(void)state;
	assert_int_equal(wl_cursor_u16(&cursor), 0x102);
	assert_string_equal(wl_cursor_string(&cursor), "ab");
	assert_false(cursor.overrun);
	assert_string_equal(wl_cursor_string(&cursor), "");
	assert_int_equal(wl_cursor_number(&cursor, 1), 0);
	assert_true(cursor.overrun);
}

static void heap_is_sorted_and_stable(void **state)
{
	struct wl_heap_entry last = { 0 };
	struct wl_heap heap = { 0 };
	int popped = 0;

	(void)state;
	for (int i = 0; i < 300; i++)
		assert_int_equal(wl_heap_push(&heap, rand_r(&seed) % 20, i, NULL), 0);
	for (const struct wl_heap_entry *top; (top = wl_heap_top(&heap));) {
		assert_true(top->key > last.key ||
			    (top->key == last.key && top->order >= last.order));
		last = *top;
		if (rand_r(&seed) % 4) {
			wl_heap_rekey(&heap, top->key + rand_r(&seed) % 3);
		} else {
			wl_heap_pop(&heap);
			popped++;
		}
	}
	assert_int_equal(popped, 300);
	wl_heap_free(&heap);
}

/* A 64-bit kernel sign-extends the flags, and has no room for a count on a full page. */
static void page_tells_of_loss_before_a_time_extend(void **state)
{
	static const uint8_t data[] = {
		100, 0, 0, 0, 0, 0, 0, 0, 20, 0, 0, 0x80, 0xff, 0xff, 0xff, 0xff, /* the header */
		30,  0, 0, 0, 1, 0, 0, 0,					  /* 2^27 later */
		34,  0, 0, 0, 1, 2, 3, 4, 5,  6, 7, 8, /* two words, 1 later */
	};
	struct wl_page page;

	(void)state;
	assert_true(wl_page_open(&page, data, sizeof(data), (struct wl_layout){ false, 8 }));
	assert_int_equal(page.lost, WL_UNKNOWN);
	assert_int_equal(wl_page_next(&page), 1);
	assert_int_equal(page.ts, 101 + (1 << 27));
	assert_int_equal(page.size, 8);
	assert_int_equal(wl_page_next(&page), 0);
	assert_false(wl_page_open(&page, data, sizeof(data) - 1, (struct wl_layout){ false, 8 }));
}

static void random_pages_stay_in_bounds(void **state)
{
	int records = 0;

	(void)state;
	for (int round = 0; round < 20000; round++) {
		struct wl_page fast, slow;
		uint8_t data[256] = { [8] = rand_r(&seed) % 240 };
		int ret;

		for (size_t i = 16; i < sizeof(data); i++)
			data[i] = rand_r(&seed) % 2 ? rand_r(&seed) % 64 : 0;
		assert_true(
			wl_page_open(&fast, data, sizeof(data), (struct wl_layout){ false, 8 }));
		slow = fast;
		for (; (ret = wl_page_next(&fast)) > 0; records++) {
			assert_int_equal(wl_page_next_slow(&slow), 1);
			assert_true(slow.ts == fast.ts && slow.record == fast.record);
			assert_in_range(fast.size, 8, data + 16 + data[8] - fast.record);
		}
		assert_int_equal(wl_page_next_slow(&slow), ret);
	}
	assert_true(records > 1000);
}

static void common_fields(void **state)
{
	(void)state;
	record.bytes[2] = 0x0d;
	record.bytes[3] = 0x12;
	record.words[1] = 57;
	assert_int_equal(decode("any", "thing", ""), 0);
	assert_string_equal(event.name, "any:thing");
	assert_int_equal(event.kind, WL_OTHER);
	assert_int_equal(event.tid, 57);
	assert_int_equal(event.flags,
			 WL_HAS_FLAGS | WL_IN_IRQS_OFF | WL_NEED_RESCHED | WL_IN_HARDIRQ);
	assert_int_equal(event.preempt_count, 2);
}

static void fields_of_every_placement(void **state)
{
	static const char strings[] = "0x1234 : \"constant\"\n";

	(void)state;
	assert_int_equal(wl_decoder_add_strings(decoder, strings, strlen(strings)), 0);
	record.words[2] = 4 << 16 | 48;
	record.words[3] = 99 << 16 | 45;
	record.words[4] = record.words[5] = -2;
	record.longs[3] = 0x1234;
	memcpy(&record.bytes[48], "eth0 and a tail!", 16);
	decode("any", "thing",
	       FIELD("__data_loc char[] name", 8, 4) FIELD(
		       "__rel_loc char[] cut", 12,
		       4) "\tfield:int negative;\toffset:16;\tsize:4;\tsigned:1;\n" FIELD("u32 list[2]",
											  16, 8)
		       FIELD("const char * why", 24, 8) FIELD("char rest[]", 59, 0));
	assert_string_equal(shown_fields(),
			    "name=eth0 cut=il! negative=-2 "
			    "list={0xfffffffe,0xfffffffe} why=constant rest=tail! ");
}

static void task_events(void **state)
{
	(void)state;
	strcpy((char *)&record.bytes[8], "/usr/bin/player");
	record.words[6] = 57;
	record.words[7] = 3;
	record.words[15] = 120;
	decode("sched", "sched_migrate_task", TASK_FIELDS FIELD("int dest_cpu", 28, 4));
	assert_true(event.kind == WL_MIGRATE && event.wakeup.target_cpu == 3);
	assert_true(event.wakeup.task.tid == 57 && event.wakeup.task.prio == 120);
	decode("sched", "sched_pi_setprio", TASK_FIELDS FIELD("int newprio", 28, 4));
	assert_true(event.kind == WL_SET_PRIO && event.task.prio == 3);
	decode("sched", "sched_stat_iowait", TASK_FIELDS FIELD("u32 delay", 28, 4));
	assert_true(event.sleep_stat.state == 'D' && event.sleep_stat.iowait);
	assert_int_equal(event.sleep_stat.delay_ns, 3);
	decode("sched", "sched_process_exec",
	       FIELD("char filename[16]", 8, 16) FIELD("pid_t pid", 24, 4));
	assert_int_equal(event.kind, WL_RENAME);
	assert_string_equal(event.task.comm, "player");
	decode("sched", "sched_wakeup", TASK_FIELDS FIELD("int success", 32, 4));
	assert_int_equal(event.kind, WL_OTHER);
}

static void interrupts_and_stacks(void **state)
{
	(void)state;
	record.words[2] = 3;
	record.longs[2] = record.longs[3] = record.longs[4] = record.longs[5] = 0x1000;
	decode("irq_vectors", "local_timer_exit", FIELD("int vector", 8, 4));
	assert_int_equal(event.kind, WL_IRQ_EXIT);
	assert_string_equal(event.irq.name, "local_timer");
	decode("irq", "softirq_entry", FIELD("unsigned int vec", 8, 4));
	assert_string_equal(event.irq.name, "NET_RX");
	/* The record is shorter than the declared array. */
	decode("ftrace", "kernel_stack",
	       FIELD("int size", 8, 4) FIELD("unsigned long caller[8]", 16, 64));
	assert_true(event.kind == WL_STACK && event.stack.depth == 3 &&
		    event.stack.ips[2] == 0x1000);
}

static void formats_that_do_not_fit(void **state)
{
	(void)state;
	assert_int_equal(wl_decode(decoder, &record, sizeof(record), &event), -EBADMSG);
	assert_int_equal(decode("any", "long", FIELD("u64 far", 60, 8)), -EBADMSG);
	assert_int_equal(decode("sched", "sched_switch", TASK_FIELDS), 0);
	assert_int_equal(event.kind, WL_OTHER);
	assert_int_equal(trace->warnings.count, 1);
}

static void damaged_formats_are_safe(void **state)
{
	static const char noise[] = "[]*;:_ \t\n\"(09ax\377";
	int decoded = 0;

	(void)state;
	for (int round = 0; round < 300; round++) {
		char fields[] = TASK_FIELDS FIELD("__data_loc char[] name", 28, 4)
			FIELD("const char * why", 32, 8) FIELD("u16 list[4]", 40, 8);

		for (int i = 0; i < 3; i++)
			fields[rand_r(&seed) % strlen(fields)] =
				noise[rand_r(&seed) % strlen(noise)];
		for (size_t i = 2; i < sizeof(record); i++)
			record.bytes[i] = rand_r(&seed);
		decoded += !decode("sched", "sched_waking", fields) && shown_fields()[0];
	}
	assert_true(decoded > 200);
}

static void words_special_to_the_library_spoil_no_other_field(void **state)
{
	static const char *const words[] = { "LOCAL_PR_FMT",  "STA_PR_FMT", "VIF_PR_FMT",
					     "__attribute__", "__data_loc", "__rel_loc",
					     "special" };
	char fields[512];

	(void)state;
	for (size_t i = 0; i < 2 * ARRAY_SIZE(words); i++) {
		snprintf(fields, sizeof(fields), FIELD("%s %s", 40, 4) TASK_FIELDS,
			 i % 2 ? words[i / 2] : "int", i % 2 ? "odd" : words[i / 2]);
		assert_int_equal(decode("sched", "sched_waking", fields), 0);
		assert_int_equal(event.kind, WL_WAKING);
	}
}

#define DECODER_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cursor_stays_overrun),
		cmocka_unit_test(heap_is_sorted_and_stable),
		cmocka_unit_test(page_tells_of_loss_before_a_time_extend),
		cmocka_unit_test(random_pages_stay_in_bounds),
		DECODER_TEST(common_fields),
		DECODER_TEST(fields_of_every_placement),
		DECODER_TEST(task_events),
		DECODER_TEST(interrupts_and_stacks),
		DECODER_TEST(formats_that_do_not_fit),
		DECODER_TEST(damaged_formats_are_safe),
		DECODER_TEST(words_special_to_the_library_spoil_no_other_field),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
