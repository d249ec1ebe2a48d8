// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "explain/explain.h"
#include "model/limits.h"
#include "read/open.h"
#include "summary/latency.h"
#include "summary/sleep.h"

struct pass {
	struct wl_source *source;
	uint64_t last_ns;
	uint64_t hash; /* of all that the events point to, so that ASan sees it read */
};

const char *as_file(const uint8_t *data, size_t size)
{
	static char path[32];
	static int fd = -1;

	if (fd < 0) {
		fd = memfd_create("input", 0);
		snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	}
	require(!ftruncate(fd, 0) && pwrite(fd, data, size, 0) == (ssize_t)size,
		"the input can be written");
	return path;
}

static void add_bytes(struct pass *pass, const void *bytes, size_t size)
{
	if (size)
		pass->hash = wl_hash_mix(pass->hash, wl_hash_bytes(bytes, size));
}

static void add_text(struct pass *pass, const char *text)
{
	if (text)
		add_bytes(pass, text, strlen(text));
}

static void visit_field(const struct wl_field *field, void *context)
{
	add_text(context, field->name);
	if (field->type == WL_FIELD_TEXT)
		add_bytes(context, field->text, field->length);
}

static int visit(const struct wl_event *event, void *context)
{
	struct pass *pass = context;

	require(event->ts_ns >= pass->last_ns, "events come in time order");
	require(event->cpu >= 0 && event->cpu < WL_MAX_CPUS, "the CPU is in range");
	require(event->stack.depth <= WL_MAX_STACK_DEPTH, "the stack is within its limit");
	pass->last_ns = event->ts_ns;
	add_text(pass, event->name);
	add_text(pass, event->comm);
	add_bytes(pass, event->stack.ips, event->stack.depth * sizeof(*event->stack.ips));
	for (unsigned int i = 0; i < event->user_stack.depth; i++)
		add_text(pass, event->user_stack.frames[i].function);
	if (event->kind == WL_MARKER)
		add_bytes(pass, event->marker.text, event->marker.length);
	if (event->kind != WL_LOST)
		pass->source->ops->fields(pass->source, event, visit_field, pass);
	return 0;
}

static uint64_t read_all(struct wl_trace *trace)
{
	const struct wl_query query = { .kinds = WL_ALL_KINDS };
	struct pass pass = { .source = trace->source };
	struct wl_error error;

	wl_trace_walk(trace, &query, visit, &pass, &error);
	return pass.hash;
}

static void run_latency(struct wl_trace *trace, const struct wl_ranking *ranking)
{
	struct wl_selection all = { 0 };
	struct wl_latency latency = { 0 };
	struct wl_error error;

	if (!wl_latency_measure(trace, &all, ranking, &latency, &error))
		wl_vec_for_each(task, &latency.tasks)
			require(task->max_start_ns <= task->max_end_ns, "no delay is negative");
	wl_latency_free(&latency);
	wl_selection_free(&all);
}

static void run_explain(struct wl_trace *trace, const struct wl_ranking *ranking)
{
	const struct wl_explain_options options = { .top = 4,
						    .at_ns = WL_UNKNOWN,
						    .ranking = *ranking };
	struct wl_explanation explanation = { 0 };
	struct wl_error error;

	if (!wl_explain(trace, &options, &explanation, &error)) {
		wl_vec_for_each(window, &explanation.windows) {
			uint64_t sum_ns = 0;

			wl_vec_for_each(share, &window->shares)
				sum_ns += share->ns;
			require(sum_ns == window->duration_ns, "the causes add up to the window");
		}
	}
	wl_explanation_free(&explanation);
}

static void run_sleep(struct wl_trace *trace)
{
	struct wl_selection all = { 0 };
	struct wl_sleeps sleeps = { 0 };
	struct wl_error error;

	wl_sleeps_find(trace, &all, &sleeps, &error);
	wl_sleeps_free(&sleeps);
	wl_selection_free(&all);
}

int fuzz_trace(const struct wl_format *format, const uint8_t *data, size_t size)
{
	const char *path = as_file(data, size);
	const struct wl_open_options options = { .paths = &path, .path_count = 1 };
	const struct wl_ranking ranking = { .blocked = size & 1,
					    .chain = size & 2,
					    .cycles = (size & 12) == 4,
					    .span = (size & 28) == 8 ? "*" : NULL };
	struct wl_error error = { 0 };
	struct wl_trace *trace;
	uint64_t hash;

	if (!format->probe(data, WL_MIN(size, WL_PROBE_BYTES)))
		return 0;
	if (wl_trace_open(&options, &trace, &error)) {
		require(error.text[0], "a refusal has a message");
		return 0;
	}
	hash = read_all(trace);
	run_latency(trace, &ranking);
	run_explain(trace, &ranking);
	run_sleep(trace);
	require(read_all(trace) == hash, "each pass yields the same events");
	wl_trace_close(trace);
	return 0;
}
