// SPDX-License-Identifier: GPL-2.0-or-later
#include "render/export_data.h"

#include <string.h>

#include "render/asides.h"
#include "render/export_text.h"
#include "render/export_window.h"

/* These keep the page small however long the trace is. */
#define MAX_SLEEP_FRAMES 5000
#define MAX_TASKS 40 /* beside those of the windows */

/* Four to each doubling. */
static int bar_of(uint64_t ns)
{
	int doublings = 63 - __builtin_clzll(ns | 4);

	return 4 * doublings + (int)(ns >> (doublings - 2) & 3);
}

static void write_histogram(struct json *json, const struct wl_histogram *lengths)
{
	const struct wl_bucket *buckets = lengths->buckets.items;
	uint64_t count = 0;

	json_uint(json, "waits", lengths->count);
	json_uint(json, "p50_ns", wl_histogram_percentile(lengths, 50));
	json_uint(json, "p99_ns", wl_histogram_percentile(lengths, 99));
	json_array(json, "bars");
	for (size_t i = 0; i < lengths->buckets.count; i++) {
		count += buckets[i].count;
		if (i + 1 < lengths->buckets.count &&
		    bar_of(buckets[i + 1].largest) == bar_of(buckets[i].largest))
			continue;
		json_array(json, NULL);
		json_int(json, NULL, bar_of(buckets[i].largest));
		json_uint(json, NULL, count);
		json_array_end(json);
		count = 0;
	}
	json_array_end(json);
}

/* The worst of @count tasks in each column. */
static void write_peaks(struct json *json, struct wl_history *const *tasks, size_t count)
{
	uint64_t worst_ns[WL_HISTORY_COLUMNS] = { 0 };

	for (size_t i = 0; i < count; i++)
		wl_vec_for_each(peak, &tasks[i]->peaks)
			worst_ns[peak->column] = WL_MAX(worst_ns[peak->column], peak->ns);
	json_array(json, "worst_ns");
	for (size_t i = 0; i < WL_HISTORY_COLUMNS; i++)
		json_uint(json, NULL, worst_ns[i]);
	json_array_end(json);
}

static void write_histories(struct page_writer *writer)
{
	const struct wl_histories *histories = &writer->page->histories;
	struct wl_history *const *tasks = histories->tasks.items;
	size_t room = page_limit(writer, MAX_TASKS, 3), i;
	struct json *json = &writer->json;

	json_string(json, "kind", wl_window_kind_name(histories->kind));
	json_string(json, "start", show_seconds(histories->from_ns).text);
	json_uint(json, "column_ns", histories->column_ns);
	json_array(json, "histories");
	for (i = 0; i < histories->tasks.count && (tasks[i]->has_window || room--); i++) {
		json_object(json, NULL);
		json_task(json, "task", &tasks[i]->task);
		write_histogram(json, &tasks[i]->lengths);
		write_peaks(json, &tasks[i], 1);
		json_object_end(json);
	}
	json_array_end(json);
	if (i == histories->tasks.count)
		return;
	json_object(json, "others");
	json_uint(json, "count", histories->tasks.count - i);
	write_peaks(json, &tasks[i], histories->tasks.count - i);
	json_object_end(json);
}

static void write_losses(struct json *json, const struct wl_histories *histories)
{
	json_array(json, "losses");
	wl_vec_for_each(loss, &histories->losses) {
		json_object(json, NULL);
		json_uint(json, "at_ns", loss->from_ns - histories->from_ns);
		json_uint(json, "ns", loss->to_ns - loss->from_ns);
		json_uint(json, "count", loss->count);
		json_bool(json, "uncounted", loss->uncounted);
		json_int(json, "cpu", loss->cpu);
		json_object_end(json);
	}
	json_array_end(json);
}

static void write_findings(struct json *json, const struct wl_findings *findings)
{
	json_array(json, "findings");
	wl_vec_for_each(finding, &findings->list) {
		json_object(json, NULL);
		json_string(json, "cause", wl_cause_name(finding->cause));
		json_string(json, "text", describe_finding(finding).text);
		json_uint(json, "count", finding->count);
		json_uint(json, "max_ns", finding->max_ns);
		json_object_end(json);
	}
	json_array_end(json);
}

static void write_stack(struct page_writer *writer, const char *key,
			const struct wl_sleep_stack *stack)
{
	json_array(&writer->json, key);
	for (unsigned int i = 0; i < stack->depth; i++)
		page_name(writer, NULL, stack->frames[i].function);
	json_array_end(&writer->json);
}

/* Among all of a machine's tasks, those that sleep longest are those with nothing to do. */
static bool is_of_interest(const struct page *page, const struct wl_sleep_row *row)
{
	if (!row->stack->depth && !row->user_stack->depth)
		return false;
	wl_vec_for_each(window, &page->report->explanation->windows)
		if (window->task.tid == row->task.tid)
			return true;
	return !wl_selection_is_all(&page->report->input->selection);
}

static void write_sleeps(struct page_writer *writer)
{
	struct json *json = &writer->json;
	size_t frames = 0, left_out = 0;

	json_array(json, "sleeps");
	wl_vec_for_each(row, &writer->page->sleeps.rows) {
		if (!is_of_interest(writer->page, row))
			continue;
		/* The rest of a row takes the room of about 25 frames. */
		frames += row->stack->depth + row->user_stack->depth + 25;
		if (frames > page_limit(writer, MAX_SLEEP_FRAMES, 0)) {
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

static void begin_document(struct json *json, const struct input *input)
{
	struct wl_trace trace = *input->trace;
	const struct words *files = &input->files.words;

	trace.damage.count = trace.warnings.count = 0;
	page_copy_notes(&trace.damage, &input->trace->damage, input);
	page_copy_notes(&trace.warnings, &input->trace->warnings, input);
	json_document(json, &trace, &trace.warnings);
	wl_notes_free(&trace.damage);
	wl_notes_free(&trace.warnings);
	json_string(json, "version", WHYLATE_VERSION);
	json_array(json, "files");
	for (size_t i = 0; i < files->count; i++)
		json_string(json, NULL, basename(files->items[i]));
	json_array_end(json);
	json_array(json, "causes");
	for (size_t i = 0; i < WL_CAUSES; i++)
		json_string(json, NULL, wl_causes[i].name);
	json_array_end(json);
}

int page_data(FILE *out, const struct page *page, unsigned int coarseness)
{
	struct page_writer writer = { .json = { .out = out, .compact = true },
				      .page = page,
				      .coarseness = coarseness };
	const struct report *report = page->report;
	struct json *json = &writer.json;

	begin_document(json, report->input);
	json_array(json, "preface");
	say_preface(report, page_sentence, json);
	json_array_end(json);
	json_array(json, "asides");
	say_asides(report, page_sentence, json);
	json_array_end(json);
	json_array(json, "windows");
	for (size_t i = 0; i < report->explanation->windows.count; i++)
		page_window(&writer, i);
	json_array_end(json);
	write_findings(json, report->findings);
	write_histories(&writer);
	write_losses(json, &page->histories);
	write_sleeps(&writer);
	return page_writer_finish(&writer);
}
