// SPDX-License-Identifier: GPL-2.0-or-later
#include "render/export_window.h"

#include "render/advice.h"
#include "render/export_text.h"
#include "render/export_timeline.h"
#include "render/verdict.h"
#include "state/thresholds.h"
#include "support/wall_time.h"

/* Of each table. */
#define MAX_ROWS 12

static void write_share(struct page_writer *writer, const struct wl_window *window,
			const struct wl_share *share)
{
	const struct wl_path *heaviest =
		share->function.path ? wl_path_above_primitives(share->function.path) : NULL;
	struct json *json = &writer->json;

	json_object(json, NULL);
	json_string(json, "cause", wl_cause_name(share->cause));
	json_string(json, "reason", share->reason ? share->reason->name : NULL);
	json_task(json, "task", &share->task);
	json_task(json, "origin", &share->origin);
	page_path(writer, "origin_path", share->origin_path);
	json_string(json, "gloss", wl_causes[share->cause].gloss);
	json_string(json, "what", share->what);
	json_string(json, "suspects", share->suspects);
	json_uint(json, "ns", share->ns);
	if (share->cause == WL_CAUSE_HIGHER_PRIORITY)
		json_string(json, "priority", show_priority(share->priority).text);
	if (window->compared)
		json_uint(json, "typical_ns", share->typical_ns);
	page_path(writer, "path", share->path ?: heaviest);
	json_task(json, "path_task",
		  share->path ? &share->path_task :
		  heaviest    ? &share->function.task :
				&WL_NO_TASK);
	json_uint(json, "path_ns", share->path ? share->path_ns : share->function.self_ns);
	json_object_end(json);
}

static void write_function(struct page_writer *writer, const struct wl_function_time *function)
{
	struct json *json = &writer->json;

	json_object(json, NULL);
	page_path(writer, "path", function->path);
	json_uint(json, "self_ns", function->self_ns);
	json_uint(json, "calls", function->calls);
	json_array(json, "or");
	for (size_t i = 0; i < function->alternative_count; i++)
		page_name(writer, NULL, function->alternatives[i]->name);
	json_array_end(json);
	json_object_end(json);
}

static void write_awaited(struct json *json, const char *key, const struct wl_awaited_list *tasks)
{
	json_array(json, key);
	for (size_t i = 0; i < WL_MIN(tasks->list.count, MAX_ROWS); i++) {
		const struct wl_awaited *awaited = &tasks->list.items[i];

		json_object(json, NULL);
		json_task(json, "task", &awaited->task);
		json_string(json, "priority", show_priority(awaited->priority).text);
		json_uint(json, "depth", awaited->depth);
		json_uint(json, "running_ns", awaited->running_ns);
		json_uint(json, "queued_ns", awaited->queued_ns);
		json_uint(json, "asleep_ns", awaited->asleep_ns);
		json_object_end(json);
	}
	json_array_end(json);
}

static void write_tables(struct page_writer *writer, const struct wl_window *window)
{
	struct json *json = &writer->json;

	json_array(json, "causes");
	for (size_t i = 0; i < WL_MIN(window->shares.count, MAX_ROWS); i++)
		write_share(writer, window, &window->shares.items[i]);
	json_array_end(json);
	json_array(json, "functions");
	for (size_t i = 0; i < WL_MIN(window->functions.count, MAX_ROWS); i++)
		write_function(writer, &window->functions.items[i]);
	json_array_end(json);
	json_array(json, "groups");
	for (size_t i = 0; i < WL_MIN(window->groups.count, MAX_ROWS); i++) {
		json_object(json, NULL);
		json_string(json, "name", show_group(&window->groups.items[i]).text);
		json_uint(json, "threads", window->groups.items[i].threads);
		json_uint(json, "ns", window->groups.items[i].ns);
		json_object_end(json);
	}
	json_array_end(json);
	write_awaited(json, "links", &window->links);
	write_awaited(json, "holders", &window->holders);
	page_path(writer, "sleep_path", window->sleep_path);
	json_array(json, "user_stack");
	for (unsigned int i = WL_MIN(window->user_stack.depth, MAX_ROWS); i--;) {
		const struct wl_user_frame *frame = &window->user_stack.frames[i];
		const struct wl_function function = { .name = frame->function,
						      .module = frame->location,
						      .in_user = true };

		page_name(writer, NULL, show_function(&function).text);
	}
	json_array_end(json);
}

static void write_words(struct page_writer *writer, const struct wl_window *window)
{
	const char *remedy = wl_window_lead(window)->remedy;
	struct wl_finding finding = wl_finding_of(window);
	char *text = page_window_text(writer->page->report, window);
	struct json *json = &writer->json;

	json_string(json, "headline", window_headline(window).text);
	json_string(json, "verdict", window_verdict(window).text);
	json_string(json, "reason", window_reason(window).text);
	json_string(json, "remedy", remedy);
	json_string(json, "cause", wl_cause_name(finding.cause));
	json_string(json, "finding", describe_finding(&finding).text);
	json_array(json, "limits");
	say_limits(writer->page->report, window, page_sentence, json);
	json_array_end(json);
	json_string(json, "text", text);
	writer->failed |= !text;
	free(text);
}

static uint64_t history_index(const struct wl_histories *histories, size_t window)
{
	for (size_t i = 0; histories->of_window[window] && i < histories->tasks.count; i++)
		if (histories->tasks.items[i] == histories->of_window[window])
			return i;
	return WL_UNKNOWN;
}

/* Times are offsets: a script's numbers are exact only to 2^53 nanoseconds, 104 days. */
void page_window(struct page_writer *writer, size_t index)
{
	const struct page *page = writer->page;
	const struct wl_window *window = &page->report->explanation->windows.items[index];
	const struct wl_aside *real = &page->report->explanation->real;
	uint64_t wall_ns = wall_time_ns(page->report->input->trace, window->start_ns);
	struct json *json = &writer->json;

	json_object(json, NULL);
	json_task(json, "task", &window->task);
	json_string(json, "kind", wl_window_kind_name(window->kind));
	json_bool(json, "open", window->open);
	json_uint(json, "history", history_index(&page->histories, index));
	json_string(json, "start", show_seconds(window->start_ns).text);
	json_string(json, "wall", wall_ns == WL_UNKNOWN ? NULL : show_wall_time(wall_ns).text);
	json_int(json, "cpu", window->cpu);
	json_int(json, "at_ns", (int64_t)(window->start_ns - page->histories.from_ns));
	json_uint(json, "due_ns",
		  window->has_wait ? window->wait.due_ns - window->start_ns : WL_UNKNOWN);
	json_uint(json, "runnable_ns", window->runnable_ns - window->start_ns);
	json_uint(json, "duration_ns", window->duration_ns);
	json_uint(json, "tracer_ns", window->tracer_ns);
	json_bool(json, "loud_tracer",
		  window->tracer_ns > window->duration_ns / 100 * WL_LOUD_TRACER_PERCENT);
	json_bool(json, "worst_real",
		  real->ns && real->task.tid == window->task.tid &&
			  real->start_ns == window->start_ns);
	write_words(writer, window);
	write_tables(writer, window);
	page_timeline(writer, &page->surroundings[index]);
	json_object_end(json);
}
