// SPDX-License-Identifier: GPL-2.0-or-later
/* The results as the page's script reads them. report/data.js has the types. */
#include <errno.h>
#include <string.h>

#include "render/export_page.h"
#include "render/json.h"
#include "render/verdict.h"
#include "support/wall_time.h"

/* These keep the page small however long the trace is. */
#define MAX_FUNCTIONS 12
#define MAX_SHARES 12
#define MAX_SLEEP_FRAMES 10000
#define MAX_SPANS_OF_WORST 4000
#define MAX_SPANS 700

/* Numbers things as they are first used, so that each is written once. */
struct table {
	struct wl_map indexes;
	WL_VEC(const void *) items;
};

struct writer {
	struct json json;
	const struct page *page;
	struct table names, paths;
	struct wl_pool pool;
	bool failed;
};

/* Writes the index of @item, or null for NULL. */
static void write_index(struct writer *writer, const char *key, struct table *table,
			const void *item)
{
	size_t *index = item ? wl_map_get(&table->indexes, (uintptr_t)item) : NULL;

	if (item && !index) {
		size_t next = table->items.count;
		const void **slot;

		index = wl_arena_copy(&writer->pool.arena, &next, sizeof(next));
		slot = index ? wl_vec_add(&table->items) : NULL;
		if (slot)
			*slot = item;
		writer->failed |= !slot || wl_map_put(&table->indexes, (uintptr_t)item, index);
	}
	json_uint(&writer->json, key, index ? *index : WL_UNKNOWN);
}

static void write_name(struct writer *writer, const char *name)
{
	const char *interned = name ? wl_intern_string(&writer->pool, name) : NULL;

	writer->failed |= name && !interned;
	write_index(writer, NULL, &writer->names, interned);
}

static void write_span(struct writer *writer, const struct wl_bar *span, uint64_t start_ns)
{
	struct json *json = &writer->json;

	json_array(json, NULL);
	json_uint(json, NULL, span->from_ns - start_ns);
	json_uint(json, NULL, span->to_ns - span->from_ns);
	json_int(json, NULL, span->cpu);
	write_name(writer, wl_cause_name(span->cause));
	write_name(writer, span->task.tid == WL_NO_TID ? NULL : show_task(&span->task).text);
	write_name(writer, span->what);
	write_index(writer, NULL, &writer->paths, span->path);
	json_int(json, NULL, span->certain);
	json_array_end(json);
}

/*
 * Merges the spans from @first on that fit in @step_ns together, and returns the next index. The
 * longest stands for them all, so it is no longer certain.
 */
static size_t merge_spans(const struct wl_window *window, size_t first, uint64_t step_ns,
			  struct wl_bar *merged)
{
	const struct wl_bar *spans = window->timeline.items, *longest = &spans[first];
	uint64_t from_ns = longest->from_ns, to_ns = longest->to_ns;
	size_t next = first + 1;

	for (; next < window->timeline.count && spans[next].to_ns - from_ns <= step_ns; next++) {
		if (spans[next].to_ns - spans[next].from_ns > longest->to_ns - longest->from_ns)
			longest = &spans[next];
		to_ns = WL_MAX(to_ns, spans[next].to_ns);
	}
	*merged = *longest;
	merged->from_ns = from_ns;
	merged->to_ns = to_ns;
	merged->certain &= next == first + 1;
	return next;
}

/* About the finest step that leaves at most @limit spans. */
static uint64_t step_for(const struct wl_window *window, size_t limit)
{
	for (uint64_t step_ns = 0;; step_ns += step_ns / 4 + window->duration_ns / limit / 8 + 1) {
		struct wl_bar merged;
		size_t count = 0;

		for (size_t i = 0; i < window->timeline.count; count++)
			i = merge_spans(window, i, step_ns, &merged);
		if (count <= limit || step_ns >= window->duration_ns / 2)
			return step_ns;
	}
}

static void write_spans(struct writer *writer, const struct wl_window *window)
{
	bool worst = window == writer->page->explanation->windows.items;
	uint64_t step_ns = step_for(window, worst ? MAX_SPANS_OF_WORST : MAX_SPANS);
	struct wl_bar merged;

	json_uint(&writer->json, "step_ns", step_ns);
	json_array(&writer->json, "spans");
	for (size_t i = 0; i < window->timeline.count;) {
		i = merge_spans(window, i, step_ns, &merged);
		write_span(writer, &merged, window->start_ns);
	}
	json_array_end(&writer->json);
}

