// SPDX-License-Identifier: LGPL-2.1-or-later
/* Function calls: from function:function_call where the kernel has it, else from a tracer. */
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <tracefs.h>

#include "capture/events.h"

#define CALL_MECHANISM "function:function_call"
/* A filter is written at once, and must fit a page. */
#define MAX_GLOBS_LENGTH 3000

/* A stack costs twelve times as much while the unwinder is itself traced. */
static const char *const unwinder[] = {
	"unwind_*",	 "__unwind_start",  "*orc_find*",	"stack_access_ok",
	"stack_trace_*", "arch_stack_walk", "*kernel_text*",	"get_stack_info*",
	"in_task_stack", "in_entry_stack",  "__module_address", "*module_text_address",
};

int wl_check_function_glob(const char *glob, struct wl_error *error)
{
	/* To tracefs, a leading digit is an index, ':' a command and '!' a removal. */
	bool plain = glob[0] && !isdigit((unsigned char)glob[0]);

	for (const char *at = glob; plain && *at; at++)
		plain = isalnum((unsigned char)*at) || strchr("_.*?[]-", *at);
	if (plain)
		return 0;
	return wl_fail(error, EINVAL,
		       "'%s' is not a function name or glob; give one such as 'vfs_*', and repeat "
		       "--functions for more",
		       glob);
}

int wl_check_function_globs(const char *const *globs, size_t count, struct wl_error *error)
{
	size_t length = 0;

	for (size_t i = 0; i < count; i++) {
		int ret = wl_check_function_glob(globs[i], error);

		if (ret)
			return ret;
		length += strlen(globs[i]) + 1;
	}
	if (length > MAX_GLOBS_LENGTH)
		return wl_fail(error, E2BIG,
			       "the --functions add up to over %d characters; use wider globs",
			       MAX_GLOBS_LENGTH);
	return 0;
}

static bool has_tracer(const struct wl_session *session, const char *name)
{
	char *text = wl_instance_read(&session->instance, "available_tracers"), *rest = text;
	bool found = false;

	for (const char *word; !found && (word = strsep(&rest, " \n"));)
		found = !strcmp(word, name);
	free(text);
	return found && wl_instance_has(&session->instance, "set_ftrace_filter");
}

int wl_choose_calls(struct wl_session *session, struct wl_error *error)
{
	bool graph = session->options.detail == WL_DETAIL_GRAPH;
	const char *tracer = graph ? "function_graph" : "function";

	if (session->options.detail == WL_DETAIL_EVENTS)
		return 0;
	if (!graph && wl_event_exists(&session->instance, WL_CALL_EVENT_PATH))
		session->mechanism = CALL_MECHANISM;
	else if (has_tracer(session, tracer))
		session->mechanism = tracer;
	else
		return wl_fail(error, ENOTSUP,
			       "this kernel has no %s tracer for an instance; use --detail %s",
			       tracer, graph ? "calls" : "events");
	return wl_check_function_globs(session->options.functions, session->options.function_count,
				       error);
}

int wl_fail_no_function(const char *glob, struct wl_error *error)
{
	return wl_fail(
		error, ENOENT,
		"no traceable function matches '%s'; %s/available_filter_functions lists them",
		glob, tracefs_tracing_dir());
}

void wl_print_function_filter(FILE *out, const char *const *globs, size_t count)
{
	fputs("ip.function ~ \"", out);
	for (size_t i = 0; i < count; i++)
		fprintf(out, "%s%s", i ? " " : "", globs[i]);
	fputc('"', out);
}

/*
 * Every call pays for each comparison, so the first two settle it for nearly every task.
 * Interrupts that land on the recorder, flags 0x18, are not its own doing.
 */
static void print_not_recorder(FILE *out, const struct wl_session *session)
{
	int lowest = INT_MAX, highest = 0;

	wl_vec_for_each(tid, &session->recorder_tids) {
		lowest = WL_MIN(lowest, *tid);
		highest = WL_MAX(highest, *tid);
	}
	fprintf(out, "(common_pid < %d || common_pid > %d || (", lowest, highest);
	wl_vec_for_each(tid, &session->recorder_tids)
		fprintf(out, "%scommon_pid != %d",
			tid == session->recorder_tids.items ? "" : " && ", *tid);
	fputs(") || common_flags & 0x18) && ", out);
}

