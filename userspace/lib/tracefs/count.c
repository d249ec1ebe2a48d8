// SPDX-License-Identifier: LGPL-2.1-or-later
/* A perf counter for each glob: on the task, or on each CPU. */
#include "tracefs/count.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tracefs/calls.h"
#include "tracefs/count_functions.h"

static int check_kernel(struct wl_error *error)
{
	const char *tracefs;
	int ret = wl_tracefs_find(&tracefs, error);

	if (ret)
		return ret;
	if (!wl_event_exists(NULL, WL_CALL_EVENT_PATH))
		return wl_fail(
			error, ENOTSUP,
			"this kernel has no function:function_call event; apply whylate's "
			"kernel patches, or use `trace-cmd record -p function -l GLOB -F "
			"COMMAND` or `whylate record --functions GLOB -- COMMAND`, which keep "
			"each call");
	if (wl_next_obstacle(WL_DETAIL_CALLS, &(size_t){ 0 }))
		return wl_fail(error, ENOTSUP,
			       "function tracing is switched off, so every count would be 0; run "
			       "`sysctl kernel.ftrace_enabled=1`");
	return 0;
}

static int fail_counter(int code, struct wl_error *error)
{
	const char *advice = "see `whylate check`";

	if (code == EMFILE)
		advice = "give fewer --functions, or raise `ulimit -n`";
	else if (code == EPERM || code == EACCES)
		advice = "run with sudo, or see `whylate check`";
	return wl_fail(error, code, "cannot open a perf counter: %s; %s", strerror(code), advice);
}

static int set_filter(int fd, const char *glob, struct wl_error *error)
{
	char *filter;
	int code;

	if (asprintf(&filter, "ip.function ~ \"%s\"", glob) < 0)
		return wl_fail_memory(error);
	code = ioctl(fd, PERF_EVENT_IOC_SET_FILTER, filter) ? errno : 0;
	free(filter);
	if (code == EINVAL)
		return wl_fail_no_function(glob, error);
	return code ? fail_counter(code, error) : 0;
}

/* @cpu is -1 to follow the task. */
static int add_counter(struct wl_count *count, uint64_t event_id, size_t row, int cpu,
		       struct wl_error *error)
{
	pid_t pid = count->options.pid;
	struct perf_event_attr attr = { .type = PERF_TYPE_TRACEPOINT,
					.size = sizeof(attr),
					.config = event_id,
					.disabled = 1,
					.inherit = pid != 0,
					.enable_on_exec = pid != 0 };
	int fd = (int)syscall(SYS_perf_event_open, &attr, pid ?: -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
	struct wl_counter *counter;

	/* An offline CPU makes no calls. */
	if (fd < 0)
		return cpu >= 0 && errno == ENODEV ? 0 : fail_counter(errno, error);
	counter = wl_vec_add(&count->counters);
	if (!counter) {
		close(fd);
		return wl_fail_memory(error);
	}
	*counter = (struct wl_counter){ fd, row };
	return 0;
}

static int add_row(struct wl_count *count, uint64_t event_id, struct wl_error *error)
{
	const struct wl_count_options *options = &count->options;
	size_t index = count->rows.count;
	struct wl_count_row *row = wl_vec_add(&count->rows);
	long cpus = sysconf(_SC_NPROCESSORS_CONF);
	int ret = 0;

	if (!row)
		return wl_fail_memory(error);
	row->functions = options->function_count ? options->functions[index] : "*";
	if (options->pid)
		return add_counter(count, event_id, index, -1, error);
	for (int cpu = 0; !ret && cpu < cpus; cpu++)
		ret = add_counter(count, event_id, index, cpu, error);
	return ret;
}

static int tell_counters(const struct wl_count *count, unsigned long request,
			 struct wl_error *error)
{
	wl_vec_for_each(counter, &count->counters)
		if (ioctl(counter->fd, request, 0))
			return fail_counter(errno, error);
	return 0;
}

/* The event is opened by its id: mainline may give PERF_COUNT_SW_FUNCTION_CALLS's number away. */
static int start_counters(struct wl_count *count, struct wl_error *error)
{
	char *text = wl_event_read(NULL, WL_CALL_EVENT_PATH, "id");
	uint64_t event_id = text ? strtoull(text, NULL, 10) : 0;
	int ret = event_id ? 0 : fail_counter(EPERM, error);

	free(text);
	while (!ret && count->rows.count < WL_MAX(count->options.function_count, 1))
		ret = add_row(count, event_id, error);
	/* A counter without its filter has every function patched. This way that happens once. */
	wl_vec_for_each(counter, &count->counters)
		if (!ret && count->options.function_count)
			ret = set_filter(counter->fd, count->options.functions[counter->row],
					 error);
	return ret || count->options.pid ? ret : tell_counters(count, PERF_EVENT_IOC_ENABLE, error);
}

int wl_count_start(struct wl_count *count, const struct wl_count_options *options,
		   struct wl_error *error)
{
	int ret;

	*count = (struct wl_count){ .options = *options };
	ret = wl_check_function_globs(options->functions, options->function_count, error);
	if (!ret)
		ret = check_kernel(error);
	if (ret)
		return ret;
	return options->by_function ? wl_count_functions_start(count, error) :
				      start_counters(count, error);
}

int wl_count_stop(struct wl_count *count, struct wl_error *error)
{
	int ret;

	if (count->options.by_function)
		return wl_count_functions_stop(count, error);
	ret = tell_counters(count, PERF_EVENT_IOC_DISABLE, error);
	if (ret)
		return ret;
	wl_vec_for_each(counter, &count->counters) {
		uint64_t calls;

		if (read(counter->fd, &calls, sizeof(calls)) != sizeof(calls))
			return wl_fail(error, EIO, "cannot read a perf counter; try again");
		count->rows.items[counter->row].calls += calls;
	}
	return 0;
}

void wl_count_close(struct wl_count *count)
{
	struct wl_error error;

	wl_vec_for_each(counter, &count->counters)
		close(counter->fd);
	wl_vec_free(&count->counters);
	if (wl_instance_destroy(&count->instance, &error))
		wl_note(&count->warnings, "%s", error.text);
}

void wl_count_free(struct wl_count *count)
{
	wl_vec_free(&count->rows);
	wl_notes_free(&count->warnings);
	wl_arena_free(&count->names);
	free(count->filter);
}
