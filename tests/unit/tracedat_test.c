// SPDX-License-Identifier: GPL-2.0-or-later
/* Properties of the trace.dat source, on a file from our own writer: any query, any damage. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/cursor.h"
#include "read/format.h"
#include "write/tracedat.h"

#define CPUS 3
#define PAGE_BYTES 1024
#define PAGES 300
#define RECORDS_PER_PAGE 40
#define RECORDS (CPUS * PAGES * RECORDS_PER_PAGE)
#define FIRST_NS 1000000
#define STEP_NS 30
#define FIRST_IP 0x1000

struct record {
	uint32_t header;
	uint16_t id, flags;
	uint32_t pid;
	uint64_t ip;
} __attribute__((packed));

struct page {
	uint64_t ts, commit;
	struct record records[RECORDS_PER_PAGE];
};

struct tally {
	const struct wl_query *query;
	uint64_t last_ns;
	int wanted, others;
};

static unsigned int seed = 1;
static struct wl_error error;
static uint8_t file[1 << 20];
static size_t file_size;

/* The CPUs take turns. All but each 17th event are calls. */
static struct wl_event event_number(int number)
{
	return (struct wl_event){ .ts_ns = FIRST_NS + (uint64_t)number * STEP_NS,
				  .kind = number % 17 ? WL_CALL : WL_OTHER,
				  .call.ip = FIRST_IP + number % 101 };
}

/* @context holds the number of the CPU's next event. */
static ssize_t read_page(void *context, void *out, size_t size, struct wl_error *unused)
{
	int *number = context;
	struct page page = { event_number(*number).ts_ns, sizeof(page.records), { { 0 } } };

	(void)unused;
	if (*number >= RECORDS || size < PAGE_BYTES)
		return 0;
	for (int i = 0; i < RECORDS_PER_PAGE; i++, *number += CPUS) {
		struct wl_event event = event_number(*number);
		uint32_t delta = i ? CPUS * STEP_NS : 0;

		page.records[i].header = WL_HOST_BIG_ENDIAN ? 4 << 27 | delta : delta << 5 | 4;
		page.records[i].id = event.kind == WL_CALL ? 1 : 2;
		page.records[i].ip = event.call.ip;
	}
	memcpy(memset(out, 0, PAGE_BYTES), &page, sizeof(page));
	return PAGE_BYTES;
}

static int store(void *context, const void *data, size_t size, uint64_t at, struct wl_error *unused)
{
	(void)context;
	(void)unused;
	assert_true(at + size <= sizeof(file));
	memcpy(file + at, data, size);
	file_size = WL_MAX(file_size, at + size);
	return 0;
}

static int write_file(void **state)
{
	static const struct wl_tracedat_format formats[] = {
		{ "ftrace", "name: function\nID: 1\nformat:\n"
			    "\tfield:unsigned long ip;\toffset:8;\tsize:8;\tsigned:0;\n" },
		{ "test", "name: other\nID: 2\nformat:\n" },
	};
	struct wl_tracedat_cpu cpus[CPUS];
	struct wl_tracedat_buffer buffer = { "", cpus, CPUS };
	struct wl_tracedat content = { .page_size = PAGE_BYTES,
				       .long_size = 8,
				       .cpu_count = CPUS,
				       .clock = "mono",
				       .formats = formats,
				       .format_count = ARRAY_SIZE(formats),
				       .buffers = &buffer,
				       .buffer_count = 1 };
	int numbers[CPUS];

	(void)state;
	for (int cpu = 0; cpu < CPUS; cpu++) {
		numbers[cpu] = cpu;
		cpus[cpu] = (struct wl_tracedat_cpu){ .cpu = cpu,
						      .read = read_page,
						      .context = &numbers[cpu] };
	}
	return wl_tracedat_write(&content, store, NULL, &error);
}

/* NULL if the first @size bytes of the file are refused. */
static struct wl_trace *open_file(size_t size)
{
	struct wl_input input = { memfd_create("trace", 0), size, strdup("t.dat") };
	struct wl_trace *trace = wl_trace_new();

	assert_int_equal(write(input.fd, file, size), size);
	if (!wl_tracedat_format.open(trace, &input, &trace->source, &error))
		return trace;
	assert_non_null(strstr(error.text, "t.dat: "));
	wl_input_close(&input);
	wl_trace_close(trace);
	return NULL;
}

