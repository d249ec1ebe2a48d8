// SPDX-License-Identifier: GPL-2.0-or-later
/* An explanation as JSON. */
#include "render/json.h"
#include "render/report.h"
#include "render/verdict.h"
#include "support/wall_time.h"

static void write_path(struct json *json, const char *key, const struct wl_path *path)
{
	const struct wl_function *functions[WL_MAX_PATH_DEPTH];
	size_t depth = wl_path_list(path, functions);

	json_array(json, key);
	for (size_t i = 0; i < depth; i++)
		json_string(json, NULL, functions[i]->name);
	json_array_end(json);
}

static void write_prio(struct json *json, int prio)
{
	if (prio != WL_NO_PRIO)
		json_int(json, "prio", prio);
}

static void write_share(struct json *json, const struct wl_share *share)
{
	json_object(json, NULL);
	json_string(json, "cause", wl_cause_name(share->cause));
	json_uint(json, "ns", share->ns);
	json_task(json, "task", &share->task);
	write_prio(json, share->prio);
	if (share->what)
		json_string(json, "what", share->what);
	json_object_end(json);
}

static void write_function(struct json *json, const struct wl_function_time *function)
{
	json_object(json, NULL);
	json_string(json, "name", function->path->function->name);
	if (function->path->function->module)
		json_string(json, "module", function->path->function->module);
	json_task(json, "task", &function->task);
	json_uint(json, "self_ns", function->self_ns);
	json_uint(json, "calls", function->calls);
	json_bool(json, "certain", !function->alternative_count);
	json_array(json, "or");
	for (size_t i = 0; i < function->alternative_count; i++)
		json_string(json, NULL, function->alternatives[i]->name);
	json_array_end(json);
	write_path(json, "path", function->path);
	json_object_end(json);
}

static void write_holder(struct json *json, const struct wl_holder *holder)
{
	json_object(json, NULL);
	json_task(json, "task", &holder->task);
	write_prio(json, holder->prio);
	json_int(json, "waiter_tid", holder->waiter);
	json_uint(json, "running_ns", holder->running_ns);
	json_uint(json, "queued_ns", holder->queued_ns);
	json_uint(json, "asleep_ns", holder->asleep_ns);
	json_object_end(json);
}

static void write_block(struct json *json, const struct wl_window *window)
{
	json_object(json, "block");
	json_bool(json, "futex", window->wait.in_futex);
	write_path(json, "stack", window->sleep_path);
	json_array(json, "user_stack");
	for (unsigned int i = window->user_stack.depth; i--;)
		json_string(json, NULL, window->user_stack.frames[i].function);
	json_array_end(json);
	json_array(json, "holders");
	wl_vec_for_each(holder, &window->holders)
		write_holder(json, holder);
	json_array_end(json);
	if (window->inversion.ns) {
		json_object(json, "priority_inversion");
		json_task(json, "holder", &window->inversion.holder);
		json_task(json, "task", &window->inversion.task);
		write_prio(json, window->inversion.prio);
		json_uint(json, "ns", window->inversion.ns);
		json_object_end(json);
	}
	json_object_end(json);
}

static void write_window(struct json *json, const struct wl_trace *trace,
			 const struct wl_window *window)
{
	uint64_t wall_ns = wall_time_ns(trace, window->start_ns);

	json_object(json, NULL);
	json_task(json, "task", &window->task);
	write_prio(json, window->wait.prio);
	json_int(json, "cpu", window->wait.cpu);
	json_uint(json, "start_ns", window->start_ns);
	json_uint(json, "runnable_ns", window->wait.runnable_ns);
	json_uint(json, "end_ns", window->wait.end_ns);
	json_uint(json, "duration_ns", window->duration_ns);
	if (wall_ns != WL_UNKNOWN)
		json_uint(json, "wall_start_ns", wall_ns);
	json_uint(json, "tracer_ns", window->tracer_ns);
	json_string(json, "verdict", window_verdict(window).text);
	json_array(json, "causes");
	wl_vec_for_each(share, &window->shares)
		write_share(json, share);
	json_array_end(json);
	json_array(json, "functions");
	wl_vec_for_each(function, &window->functions)
		write_function(json, function);
	json_array_end(json);
	if (window->blocked)
		write_block(json, window);
	json_object_end(json);
}

static void write_pattern(struct json *json, const struct wl_pattern *pattern)
{
	json_object(json, NULL);
	json_string(json, "cause", wl_cause_name(pattern->cause));
	if (pattern->what)
		json_string(json, "what", pattern->what);
	write_path(json, "path", pattern->path);
	json_uint(json, "windows", pattern->count);
	json_uint(json, "max_ns", pattern->max_ns);
	json_object_end(json);
}

static void write_aside(struct json *json, const char *key, const char *length_key,
			const struct wl_aside *aside)
{
	if (!aside->ns)
		return;
	json_object(json, key);
	json_task(json, "task", &aside->task);
	json_uint(json, "start_ns", aside->start_ns);
	json_uint(json, length_key, aside->ns);
	json_object_end(json);
}

void report_write_json(const struct report *report)
{
	const struct wl_explanation *explanation = report->explanation;
	const struct wl_trace *trace = report->input->trace;
	struct json json = { .out = stdout };

	json_document(&json, trace, &trace->warnings);
	if (report->command_status >= 0)
		json_int(&json, "command_status", report->command_status);
	json_array(&json, "windows");
	wl_vec_for_each(window, &explanation->windows)
		write_window(&json, trace, window);
	json_array_end(&json);
	json_array(&json, "patterns");
	wl_vec_for_each(pattern, &explanation->patterns)
		write_pattern(&json, pattern);
	json_array_end(&json);
	write_aside(&json, "open_wait", "open_delay_ns", &explanation->open);
	write_aside(&json, "longest_block", "duration_ns", &explanation->block);
	if (explanation->marker) {
		json_object(&json, "marker");
		json_uint(&json, "ts_ns", explanation->marker_ns);
		json_string(&json, "text", explanation->marker);
		json_object_end(&json);
	}
	json_object_end(&json);
}