static void write_share(struct json *json, const struct wl_share *share)
{
	json_object(json, NULL);
	json_string(json, "cause", wl_cause_name(share->cause));
	json_task(json, "task", &share->task);
	json_string(json, "what", share->what);
	json_uint(json, "ns", share->ns);
	json_object_end(json);
}

static void write_function(struct writer *writer, const struct wl_function_time *function)
{
	struct json *json = &writer->json;

	json_object(json, NULL);
	write_index(writer, "path", &writer->paths, function->path);
	json_uint(json, "self_ns", function->self_ns);
	json_uint(json, "calls", function->calls);
	json_array(json, "or");
	for (size_t i = 0; i < function->alternative_count; i++)
		json_string(json, NULL, function->alternatives[i]->name);
	json_array_end(json);
	json_object_end(json);
}

/* Times are offsets: a script's numbers are exact only to 2^53 nanoseconds, 104 days. */
static void write_window(struct writer *writer, const struct wl_window *window, size_t history)
{
	uint64_t wall_ns = wall_time_ns(writer->page->input->trace, window->start_ns);
	struct json *json = &writer->json;

	json_object(json, NULL);
	json_task(json, "task", &window->task);
	json_uint(json, "history", history == WL_NO_HISTORY ? WL_UNKNOWN : history);
	json_string(json, "headline", window_headline(window).text);
	json_string(json, "verdict", window_verdict(window).text);
	json_string(json, "start", show_seconds(window->start_ns).text);
	json_string(json, "wall", wall_ns == WL_UNKNOWN ? NULL : show_wall_time(wall_ns).text);
	json_int(json, "cpu", window->cpu);
	json_uint(json, "ended_ns", window->end_ns - writer->page->histories.from_ns);
	json_uint(json, "due_ns", window->has_wait ? window->wait.due_ns - window->start_ns : 0);
	json_uint(json, "runnable_ns", window->runnable_ns - window->start_ns);
	json_uint(json, "duration_ns", window->duration_ns);
	json_uint(json, "tracer_ns", window->tracer_ns);
	json_array(json, "causes");
	for (size_t i = 0; i < WL_MIN(window->shares.count, MAX_SHARES); i++)
		write_share(json, &window->shares.items[i]);
	json_array_end(json);
	json_array(json, "functions");
	for (size_t i = 0; i < WL_MIN(window->functions.count, MAX_FUNCTIONS); i++)
		write_function(writer, &window->functions.items[i]);
	json_array_end(json);
	write_spans(writer, window);
	json_object_end(json);
}

/* Four to each doubling. */
static int bar_of(uint64_t ns)
{
	int doublings = 63 - __builtin_clzll(ns | 4);

	return 4 * doublings + (int)(ns >> (doublings - 2) & 3);
}

static void write_history(struct json *json, const struct wl_history *history)
{
	const struct wl_bucket *buckets = history->delays.buckets.items;
	size_t bucket_count = history->delays.buckets.count;
	uint64_t count = 0;

	json_object(json, NULL);
	json_uint(json, "waits", history->delays.count);
	json_uint(json, "p50_ns", wl_histogram_percentile(&history->delays, 50));
	json_uint(json, "p99_ns", wl_histogram_percentile(&history->delays, 99));
	json_array(json, "bars");
	for (size_t i = 0; i < bucket_count; i++) {
		count += buckets[i].count;
		if (i + 1 < bucket_count &&
		    bar_of(buckets[i + 1].largest) == bar_of(buckets[i].largest))
			continue;
		json_array(json, NULL);
		json_int(json, NULL, bar_of(buckets[i].largest));
		json_uint(json, NULL, count);
		json_array_end(json);
		count = 0;
	}
	json_array_end(json);
	json_array(json, "worst_ns");
	for (size_t i = 0; i < WL_HISTORY_COLUMNS; i++)
		json_uint(json, NULL, history->worst_ns[i]);
	json_array_end(json);
	json_object_end(json);
}