static bool within(const struct wl_range *range, uint64_t value)
{
	return range->from <= value && value <= range->to;
}

static bool is_wanted(const struct wl_query *query, const struct wl_event *event)
{
	for (size_t i = 0; i < query->range_count; i++)
		if (within(&query->ranges[i], event->ts_ns))
			return true;
	return query->kinds & WL_KIND(event->kind) ||
	       (event->kind == WL_CALL && within(&query->call_ips, event->call.ip));
}

static int count(const struct wl_event *event, void *context)
{
	struct tally *tally = context;

	assert_true(event->ts_ns >= tally->last_ns);
	tally->last_ns = event->ts_ns;
	if (event->kind != WL_LOST && is_wanted(tally->query, event))
		tally->wanted++;
	else
		tally->others++;
	return 0;
}

static struct tally walk(struct wl_trace *trace, const struct wl_query *query)
{
	struct tally tally = { .query = query };

	assert_int_equal(wl_trace_walk(trace, query, count, &tally, &error), 0);
	return tally;
}

static void a_query_gets_all_it_wants_and_little_else(void **state)
{
	struct wl_trace *trace = open_file(file_size);

	(void)state;
	for (int round = 0; round < 40; round++) {
		struct wl_range ranges[4];
		struct wl_query query = { .kinds = round % 2 ? WL_KIND(WL_OTHER) : 0,
					  .kinds_in_ranges = WL_ALL_KINDS,
					  .ranges = ranges,
					  .range_count = round % 5 };
		uint64_t ns = FIRST_NS - STEP_NS;
		struct tally tally;
		int wanted = 0;

		/* Many of the edges fall on an event. */
		for (size_t i = 0; i < query.range_count; i++) {
			ranges[i].from = ns += UINT64_C(15) * (1 + rand_r(&seed) % (RECORDS / 2));
			ranges[i].to = ns += UINT64_C(15) * (round % 4 ? rand_r(&seed) % 999 : 0);
		}
		if (round % 3)
			query.call_ips =
				(struct wl_range){ FIRST_IP + round, FIRST_IP + round + 1 };
		for (int number = 0; number < RECORDS; number++) {
			struct wl_event event = event_number(number);

			wanted += is_wanted(&query, &event);
		}
		tally = walk(trace, &query);
		assert_int_equal(tally.wanted, wanted);
		assert_true(tally.others <= 2 * CPUS * RECORDS_PER_PAGE);
		assert_int_equal(trace->source->events, RECORDS);
		assert_int_equal(tally.last_ns, event_number(RECORDS - 1).ts_ns);
	}
	assert_int_equal(trace->damage.count + trace->warnings.count, 0);
	wl_trace_close(trace);
}

static const struct wl_query everything = { .kinds = WL_ALL_KINDS };

static void a_cut_is_never_silent(void **state)
{
	int last = 0;

	(void)state;
	for (size_t left = file_size; left; left = left * (85 + rand_r(&seed) % 15) / 100) {
		struct wl_trace *trace = open_file(file_size - left);
		int events = trace ? walk(trace, &everything).wanted : 0;

		assert_true(events >= last);
		assert_true(!trace || events == RECORDS || (trace->damage.count && trace->loss));
		last = events;
		wl_trace_close(trace);
	}
	assert_int_equal(last, RECORDS);
}

/* Nothing guards the content of a record, but none may go missing unsaid. */
static void changed_bytes_lose_nothing_silently(void **state)
{
	int damaged = 0;

	(void)state;
	for (int round = 0; round < 150; round++) {
		size_t at = rand_r(&seed) % file_size;
		struct wl_trace *trace;

		file[at] ^= 1 << round % 8;
		trace = open_file(file_size);
		file[at] ^= 1 << round % 8;
		if (!trace)
			continue;
		assert_true(walk(trace, &everything).wanted == RECORDS || trace->damage.count);
		damaged += !!trace->damage.count;
		wl_trace_close(trace);
	}
	assert_true(damaged > 30);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_query_gets_all_it_wants_and_little_else),
		cmocka_unit_test(a_cut_is_never_silent),
		cmocka_unit_test(changed_bytes_lose_nothing_silently),
	};

	return cmocka_run_group_tests(tests, write_file, NULL);
}
