// SPDX-License-Identifier: LGPL-2.1-or-later
/* The public interface. It copies results, so that the library's own structs are free to change. */
#include "whylate.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "explain/explain.h"
#include "read/open.h"

#define KNOWN_FLAGS \
	(WHYLATE_BLOCKED | WHYLATE_CYCLES | WHYLATE_CHAIN | WHYLATE_RT | WHYLATE_ANY_PRIORITY)

struct window {
	struct whylate_window shown;
	WL_VEC(struct whylate_cause) causes;
	WL_VEC(struct whylate_function) functions;
};

struct whylate_report {
	struct wl_trace *trace;
	struct wl_explanation explanation;
	WL_VEC(struct window) windows;
};

/* A program built for a later version may pass more, as long as it leaves that at zero. */
static int read_options(const struct whylate_options *given, struct whylate_options *options,
			struct wl_error *error)
{
	bool too_new;

	*options = (struct whylate_options){ 0 };
	if (!given)
		return 0;
	if (given->size < offsetof(struct whylate_options, flags) + sizeof(given->flags))
		return wl_fail(error, EINVAL,
			       "options: set size to sizeof(struct whylate_options)");
	memcpy(options, given, WL_MIN(given->size, sizeof(*options)));
	too_new = options->flags & ~KNOWN_FLAGS || options->reserved;
	for (size_t i = sizeof(*options); i < given->size; i++)
		too_new |= ((const char *)given)[i] != 0;
	if (too_new)
		return wl_fail(error, EOPNOTSUPP,
			       "options: they need a later libwhylate than " WHYLATE_VERSION);
	if (options->top > WL_MAX_TOP)
		return wl_fail(error, EINVAL, "options: the limit of top is %d", WL_MAX_TOP);
	if (options->from_ns > options->to_ns || options->pid < 0)
		return wl_fail(error, EINVAL,
			       "options: from_ns is after to_ns, or pid is negative");
	return 0;
}

static const char *comm_of(const struct wl_task_id *task)
{
	if (task->tid == WL_NO_TID)
		return NULL;
	return task->comm ? task->comm : "<...>";
}

static int copy_window(struct window *window, const struct wl_window *found)
{
	window->shown =
		(struct whylate_window){ .start_ns = found->start_ns,
					 .runnable_ns = found->runnable_ns,
					 .end_ns = found->end_ns,
					 .comm = comm_of(&found->task),
					 .tid = found->task.tid,
					 .cpu = found->cpu,
					 .kind = wl_window_kind_name(found->kind),
					 .typical_ns = found->compared ? found->typical_ns : 0 };
	wl_vec_for_each(share, &found->shares) {
		struct whylate_cause *cause = wl_vec_add(&window->causes);

		if (!cause)
			return -ENOMEM;
		*cause = (struct whylate_cause){
			.name = wl_cause_name(share->cause),
			.what = share->what,
			.comm = comm_of(&share->task),
			.tid = share->task.tid,
			.ns = share->ns,
			.typical_ns = share->typical_ns,
			.function = share->path ? share->path->function->name : NULL,
			.reason = share->reason ? share->reason->name : NULL,
			.remedy = share->remedy,
			.origin_comm = comm_of(&share->origin),
			.origin_tid = share->origin.tid,
			.inferred = share->suspects
		};
	}
	wl_vec_for_each(time, &found->functions) {
		struct whylate_function *function = wl_vec_add(&window->functions);

		if (!function)
			return -ENOMEM;
		*function = (struct whylate_function){ .name = time->path->function->name,
						       .self_ns = time->self_ns,
						       .calls = time->calls,
						       .certain = !time->alternative_count };
	}
	return 0;
}

/* @pid is the process's number as text, which must last as long as @selection. */
static int select_tasks(struct wl_selection *selection, struct wl_trace *trace,
			const struct whylate_options *options, const char *pid,
			struct wl_error *error)
{
	int ret;