static void write_stack(struct writer *writer, const char *key, const struct wl_sleep_stack *stack)
{
	json_array(&writer->json, key);
	for (unsigned int i = 0; i < stack->depth; i++)
		write_name(writer, stack->frames[i].function);
	json_array_end(&writer->json);
}

/* Among all of a machine's tasks, those that sleep longest are those with nothing to do. */
static bool is_of_interest(const struct page *page, const struct wl_sleep_row *row)
{
	if (!row->stack->depth && !row->user_stack->depth)
		return false;
	wl_vec_for_each(window, &page->explanation->windows)
		if (window->task.tid == row->task.tid)
			return true;
	return !wl_selection_is_all(&page->input->selection);
}

static void write_sleeps(struct writer *writer)
{
	struct json *json = &writer->json;
	size_t frames = 0, left_out = 0;

	json_array(json, "sleeps");
	wl_vec_for_each(row, &writer->page->sleeps.rows) {
		if (!is_of_interest(writer->page, row))
			continue;
		/* The rest of a row takes the room of about 25 frames. */
		frames += row->stack->depth + row->user_stack->depth + 25;
		if (frames > MAX_SLEEP_FRAMES) {
			left_out++;
			continue;
		}
		json_object(json, NULL);
		json_task(json, "task", &row->task);
		json_bool(json, "uninterruptible", row->state == 'D');
		json_uint(json, "count", row->count);
		json_uint(json, "total_ns", row->total_ns);
		write_stack(writer, "stack", row->stack);
		write_stack(writer, "user_stack", row->user_stack);
		json_object_end(json);
	}
	json_array_end(json);
	json_uint(json, "sleeps_left_out", left_out);
}

/* Writing a path can add its caller to the table, and its name to the other. */
static void write_tables(struct writer *writer)
{
	struct json *json = &writer->json;

	json_array(json, "paths");
	for (size_t i = 0; i < writer->paths.items.count; i++) {
		const struct wl_path *path = writer->paths.items.items[i];

		json_array(json, NULL);
		write_index(writer, NULL, &writer->paths, path->caller);
		write_name(writer, path->function->name);
		write_name(writer, path->function->module);
		json_array_end(json);
	}
	json_array_end(json);
	json_array(json, "names");
	wl_vec_for_each(name, &writer->names.items)
		json_string(json, NULL, *name);
	json_array_end(json);
}

static void write_aside(struct json *json, const char *key, const struct wl_aside *aside)
{
	if (!aside->ns)
		return;
	json_object(json, key);
	json_task(json, "task", &aside->task);
	json_string(json, "start", show_seconds(aside->start_ns).text);
	json_uint(json, "ns", aside->ns);
	json_object_end(json);
}

static void free_table(struct table *table)
{
	wl_map_free(&table->indexes);
	wl_vec_free(&table->items);
}

int export_page_data(FILE *out, const struct page *page)
{
	struct writer writer = { .json = { .out = out, .compact = true }, .page = page };
	const struct wl_explanation *explanation = page->explanation;
	const struct words *files = &page->input->files.words;
	const struct wl_trace *trace = page->input->trace;
	struct json *json = &writer.json;

	json_document(json, trace, &trace->warnings);
	json_string(json, "version", WHYLATE_VERSION);
	/* The page is made to be passed on, and a directory's name can be private. */
	json_array(json, "files");
	for (size_t i = 0; i < files->count; i++)
		json_string(json, NULL, basename(files->items[i]));
	json_array_end(json);
	json_string(json, "marker", explanation->marker);
	write_aside(json, "open", &explanation->open);
	write_aside(json, "block", &explanation->block);
	json_array(json, "windows");
	for (size_t i = 0; i < explanation->windows.count; i++)
		write_window(&writer, &explanation->windows.items[i], page->histories.of_window[i]);
	json_array_end(json);
	json_uint(json, "column_ns", page->histories.column_ns);
	json_array(json, "histories");
	wl_vec_for_each(history, &page->histories.tasks)
		write_history(json, history);
	json_array_end(json);
	write_sleeps(&writer);
	write_tables(&writer);
	json_object_end(json);
	free_table(&writer.names);
	free_table(&writer.paths);
	wl_pool_free(&writer.pool);
	return writer.failed ? -ENOMEM : 0;
}
