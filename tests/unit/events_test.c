// SPDX-License-Identifier: GPL-2.0-or-later
/* Every row of the table of events fills the model alike from a record and from text. */
#include <inttypes.h>
#include <linux/futex.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>

#include <cmocka.h>

#include "decode/decoder.h"
#include "kernel/events.h"
#include "read/open.h"

#define FIELD_BYTES 16
#define FUNCTION_ADDRESS UINT64_C(0xffffffff81000040)

static const struct wl_query everything = { .kinds = WL_ALL_KINDS };
static struct wl_error error;
static struct wl_trace *trace;

/* The first event of a text that is one line, @body after the columns. */
static const struct wl_event *from_text(const char *flags, const char *body)
{
	int fd = memfd_create("text", 0);
	char path[32];
	const char *paths[] = { path };
	const struct wl_event *event;

	dprintf(fd, "sh-7 [000] %s 1.000000: %s\n", flags, body);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	wl_trace_close(trace);
	if (wl_trace_open(&(struct wl_open_options){ .paths = paths, .path_count = 1 }, &trace,
			  &error))
		fail_msg("%s: %s", body, error.text);
	assert_int_equal(trace->source->ops->start(trace->source, &everything, &error), 0);
	do
		assert_int_equal(trace->source->ops->next(trace->source, &event, &error), 1);
	while (!event->raw);
	return event;
}

static int tear_down(void **state)
{
	(void)state;
	wl_trace_close(trace);
	trace = NULL;
	return 0;
}

static bool is_int(enum wl_value value)
{
	return value >= WL_VALUE_INT && value <= WL_VALUE_CPU;
}

/* Each field gets a number of its own, which reads the same in decimal and hexadecimal. */
static uint64_t number_for(const struct wl_event_row *row, const struct wl_row_field *field)
{
	return field->value == WL_VALUE_FUNCTION ? FUNCTION_ADDRESS :
						   (uint64_t)(1 + field - row->fields);
}

static void check_members(const struct wl_event_row *row, const struct wl_event *event,
			  struct wl_symbols *symbols)
{
	assert_int_equal(event->kind, row->kind);
	wl_for_each_row_field(field, row) {
		const void *member = (const char *)event + field->member;
		uint64_t wanted = number_for(row, field);

		if (!field->name[0] || !field->member || field->value == WL_VALUE_FUNCTION_OFFSET)
			continue;
		if (is_int(field->value))
			assert_int_equal(*(const int *)member, wanted);
		else if (field->value == WL_VALUE_BOOL)
			assert_true(*(const bool *)member);
		else if (field->value == WL_VALUE_STRING)
			assert_string_equal(*(const char *const *)member, "word");
		else if (wl_value_is_text(field->value))
			assert_string_equal(member, "word");
		else if (field->value == WL_VALUE_FUNCTION)
			assert_string_equal(
				wl_symbols_get(symbols, *(const uint64_t *)member)->name,
				"0xffffffff81000040");
		else
			assert_int_equal(*(const uint64_t *)member, wanted);
	}
}

static void put_number(uint8_t *at, size_t size, uint64_t number, bool big_endian)
{
	for (size_t i = 0; i < size; i++)
		at[big_endian ? size - 1 - i : i] = number >> 8 * i;
}

static void check_record(const struct wl_event_row *row, bool big_endian)
{
	const char *name = strchr(row->name, ':') + 1;
	uint8_t record[8 + FIELD_BYTES * WL_ROW_FIELDS] = { 0 };
	char format[2048], system[64], *at = format;
	struct wl_trace *own = wl_trace_new();
	struct wl_decoder *decoder = wl_decoder_new(own, (struct wl_layout){ big_endian, 8 });
	struct wl_event event;

	at += sprintf(at, "name: %s\nID: 0\nformat:\n", name);
	wl_for_each_row_field(field, row) {
		size_t offset = 8 + FIELD_BYTES * (field - row->fields);
		bool is_text = wl_value_is_text(field->value);
		size_t size = is_text ? FIELD_BYTES : is_int(field->value) ? 4 : 8;

		at += sprintf(at, "\tfield:%s %s%s;\toffset:%zu;\tsize:%zu;\tsigned:0;\n",
			      is_text ? "char" : "long", field->name, is_text ? "[16]" : "", offset,
			      size);
		if (is_text)
			memcpy(record + offset, "word", sizeof("word"));
		else
			put_number(record + offset, size, number_for(row, field), big_endian);
	}
	snprintf(system, sizeof(system), "%.*s", (int)(name - 1 - row->name), row->name);
	assert_int_equal(wl_decoder_add_format(decoder, system, format, at - format), 0);
	assert_int_equal(wl_decode(decoder, record, sizeof(record), &event), 0);
	check_members(row, &event, own->symbols);
	wl_decoder_free(decoder);
	wl_trace_close(own);
}

static void every_row_from_a_record(void **state)
{
	(void)state;
	for (size_t i = 0; i < wl_event_row_count; i++) {
		assert_ptr_equal(wl_event_row(wl_event_rows[i].name), &wl_event_rows[i]);
		check_record(&wl_event_rows[i], false);
		check_record(&wl_event_rows[i], true);
	}
}