	selection->rt = options->flags & WHYLATE_RT;
	selection->any_priority = options->flags & WHYLATE_ANY_PRIORITY;
	if ((options->task && wl_selection_add_by(selection, WL_BY_TASK, options->task)) ||
	    (options->pid && wl_selection_add_by(selection, WL_BY_PROCESS, pid)) ||
	    (options->cgroup && wl_selection_add_by(selection, WL_BY_CGROUP, options->cgroup)))
		return wl_fail_memory(error);
	ret = wl_selection_resolve(selection, trace, error);
	return !ret && wl_selection_add_recorded(selection, trace) ? wl_fail_memory(error) : ret;
}

static int fill_report(struct whylate_report *report, const char *path,
		       const struct whylate_options *options, struct wl_error *error)
{
	struct wl_open_options open = { .paths = &path,
					.path_count = 1,
					.kallsyms = options->kallsyms };
	struct wl_selection selection = { 0 };
	struct wl_explain_options explain = {
		.selection = &selection,
		.top = WL_MAX(options->top, 1),
		.at_ns = WL_UNKNOWN,
		.ranking = { .blocked = options->flags & WHYLATE_BLOCKED,
			     .cycles = options->flags & WHYLATE_CYCLES,
			     .span = options->span,
			     .chain = options->flags & WHYLATE_CHAIN },
		.stretch = { options->from_ns, options->to_ns }
	};
	char pid[16];
	int ret = wl_trace_open(&open, &report->trace, error);

	if (ret)
		return ret;
	wl_ranking_add_recorded(&explain.ranking, report->trace);
	snprintf(pid, sizeof(pid), "%d", options->pid);
	ret = select_tasks(&selection, report->trace, options, pid, error);
	if (!ret)
		ret = wl_explain(report->trace, &explain, &report->explanation, error);
	wl_selection_free(&selection);
	for (size_t i = 0; !ret && i < report->explanation.windows.count; i++) {
		struct window *window = wl_vec_add(&report->windows);

		if (!window || copy_window(window, &report->explanation.windows.items[i]))
			ret = wl_fail_memory(error);
	}
	return ret;
}

int whylate_explain(const char *path, const struct whylate_options *options,
		    struct whylate_report **report, char *message, size_t message_size)
{
	struct whylate_options known;
	struct wl_error error;
	int ret = read_options(options, &known, &error);

	*report = ret ? NULL : calloc(1, sizeof(**report));
	if (!ret)
		ret = *report ? fill_report(*report, path, &known, &error) : wl_fail_memory(&error);
	if (!ret)
		return 0;
	snprintf(message, message_size, "%s", error.text);
	whylate_free(*report);
	*report = NULL;
	return ret;
}

void whylate_free(struct whylate_report *report)
{
	if (!report)
		return;
	wl_vec_for_each(window, &report->windows) {
		wl_vec_free(&window->causes);
		wl_vec_free(&window->functions);
	}
	wl_vec_free(&report->windows);
	wl_explanation_free(&report->explanation);
	wl_trace_close(report->trace);
	free(report);
}

const struct whylate_window *whylate_window_at(const struct whylate_report *report, size_t index)
{
	return index < report->windows.count ? &report->windows.items[index].shown : NULL;
}

const struct whylate_cause *whylate_cause_at(const struct whylate_window *window, size_t index)
{
	const struct window *whole = container_of(window, struct window, shown);

	return index < whole->causes.count ? &whole->causes.items[index] : NULL;
}

const struct whylate_function *whylate_function_at(const struct whylate_window *window,
						   size_t index)
{
	const struct window *whole = container_of(window, struct window, shown);

	return index < whole->functions.count ? &whole->functions.items[index] : NULL;
}

const char *whylate_warning_at(const struct whylate_report *report, size_t index)
{
	const struct wl_trace *trace = report->trace;

	if (index < trace->damage.count)
		return trace->damage.texts[index];
	index -= trace->damage.count;
	return index < trace->warnings.count ? trace->warnings.texts[index] : NULL;
}

bool whylate_is_complete(const struct whylate_report *report)
{
	return !report->trace->damage.count && !report->trace->loss;
}
