// SPDX-License-Identifier: GPL-2.0-or-later
/* The perf.data source, on files that are built here. tests/interop has those that perf writes. */
#include <errno.h>
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

#include "perfdata_builder.h"
#include "read/format.h"

#define FINISHED_ROUND 68
#define WAKING_BYTES 96

static const struct wl_query everything = { .kinds = WL_ALL_KINDS };
static struct wl_error error;

/* What the last pass yielded. */
static WL_VEC(struct wl_event) events;

static int keep(const struct wl_event *event, void *context)
{
	if (events.count)
		assert_true(event->ts_ns >= events.items[events.count - 1].ts_ns);
	for (unsigned int i = 0; context && i < event->stack.depth; i++)
		assert_int_equal(event->stack.ips[i], PERF_KERNEL_IP + i);
	*wl_vec_add(&events) = *event;
	return 0;
}

/* NULL if the file is refused. */
static struct wl_trace *open_bytes(const void *data, size_t size)
{
	struct wl_input input = { memfd_create("perf", 0), size, strdup("x.data") };
	struct wl_trace *trace = wl_trace_new();

	assert_int_equal(write(input.fd, data, size), size);
	error.text[0] = '\0';
	if (!wl_perfdata_format.open(trace, &input, &trace->source, &error))
		return trace;
	assert_non_null(strstr(error.text, "x.data: "));
	wl_input_close(&input);
	wl_trace_close(trace);
	return NULL;
}

static void walk(struct wl_trace *trace, const struct wl_query *query)
{
	events.count = 0;
	assert_non_null(trace);
	assert_int_equal(wl_trace_walk(trace, query, keep, trace, &error), 0);
}

static struct wl_trace *read_built(struct perf_builder *builder)
{
	struct perf_bytes file = perf_finish(builder);
	struct wl_trace *trace;

	assert_true(wl_perfdata_format.probe(file.data.items, file.data.count));
	trace = open_bytes(file.data.items, file.data.count);
	wl_vec_free(&file.data);
	walk(trace, &everything);
	return trace;
}

static void add_waking(struct perf_builder *builder, uint64_t ts_ns, int cpu)
{
	perf_add_sample(builder, (struct perf_sample){ PERF_WAKING, ts_ns, cpu, 10, .woken = 20 });
}

/* "100@0 lost@0:100-300x5" */
static const char *story(void)
{
	static char text[1024];
	FILE *out = fmemopen(text, sizeof(text), "w");

	wl_vec_for_each(event, &events) {
		if (event->kind == WL_LOST)
			fprintf(out, " lost@%d:%" PRIu64 "-%" PRId64 "x%" PRId64, event->cpu,
				event->ts_ns, (int64_t)event->lost.until_ns,
				(int64_t)event->lost.count);
		else
			fprintf(out, " %" PRIu64 "@%d", event->ts_ns, event->cpu);
	}
	fclose(out);
	return events.count ? text + 1 : "";
}

/* Each round has a chunk of @per_chunk samples from each CPU, with the times interleaved. */
static void add_rounds(struct perf_builder *builder, int rounds, int per_chunk, bool mixed)
{
	for (int round = 0; round < rounds; round++) {
		for (int i = 0; i < PERF_CPUS * per_chunk; i++) {
			int cpu = i / per_chunk;
			int n = (round * per_chunk + i % per_chunk) * PERF_CPUS + cpu;

			perf_add_sample(builder, (struct perf_sample){
							 .kind = mixed ? n % PERF_EVENT_KINDS : 0,
							 .ts_ns = 1000 + n,
							 .cpu = cpu,
							 .tid = 10 + cpu,
							 .woken = 100 + n,
							 .kernel_thread = n % 2,
						 });
		}
		perf_add_record(builder, FINISHED_ROUND, 0);
	}
}

static void assert_nth_of_rounds(const struct wl_event *event, int n)
{
	assert_int_equal(event->ts_ns, 1000 + n);
	assert_int_equal(event->cpu, n % PERF_CPUS);
	assert_int_equal(event->tid, 10 + n % PERF_CPUS);
	assert_int_equal(event->stack.depth, n % PERF_EVENT_KINDS == PERF_DWARF ? 2 : 0);
	assert_int_equal(event->kind, n % PERF_EVENT_KINDS == PERF_CYCLES ? WL_OTHER : WL_WAKING);
	if (event->kind != WL_WAKING)
		return;
	assert_string_equal(event->name, "sched:sched_waking");
	assert_int_equal(event->wakeup.task.tid, 100 + n);
	assert_int_equal(event->preempt_count, 2);
}

static struct perf_builder form(int number)
{
	return (struct perf_builder){ .pipe = number & 1,
				      .big_endian = number & 2,
				      .compressed_type = (int[]){ 0, 81, 83 }[number / 4] };
}

#define FORMS 12

