// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tracefs/count_functions.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "proc/system.h"
#include "tracefs/calls.h"

/* Several times the functions that a busy machine calls. The kernel allocates all rows at once. */
#define HISTOGRAM "hist:keys=ip.sym:size=32768"

static int make_filter(struct wl_count *count, struct wl_error *error)
{
	const struct wl_count_options *options = &count->options;
	size_t size;
	FILE *out;
	int ret = wl_try_function_globs(&count->instance, options->functions,
					options->function_count, error);

	if (ret)
		return ret;
	out = open_memstream(&count->filter, &size);
	if (!out)
		return wl_fail_memory(error);
	if (options->function_count) {
		fputs(" if ", out);
		wl_print_function_filter(out, options->functions, options->function_count);
	}
	return fclose(out) ? wl_fail_memory(error) : 0;
}

/* Written again with ":pause", the same text acts on the histogram that it made. */
static int write_histogram(struct wl_count *count, const char *state, struct wl_error *error)
{
	return wl_event_write(&count->instance, WL_CALL_EVENT_PATH, "trigger", error,
			      HISTOGRAM "%s%s", state, count->filter);
}

static int follow_from_exec(struct wl_count *count, struct wl_error *error)
{
	const struct wl_instance *instance = &count->instance;
	int ret;

	if (!wl_in_initial_pid_namespace())
		return wl_fail(error, ENOTSUP,
			       "tracefs cannot follow a command of this pid namespace; run outside "
			       "the container, add --all-tasks, or leave out --by-function");
	ret = wl_instance_write(instance, "options/event-fork", error, "1");
	if (!ret)
		ret = wl_instance_write(instance, "set_event_pid", error, "%d", count->options.pid);
	if (!ret)
		ret = write_histogram(count, ":pause", error);
	return ret   ?:
		       wl_event_write(instance, "sched/sched_process_exec", "trigger", error,
				      "enable_hist:function:function_call:1 if common_pid == %d",
				      count->options.pid);
}

int wl_count_functions_start(struct wl_count *count, struct wl_error *error)
{
	int ret;

	if (!wl_instance_has(NULL, "events/" WL_CALL_EVENT_PATH "/hist"))
		return wl_fail(error, ENOTSUP,
			       "--by-function needs a kernel with CONFIG_HIST_TRIGGERS; give each "
			       "function as a --functions of its own instead");
	ret = wl_instance_create(&count->instance, error);
	if (!ret)
		ret = make_filter(count, error);
	if (ret)
		return ret;
	return count->options.pid ? follow_from_exec(count, error) :
				    write_histogram(count, "", error);
}

/* "{ ip: [ffffffffc0001000] name [module]   } hitcount:  12", and at the end "Dropped: 0". */
static int read_line(struct wl_count *count, const char *line)
{
	struct wl_count_row *row;
	const char *total = strstr(line, "} hitcount:");
	uint64_t dropped;
	char name[512];

	if (sscanf(line, " Dropped: %" SCNu64, &dropped) == 1 && dropped)
		wl_note(&count->warnings,
			"%" PRIu64 " calls are in no row, because too many functions were called; "
			"narrow them with --functions",
			dropped);
	if (!total || sscanf(line, "{ ip: [%*x] %511s", name) != 1)
		return 0;
	row = wl_vec_add(&count->rows);
	if (!row)
		return -ENOMEM;
	row->calls = strtoull(strchr(total, ':') + 1, NULL, 10);
	row->functions = wl_arena_string(&count->names, name, strlen(name));
	return row->functions ? 0 : -ENOMEM;
}

static int most_called_first(const void *a, const void *b)
{
	const struct wl_count_row *x = a, *y = b;

	return x->calls != y->calls ? WL_ORDER(y->calls, x->calls) :
				      strcmp(x->functions, y->functions);
}

int wl_count_functions_stop(struct wl_count *count, struct wl_error *error)
{
	int ret = write_histogram(count, ":pause", error);
	char *text, *rest;

	if (ret)
		return ret;
	text = rest = wl_event_read(&count->instance, WL_CALL_EVENT_PATH, "hist");
	if (!text)
		return wl_fail(error, EIO,
			       "cannot read the kernel's histogram; see `whylate check`");
	for (const char *line; !ret && (line = strsep(&rest, "\n"));)
		ret = read_line(count, line);
	free(text);
	if (ret)
		return wl_fail_memory(error);
	wl_vec_sort(&count->rows, most_called_first);
	return 0;
}
