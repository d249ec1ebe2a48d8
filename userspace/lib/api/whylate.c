// SPDX-License-Identifier: LGPL-2.1-or-later
/* The public interface. It copies results, so that the library's own structs are free to change. */
#include "whylate.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "explain/explain.h"
#include "read/open.h"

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
	too_new = options->flags & ~WHYLATE_BLOCKED;
	for (size_t i = sizeof(*options); i < given->size; i++)
		too_new |= ((const char *)given)[i] != 0;
	if (too_new)
		return wl_fail(error, EOPNOTSUPP,
			       "options: they need a later libwhylate than " WHYLATE_VERSION);
	if (options->top > WL_MAX_TOP)
		return wl_fail(error, EINVAL, "options: the limit of top is %d", WL_MAX_TOP);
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
	window->shown = (struct whylate_window){ .start_ns = found->start_ns,
						 .runnable_ns = found->wait.runnable_ns,
						 .end_ns = found->wait.end_ns,
						 .comm = comm_of(&found->task),
						 .tid = found->task.tid,
						 .cpu = found->wait.cpu };
	wl_vec_for_each(share, &found->shares) {
		struct whylate_cause *cause = wl_vec_add(&window->causes);

		if (!cause)
			return -ENOMEM;
		*cause = (struct whylate_cause){ .name = wl_cause_name(share->cause),
						 .what = share->what,
						 .comm = comm_of(&share->task),
						 .tid = share->task.tid,
						 .ns = share->ns };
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

static int fill_report(struct whylate_report *report, const char *path,
		       const struct whylate_options *options, struct wl_error *error)
{
	struct wl_open_options open = { .paths = &path,
					.path_count = 1,
					.kallsyms = options->kallsyms };
	struct wl_selection selection = { 0 };
	struct wl_explain_options explain = { .selection = &selection,
					      .top = WL_MAX(options->top, 1),
					      .at_ns = WL_UNKNOWN,
					      .blocked = options->flags & WHYLATE_BLOCKED };
	int ret = wl_trace_open(&open, &report->trace, error);

	if (ret)
		return ret;
	explain.blocked |= wl_trace_is_about_block(report->trace);
	ret = options->task ? wl_selection_add(&selection, options->task) :
			      wl_selection_add_recorded(&selection, report->trace);
	if (ret)
		ret = wl_fail_memory(error);
	else if (options->task)
		ret = wl_selection_resolve(&selection, report->trace, error);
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