/*
 * Calls and stacks have layouts of their own in text: see cli/text.test. The timerlat tracer's
 * events are told again as others: see cli/timerlat.test.
 */
static void every_row_from_text(void **state)
{
	(void)state;
	for (const struct wl_event_row *row = wl_event_rows;
	     row < wl_event_rows + wl_event_row_count; row++) {
		const struct wl_event *event;
		char body[1024], *at = body;

		if (WL_KIND(row->kind) &
		    (WL_CALL_KINDS | WL_KIND(WL_STACK) | WL_KIND(WL_USER_STACK) |
		     WL_KIND(WL_TIMERLAT) | WL_KIND(WL_NOISE)))
			continue;
		at += sprintf(at, "%s:", strchr(row->name, ':') + 1);
		wl_for_each_row_field(field, row) {
			if (!field->name[0])
				continue;
			at += sprintf(at, " %s=", field->printed ?: field->name);
			at += wl_value_is_text(field->value) ?
				      sprintf(at, "word") :
				      sprintf(at, "0x%" PRIx64, number_for(row, field));
		}
		event = from_text(".....", body);
		assert_string_equal(event->name, row->name);
		check_members(row, event, trace->symbols);
	}
}

static void derived_members(void **state)
{
	const struct wl_event *event;

	(void)state;
	event = from_text(".....", "sys_futex(uaddr: 7f00, op: 189, val: 0, utime: 7ffc10)");
	assert_true(event->futex.op == FUTEX_WAIT_BITSET && event->futex.has_timeout);
	event = from_text(".....", "sys_futex(uaddr: 0x7f00, op: 0x80, val: 2, utime: 0)");
	assert_true(event->futex.op == FUTEX_WAIT && !event->futex.has_timeout);
	event = from_text(".....",
			  "sys_enter_futex: op=FUTEX_LOCK_PI|FUTEX_PRIVATE_FLAG uaddr=0x10");
	assert_int_equal(event->futex.op, FUTEX_LOCK_PI);
	assert_int_equal(from_text(".....", "sys_enter_futex: op=FUTEX_NEW")->futex.op, -1);
	assert_int_equal(from_text(".....", "sys_futex_waitv(waiters: 7f00)")->futex.op, -1);
	assert_int_equal(from_text(".....", "sys_sched_yield()")->kind, WL_YIELD);
	event = from_text(".....", "hrtimer_start: hrtimer=1 function=f expires=90");
	assert_int_equal(event->timer.softexpires_ns, 90);
	event = from_text(".....", "cpu_idle: state=4294967295 cpu_id=0");
	assert_true(!event->idle.entering && event->idle.state == -1);
	assert_int_equal(from_text(".....", "task_rename: oldcomm=a newcomm=b")->task.tid, 7);
}

static void printed_as_prose(void **state)
{
	const struct wl_event *event;

	(void)state;
	event = from_text(".....", "workqueue_queue_work: work struct=00000000c0ffee00 "
				   "function=vmstat_update workqueue=mm req_cpu=0 cpu=0");
	assert_int_equal(event->work.id, 0xc0ffee00);
	event = from_text(".....", "workqueue_execute_start: work struct 00000000c0ffee00: "
				   "function vmstat_update");
	assert_int_equal(event->work.id, 0xc0ffee00);
	assert_string_equal(wl_symbols_get(trace->symbols, event->work.function)->name,
			    "vmstat_update");
	event = from_text(".....", "workqueue_execute_end: work struct 0xc0ffee00");
	assert_true(event->work.id == 0xc0ffee00 && !event->work.function);
	event = from_text(".....", "csd_function_entry: func=flush_tlb_func, csd=00000000c0ffee00");
	assert_string_equal(wl_symbols_get(trace->symbols, event->cross_call.function)->name,
			    "flush_tlb_func");
	event = from_text(".....", "block_rq_complete: 259,3 WS () 2048 + 8 [0]");
	assert_int_equal(event->disk.device, 259 << 20 | 3);
}

static void lazy_reschedules(void **state)
{
	static const struct {
		const char *text;
		int flags;
	} cases[] = {
		{ ".l...", WL_NEED_RESCHED_LAZY },
		{ ".L...", WL_NEED_RESCHED_LAZY },
		{ ".b...", WL_NEED_RESCHED_LAZY | WL_NEED_RESCHED },
		{ ".B...", WL_NEED_RESCHED_LAZY | WL_NEED_RESCHED },
		{ "X....", WL_NEED_RESCHED_LAZY },
		{ "d.Lh2..", WL_NEED_RESCHED_LAZY | WL_IN_IRQS_OFF | WL_IN_HARDIRQ },
		{ "bp...", 0 },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_int_equal(from_text(cases[i].text, "a <-b")->flags,
				 WL_HAS_FLAGS | cases[i].flags);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_row_from_a_record),
		cmocka_unit_test_teardown(every_row_from_text, tear_down),
		cmocka_unit_test_teardown(derived_members, tear_down),
		cmocka_unit_test_teardown(printed_as_prose, tear_down),
		cmocka_unit_test_teardown(lazy_reschedules, tear_down),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
