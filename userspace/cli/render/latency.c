// SPDX-License-Identifier: GPL-2.0-or-later
#include "render/latency.h"

#include <inttypes.h>

#include "support/terminal.h"

#define TASK_WIDTH 24
#define BAR_WIDTH 40
#define MAX_HISTOGRAMS 4

void json_latency_row(struct json *json, const struct wl_task_latency *row)
{
	json_object(json, NULL);
	json_task_members(json, &row->task);
	json_uint(json, "waits", row->delays.count);
	json_uint(json, "total_wait_ns", row->total_wait_ns);
	json_uint(json, "max_wait_ns", row->max_wait_ns);
	json_uint(json, "max_delay_ns", row->max_delay_ns);
	json_uint(json, "max_start_ns", row->max_start_ns);
	json_uint(json, "max_end_ns", row->max_end_ns);
	json_int(json, "max_cpu", row->max_cpu);
	json_uint(json, "p50_ns", wl_histogram_percentile(&row->delays, 50));
	json_uint(json, "p99_ns", wl_histogram_percentile(&row->delays, 99));
	if (row->max_block_ns)
		json_uint(json, "max_block_ns", row->max_block_ns);
	if (row->open_delay_ns)
		json_uint(json, "open_delay_ns", row->open_delay_ns);
	json_object_end(json);
}

void latency_write_json(const struct wl_trace *trace, const struct wl_latency *latency)
{
	struct json json = { .out = stdout };

	json_document(&json, trace, &trace->warnings);
	json_array(&json, "tasks");
	wl_vec_for_each(row, &latency->tasks)
		json_latency_row(&json, row);
	json_array_end(&json);
	json_object_end(&json);
}

static void print_row(const struct wl_task_latency *row)
{
	printf("%s%-*s%s %7" PRIu64, style(STYLE_NAME), TASK_WIDTH, show_task(&row->task).text,
	       style(STYLE_PLAIN), row->delays.count);
	if (row->delays.count)
		printf(" %8s %8s %s%8s%s",
		       show_duration(wl_histogram_percentile(&row->delays, 50)).text,
		       show_duration(wl_histogram_percentile(&row->delays, 99)).text,
		       style(STYLE_BOLD), show_duration(row->max_delay_ns).text,
		       style(STYLE_PLAIN));
	/* Of a delay that only the kernel counted, the time is not known. */
	if (row->max_end_ns)
		printf(" %15s %15s %3d", show_seconds(row->max_start_ns).text,
		       show_seconds(row->max_end_ns).text, row->max_cpu);
	putchar('\n');
}

/* Bins double in width, from the one that holds everything under a microsecond. */
static int bin_of(uint64_t ns)
{
	return ns < NS_PER_US ? 0 : 64 - __builtin_clzll(ns / NS_PER_US);
}

static void print_histogram(const struct wl_task_latency *row, const struct wl_ranking *ranking)
{
	static const char bar[BAR_WIDTH + 1] = "########################################";
	uint64_t bins[64] = { 0 }, tallest = 1;

	wl_vec_for_each(bucket, &row->delays.buckets) {
		int bin = bin_of(bucket->largest);

		bins[bin] += bucket->count;
		tallest = WL_MAX(tallest, bins[bin]);
	}
	printf("\n%s of %s:\n",
	       ranking->span   ? "Spans" :
	       ranking->cycles ? "Cycles" :
				 "Delays",
	       show_task(&row->task).text);
	for (int bin = bin_of(row->delays.buckets.items[0].largest);
	     bin <= bin_of(row->max_delay_ns); bin++)
		printf("  below %8s %8" PRIu64 "%s%.*s\n", show_duration(NS_PER_US << bin).text,
		       bins[bin], bins[bin] ? "  " : "",
		       bins[bin] ? (int)((bins[bin] * BAR_WIDTH - 1) / tallest) + 1 : 0, bar);
}

/* What the table's figures leave out, for the task where it matters most. */
static void print_asides(const struct wl_latency *latency, const struct wl_ranking *ranking)
{
	const struct wl_task_latency *open = NULL, *block = NULL;

	wl_vec_for_each(row, &latency->tasks) {
		if (row->open_delay_ns > WL_MAX(row->max_delay_ns, open ? open->open_delay_ns : 0))
			open = row;
		if (row->max_block_ns > WL_MAX(row->max_delay_ns, block ? block->max_block_ns : 0))
			block = row;
	}
	if (open)
		printf("\n%s was still %s when the trace ended, after at least %s.\n",
		       show_task(&open->task).text,
		       wl_ranks(ranking, WL_DELAY) ? "waiting" : "at work",
		       show_duration(open->open_delay_ns).text);
	if (block && !ranking->blocked)
		printf("\n%s was once blocked for %s, longer than its worst delay: add --blocked.\n",
		       show_task(&block->task).text, show_duration(block->max_block_ns).text);
}

void latency_print(const struct wl_latency *latency, const struct wl_ranking *ranking,
		   bool histograms)
{
	if (!latency->tasks.count) {
		printf("The trace holds no whole %s of these tasks.\n", ranking->span	? "span" :
									ranking->cycles ? "cycle" :
											  "wait");
		return;
	}
	printf("%s%-*s %7s %8s %8s %8s %15s %15s %3s%s\n", style(STYLE_DIM), TASK_WIDTH, "TASK",
	       ranking->span   ? "SPANS" :
	       ranking->cycles ? "CYCLES" :
				 "WAITS",
	       "P50", "P99", "WORST", "FROM", "TO", "CPU", style(STYLE_PLAIN));
	wl_vec_for_each(row, &latency->tasks)
		print_row(row);
	for (size_t i = 0; histograms && i < WL_MIN(latency->tasks.count, MAX_HISTOGRAMS); i++)
		if (latency->tasks.items[i].delays.count)
			print_histogram(&latency->tasks.items[i], ranking);
	print_asides(latency, ranking);
}