static void every_form_reads_the_same(void **state)
{
	(void)state;
	for (int number = 0; number < FORMS; number++) {
		struct perf_builder builder = form(number);
		struct wl_trace *trace;

		/* Records of a newer kernel and of a newer perf. */
		perf_add_record(&builder, 40, 16);
		perf_add_record(&builder, 99, 24);
		add_rounds(&builder, 2, 700, true);
		trace = read_built(&builder);
		assert_int_equal(events.count, 2 * 700 * PERF_CPUS);
		for (size_t n = 0; n < events.count; n++)
			assert_nth_of_rounds(&events.items[n], n);
		assert_string_equal(trace->source->clock, "mono");
		assert_int_equal(trace->source->cpus, PERF_CPUS);
		assert_int_equal(trace->damage.count + trace->warnings.count, 0);
		wl_trace_close(trace);
	}
}

static void any_order_is_sorted_and_ties_keep_theirs(void **state)
{
	struct perf_builder builder = { 0 };
	unsigned int seed = 1;

	(void)state;
	for (int n = 0; n < 5000; n++)
		perf_add_sample(&builder,
				(struct perf_sample){ PERF_WAKING, 1 + rand_r(&seed) % 500,
						      n % PERF_CPUS, 10, .woken = n });
	wl_trace_close(read_built(&builder));
	assert_int_equal(events.count, 5000);
	for (size_t n = 1; n < events.count; n++)
		if (events.items[n].ts_ns == events.items[n - 1].ts_ns)
			assert_true(events.items[n].wakeup.task.tid >
				    events.items[n - 1].wakeup.task.tid);
}

static void an_overwritten_buffer_runs_backwards(void **state)
{
	struct perf_builder builder = { .overwrite = true };
	struct wl_trace *trace;

	(void)state;
	add_waking(&builder, 500, 0);
	add_waking(&builder, 100, 0);
	add_waking(&builder, 400, 1);
	add_waking(&builder, 300, 1);
	trace = read_built(&builder);
	assert_string_equal(story(), "100@0 300@1 400@1 500@0");
	assert_int_equal(trace->source->covered_from_ns, 300);
	wl_trace_close(trace);
}

static void a_gap_stands_at_its_start_and_counts_once(void **state)
{
	struct perf_builder builder = { 0 };
	struct wl_trace *trace;

	(void)state;
	add_waking(&builder, 100, 0);
	perf_add_lost(&builder, 300, 0, 5);
	add_waking(&builder, 300, 0);
	add_waking(&builder, 200, 1);
	add_waking(&builder, 250, 1);
	perf_add_lost_total(&builder, 0, 5);
	perf_add_lost_total(&builder, 1, 7);
	trace = read_built(&builder);
	assert_string_equal(story(), "100@0 lost@0:100-300x5 200@1 250@1 lost@1:250--1x7 300@0");
	assert_int_equal(trace->lost_events, 12);
	assert_int_equal(trace->damage.count, 0);
	wl_trace_close(trace);
}

static void tasks_have_their_initial_id_and_the_name_of_the_moment(void **state)
{
	struct perf_builder builder = { 0 };
	struct wl_trace *trace;

	(void)state;
	perf_add_comm(&builder, 0, 3, "shell");
	perf_add_comm(&builder, 200, 3, "player");
	perf_add_sample(&builder, (struct perf_sample){ PERF_WAKING, 100, 1, 57, .ns_tid = 3 });
	perf_add_sample(&builder, (struct perf_sample){ PERF_CYCLES, 300, 1, 57, .ns_tid = 3 });
	trace = read_built(&builder);
	walk(trace, &everything);
	assert_int_equal(events.items[0].tid, 57);
	assert_string_equal(events.items[0].comm, "shell");
	assert_int_equal(events.items[1].tid, 57);
	assert_string_equal(events.items[1].comm, "player");
	assert_string_equal(wl_trace_comm(trace, 57), "player");
	assert_null(wl_trace_comm(trace, 3));
	assert_int_equal(wl_trace_ns_tid(trace, 57), 3);
	wl_trace_close(trace);
}

static void repeated_wakeups_of_a_task_that_is_not_followed_stay(void **state)
{
	struct perf_builder builder = { .per_task = true };
	struct wl_trace *trace;

	(void)state;
	add_waking(&builder, 100, 0);
	add_waking(&builder, 101, 0);
	trace = read_built(&builder);
	assert_string_equal(story(), "100@0 101@0");
	assert_non_null(strstr(trace->warnings.texts[0], "perf record -a"));
	wl_trace_close(trace);
}