static char *event_filter(const struct wl_session *session)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return NULL;
	if (session->recorder_tids.count)
		print_not_recorder(out, session);
	if (session->options.function_count) {
		wl_print_function_filter(out, session->options.functions,
					 session->options.function_count);
		fputs(" && ", out);
	}
	fputs("!(", out);
	wl_print_function_filter(out, unwinder, ARRAY_SIZE(unwinder));
	fputc(')', out);
	if (!fclose(out))
		return text;
	free(text);
	return NULL;
}

int wl_try_function_globs(const struct wl_instance *instance, const char *const *globs,
			  size_t count, struct wl_error *error)
{
	for (size_t i = 0; i < count; i++) {
		int ret = wl_event_write(instance, WL_CALL_EVENT_PATH, "filter", error,
					 "ip.function ~ \"%s\"", globs[i]);

		if (ret)
			return ret == -EINVAL ? wl_fail_no_function(globs[i], error) : ret;
	}
	return 0;
}

static int enable_event(struct wl_session *session, struct wl_error *error)
{
	const struct wl_instance *instance = &session->instance;
	char *filter;
	int ret = wl_try_function_globs(instance, session->options.functions,
					session->options.function_count, error);

	if (ret)
		return ret;
	filter = event_filter(session);
	if (!filter)
		return wl_fail_memory(error);
	ret = wl_event_write(instance, WL_CALL_EVENT_PATH, "filter", error, "%s", filter);
	free(filter);
	return ret ? ret : wl_event_write(instance, WL_CALL_EVENT_PATH, "enable", error, "1");
}

static int narrow_tracer(struct wl_session *session, struct wl_error *error)
{
	for (size_t i = 0; i < session->options.function_count; i++) {
		const char *glob = session->options.functions[i];
		int ret = wl_instance_write(&session->instance, "set_ftrace_filter", error, "%s\n",
					    glob);

		if (ret)
			return ret == -EINVAL ? wl_fail_no_function(glob, error) : ret;
	}
	return 0;
}

/* The kernel would look up every function's name once for each glob; libtracefs needs one pass. */
static void leave_out_unwinder(struct wl_session *session)
{
	char expression[512], *at = expression;

	for (size_t i = 0; i < ARRAY_SIZE(unwinder); i++) {
		at = stpcpy(at, i ? "\\|" : "\\(");
		for (const char *in = unwinder[i]; *in; in++)
			at = *in == '*' ? stpcpy(at, ".*") : mempcpy(at, in, 1);
	}
	memcpy(at, "\\)", sizeof("\\)"));
	tracefs_function_notrace(session->instance.tracefs, expression, NULL, 0);
}

static int enable_tracer(struct wl_session *session, struct wl_error *error)
{
	int ret = narrow_tracer(session, error);

	if (ret)
		return ret;
	leave_out_unwinder(session);
	return wl_instance_write(&session->instance, "current_tracer", error, "%s",
				 session->mechanism);
}

static bool uses_event(const struct wl_session *session)
{
	return !strcmp(session->mechanism, CALL_MECHANISM);
}

/* A tracer cannot be changed once a reader is open. */
int wl_prepare_calls(struct wl_session *session, struct wl_error *error)
{
	return !session->mechanism || uses_event(session) ? 0 : enable_tracer(session, error);
}

int wl_enable_calls(struct wl_session *session, struct wl_error *error)
{
	const struct wl_instance *instance = &session->instance;
	int ret = 0;

	if (!session->mechanism)
		return 0;
	if (uses_event(session))
		return enable_event(session, error);
	if (session->stopped) {
		tracefs_instance_file_clear(instance->tracefs, "set_ftrace_filter");
		return narrow_tracer(session, error);
	}
	wl_vec_for_each(tid, &session->recorder_tids)
		if (!ret && wl_instance_has(instance, "set_ftrace_notrace_pid"))
			ret = wl_instance_write(instance, "set_ftrace_notrace_pid", error, "%d",
						*tid);
	return ret;
}

/* Calls cost time even with tracing off. Changing the tracer would empty the buffers. */
void wl_disable_calls(struct wl_session *session)
{
	struct wl_error ignored;

	if (!session->mechanism)
		return;
	if (uses_event(session))
		wl_event_write(&session->instance, WL_CALL_EVENT_PATH, "enable", &ignored, "0");
	else
		tracefs_instance_file_write(session->instance.tracefs, "set_ftrace_filter",
					    "schedule");
}
