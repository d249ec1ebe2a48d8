// SPDX-License-Identifier: GPL-2.0-or-later
#include "render/explain_json.h"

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

static void write_share(struct json *json, const struct wl_window *window,
			const struct wl_share *share)
{
	json_object(json, NULL);
	json_string(json, "cause", wl_cause_name(share->cause));
	json_uint(json, "ns", share->ns);
	json_task(json, "task", &share->task);
	write_prio(json, share->priority.now);
	if (wl_is_boosted(share->priority))
		json_int(json, "base_prio", share->priority.base);
	if (share->what)
		json_string(json, "what", share->what);
	write_path(json, "path", share->path);
	json_bool(json, "inferred", share->suspects);
	if (share->reason)
		json_string(json, "reason", share->reason->name);
	if (share->origin.tid != WL_NO_TID)
		json_task(json, "origin", &share->origin);
	if (share->origin_path)
		write_path(json, "origin_path", share->origin_path);
	if (share->remedy)
		json_string(json, "remedy", share->remedy);
	if (window->compared)
		json_uint(json, "typical_ns", share->typical_ns);
	json_object_end(json);
}

static void write_group(struct json *json, const struct wl_group *group)
{
	json_object(json, NULL);
	json_string(json, "process", group->task.process ?: group->task.comm ?: "<...>");
	if (group->task.pid)
		json_int(json, "pid", group->task.pid);
	if (group->task.cgroup)
		json_string(json, "cgroup", group->task.cgroup);
	json_uint(json, "threads", group->threads);
	json_uint(json, "ns", group->ns);
	json_object_end(json);
}

static void write_function(struct json *json, const struct wl_function_time *function)
{
	json_object(json, NULL);
	json_string(json, "name", function->path->function->name);
	if (function->path->function->module)
		json_string(json, function->path->function->in_user ? "location" : "module",
			    function->path->function->module);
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

static void write_awaited(struct json *json, const char *key, const struct wl_awaited_list *tasks)
{
	json_array(json, key);
	wl_vec_for_each(task, &tasks->list) {
		json_object(json, NULL);
		json_task(json, "task", &task->task);
		write_prio(json, task->priority.base);
		if (wl_is_boosted(task->priority))
			json_int(json, "boosted_prio", task->priority.now);
		json_int(json, "waiter_tid", task->waiter);
		json_uint(json, "start_ns", task->start_ns);
		json_uint(json, "running_ns", task->running_ns);
		json_uint(json, "queued_ns", task->queued_ns);
		json_uint(json, "asleep_ns", task->asleep_ns);
		json_object_end(json);
	}
	json_array_end(json);
}

static void write_block(struct json *json, const struct wl_window *window)
{
	json_object(json, "block");
	json_bool(json, "futex", window->in_futex);
	write_path(json, "stack", window->sleep_path);
	json_array(json, "user_stack");
	for (unsigned int i = window->user_stack.depth; i--;)
		json_string(json, NULL, window->user_stack.frames[i].function);
	json_array_end(json);
	write_awaited(json, "holders", &window->holders);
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

void json_window(struct json *json, const char *key, const struct wl_trace *trace,
		 const struct wl_window *window)
{
	uint64_t wall_ns = wall_time_ns(trace, window->start_ns);

	json_object(json, key);
	json_string(json, "kind", wl_window_kind_name(window->kind));
	if (window->name[0])
		json_string(json, "name", window->name);
	json_task(json, "task", &window->task);
	write_prio(json, window->prio);
	json_int(json, "cpu", window->cpu);
	json_uint(json, "start_ns", window->start_ns);
	json_uint(json, "runnable_ns", window->runnable_ns);
	json_uint(json, "end_ns", window->end_ns);
	json_uint(json, "duration_ns", window->duration_ns);
	if (window->open)
		json_bool(json, "open", true);
	if (window->compared)
		json_uint(json, "typical_ns", window->typical_ns);
	if (wall_ns != WL_UNKNOWN)
		json_uint(json, "wall_start_ns", wall_ns);
	json_uint(json, "tracer_ns", window->tracer_ns);
	if (window->stolen.steal_ns != WL_UNKNOWN || window->stolen.smis != WL_UNKNOWN) {
		json_object(json, "stolen");
		json_uint(json, "over_ns", window->stolen.over_ns);
		json_uint(json, "steal_ns", window->stolen.steal_ns);
		json_uint(json, "smis", window->stolen.smis);
		json_object_end(json);
	}
	json_string(json, "verdict", window_verdict(window).text);
	json_array(json, "causes");
	wl_vec_for_each(share, &window->shares)
		write_share(json, window, share);
	json_array_end(json);
	json_array(json, "groups");
	wl_vec_for_each(group, &window->groups)
		write_group(json, group);
	json_array_end(json);
	json_array(json, "functions");
	wl_vec_for_each(function, &window->functions)
		write_function(json, function);
	json_array_end(json);
	if (window->links.list.count)
		write_awaited(json, "links", &window->links);
	if (window->kind == WL_BLOCK || window->longest_block_ns)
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

void json_finding_members(struct json *json, const struct wl_finding *finding)
{
	json_string(json, "cause", wl_cause_name(finding->cause));
	if (finding->reason)
		json_string(json, "reason", finding->reason);
	if (finding->what[0])
		json_string(json, "what", finding->what);
	if (finding->culprit[0])
		json_string(json, "culprit", finding->culprit);
	if (finding->function[0])
		json_string(json, "function", finding->function);
}

static void write_findings(struct json *json, const struct wl_findings *findings)
{
	json_array(json, "findings");
	wl_vec_for_each(finding, &findings->list) {
		json_object(json, NULL);
		json_finding_members(json, finding);
		json_uint(json, "count", finding->count);
		json_uint(json, "max_ns", finding->max_ns);
		json_object_end(json);
	}
	json_array_end(json);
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
		json_window(&json, NULL, trace, window);
	json_array_end(&json);
	json_array(&json, "patterns");
	wl_vec_for_each(pattern, &explanation->patterns)
		write_pattern(&json, pattern);
	json_array_end(&json);
	write_findings(&json, report->findings);
	write_aside(&json, "open_wait", "open_delay_ns", &explanation->open);
	write_aside(&json, "longest_block", "duration_ns", &explanation->block);
	if (explanation->is_rt_first)
		write_aside(&json, "worst_other", "duration_ns", &explanation->other);
	write_aside(&json, "worst_real", "duration_ns", &explanation->real);
	if (explanation->marker) {
		json_object(&json, "marker");
		json_uint(&json, "ts_ns", explanation->marker_ns);
		json_string(&json, "text", explanation->marker);
		json_object_end(&json);
	}
	json_object_end(&json);
}