static void a_query_skips_the_rest_but_counts_it(void **state)
{
	struct wl_range range = { 1003, 1006 };
	struct wl_query query = { .kinds_in_ranges = WL_KIND(WL_WAKING),
				  .ranges = &range,
				  .range_count = 1 };
	struct perf_builder builder = { 0 };
	struct wl_trace *trace;

	(void)state;
	add_rounds(&builder, 1, 3, true);
	trace = read_built(&builder);
	walk(trace, &query);
	assert_string_equal(story(), "1003@3 1004@0 1006@2");
	assert_int_equal(trace->source->events, 12);
	walk(trace, &(struct wl_query){ .kinds = WL_KIND(WL_STACK) });
	assert_string_equal(story(), "1001@1 1004@0 1007@3 1010@2");
	wl_trace_close(trace);
}

static void a_cut_pipe_is_whole_up_to_the_slowest_cpu(void **state)
{
	struct perf_builder builder = { .pipe = true };
	struct wl_trace *trace;
	struct perf_bytes file;

	(void)state;
	add_rounds(&builder, 2, 1, false);
	file = perf_finish(&builder);
	trace = open_bytes(file.data.items, file.data.count - 2 * WAKING_BYTES);
	walk(trace, &everything);
	assert_string_equal(story(), "1000@0 1001@1 1002@2 lost@0:1002--1x-1 1003@3 1004@0 1005@1");
	assert_non_null(strstr(trace->damage.texts[0], "x.data: cut short at byte"));
	wl_trace_close(trace);
	wl_vec_free(&file.data);
}

static void reading_goes_on_after_damage(void **state)
{
	struct perf_builder builder = { 0 };
	struct wl_trace *trace;

	(void)state;
	add_rounds(&builder, 5, 1, false);
	memset(builder.records.data.items + PERF_CPUS * WAKING_BYTES + 8, 0, 20);
	trace = read_built(&builder);
	assert_int_equal(events.count, 20);
	assert_non_null(strstr(story(), "1000@0 lost@0:1000-1015x-1 1001@1 1002@2 1003@3 1005@1"));
	assert_non_null(strstr(trace->damage.texts[0], "x.data: damaged at byte"));
	wl_trace_close(trace);
}

static void a_file_without_its_end_is_refused_with_the_reason(void **state)
{
	struct perf_builder builder = { 0 };
	struct perf_bytes file;

	(void)state;
	add_rounds(&builder, 1, 50, false);
	file = perf_finish(&builder);
	assert_null(open_bytes(file.data.items, file.data.count / 2));
	assert_non_null(strstr(error.text, "writes the formats of the events last"));
	memset(file.data.items + 48, 0, 8);
	assert_null(open_bytes(file.data.items, file.data.count));
	assert_non_null(strstr(error.text, "was killed"));
	wl_vec_free(&file.data);
}

/* Only a pipe that ends exactly between two records can look whole. */
static void no_cut_of_a_file_goes_unnoticed(void **state)
{
	struct perf_builder builder = { 0 };
	struct perf_bytes file;

	(void)state;
	add_rounds(&builder, 1, 1, true);
	file = perf_finish(&builder);
	for (size_t size = 8; size < file.data.count; size += 7) {
		struct wl_trace *trace = open_bytes(file.data.items, size);

		assert_true(!trace || trace->damage.count);
		wl_trace_close(trace);
	}
	wl_vec_free(&file.data);
}

static void random_damage_keeps_the_order(void **state)
{
	unsigned int seed = 2;

	(void)state;
	for (int round = 0; round < 600; round++) {
		struct perf_builder builder = form(round % FORMS);
		struct wl_trace *trace;
		struct perf_bytes file;

		perf_add_comm(&builder, 1, 10, "name");
		add_rounds(&builder, 3, 2, true);
		perf_add_lost(&builder, 2000, 1, 3);
		file = perf_finish(&builder);
		for (int i = 0; i < 3; i++)
			file.data.items[8 + rand_r(&seed) % (file.data.count - 8)] = rand_r(&seed);
		trace = open_bytes(file.data.items, file.data.count);
		events.count = 0;
		if (trace)
			assert_int_equal(wl_trace_walk(trace, &everything, keep, NULL, &error), 0);
		wl_trace_close(trace);
		wl_vec_free(&file.data);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_form_reads_the_same),
		cmocka_unit_test(any_order_is_sorted_and_ties_keep_theirs),
		cmocka_unit_test(an_overwritten_buffer_runs_backwards),
		cmocka_unit_test(a_gap_stands_at_its_start_and_counts_once),
		cmocka_unit_test(tasks_have_their_initial_id_and_the_name_of_the_moment),
		cmocka_unit_test(repeated_wakeups_of_a_task_that_is_not_followed_stay),
		cmocka_unit_test(a_query_skips_the_rest_but_counts_it),
		cmocka_unit_test(a_cut_pipe_is_whole_up_to_the_slowest_cpu),
		cmocka_unit_test(reading_goes_on_after_damage),
		cmocka_unit_test(a_file_without_its_end_is_refused_with_the_reason),
		cmocka_unit_test(no_cut_of_a_file_goes_unnoticed),
		cmocka_unit_test(random_damage_keeps_the_order),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
