// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tracefs/session.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <tracefs.h>
#include <unistd.h>

#include "base/text.h"
#include "model/limits.h"
#include "tracefs/events.h"
#include "tracefs/instance.h"
#include "tracefs/preemption.h"
#include "tracefs/watcher.h"

#define KIB UINT64_C(1024)
#define MIB (1024 * KIB)
#define MIN_BUFFER_BYTES (64 * KIB)
#define EVENTS_BUFFER_BYTES (4 * MIB)
#define CALLS_BUFFER_BYTES (16 * MIB)
/* Of the machine's memory: what all buffers take at most by default, and when asked. */
#define DEFAULT_MEMORY_SHARE 16
#define LARGEST_MEMORY_SHARE 2
/* Bytes a millisecond: several times what the busiest CPU writes. */
#define EVENTS_RATE (80 * KIB)
#define CALLS_RATE MIB
#define LONGEST_PERIOD_MS 50

static bool is_wanted(const struct wl_session *session, int cpu)
{
	const uint8_t *bits = session->options.cpu_bits;

	return !bits || bits[cpu / 8] & 1 << cpu % 8;
}

/* An offline CPU counts, as it may come back. An empty hot-plug slot does not. */
static bool is_present(const struct wl_session *session, int cpu)
{
	char path[64];

	snprintf(path, sizeof(path), "per_cpu/cpu%d/stats", cpu);
	if (!wl_instance_has(&session->instance, path))
		return false;
	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d", cpu);
	return !access(path, F_OK) || access("/sys/devices/system/cpu/cpu0", F_OK);
}

static int set_cpu_mask(struct wl_session *session, struct wl_error *error)
{
	char mask[WL_MAX_CPUS / 32 * 9 + 1], *at = mask;
	int last = session->cpus.items[session->cpus.count - 1];

	for (int word = last / 32; word >= 0; word--) {
		uint32_t bits = 0;

		for (int bit = 0; bit < 32; bit++)
			bits |= (uint32_t)is_wanted(session, word * 32 + bit) << bit;
		at += sprintf(at, "%" PRIx32 "%s", bits, word ? "," : "");
	}
	return wl_instance_write(&session->instance, "tracing_cpumask", error, "%s", mask);
}

static int choose_cpus(struct wl_session *session, struct wl_error *error)
{
	bool chosen = session->options.cpu_bits;
	long left = sysconf(_SC_NPROCESSORS_CONF);

	for (int cpu = 0; cpu < WL_MAX_CPUS && (chosen || left > 0); cpu++) {
		if (!is_wanted(session, cpu))
			continue;
		if (!is_present(session, cpu)) {
			if (!chosen)
				continue;
			return wl_fail(error, ENODEV,
				       "this machine has no CPU %d; `lscpu` lists those it has",
				       cpu);
		}
		if (!wl_vec_add(&session->cpus))
			return wl_fail_memory(error);
		session->cpus.items[session->cpus.count - 1] = cpu;
		left--;
	}
	if (!session->cpus.count)
		return wl_fail(error, ENODEV, "tracefs shows no CPU; see `whylate check`");
	return chosen ? set_cpu_mask(session, error) : 0;
}

static int size_buffers(struct wl_session *session, struct wl_error *error)
{
	uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
	uint64_t share = memory / session->cpus.count, bytes = session->options.buffer_bytes;
	int ret = 0;

	if (!bytes)
		bytes = WL_MIN(wl_has_every_call(session->options.detail) ? CALLS_BUFFER_BYTES :
									    EVENTS_BUFFER_BYTES,
			       share / DEFAULT_MEMORY_SHARE);
	/* The kernel would try, and push other work out of memory on the way. */
	if (bytes > share / LARGEST_MEMORY_SHARE)
		return wl_fail(error, ENOMEM,
			       "--buffer is for each CPU, and would take over half of the memory; "
			       "use at most %" PRIu64 "M",
			       share / LARGEST_MEMORY_SHARE / MIB);
	session->buffer_bytes = WL_MAX(bytes, MIN_BUFFER_BYTES);
	wl_vec_for_each(cpu, &session->cpus) {
		char file[64] = "buffer_size_kb";

		if (session->options.cpu_bits)
			snprintf(file, sizeof(file), "per_cpu/cpu%d/buffer_size_kb", *cpu);
		ret = wl_instance_write(&session->instance, file, error, "%" PRIu64,
					session->buffer_bytes / KIB);
		if (ret || !session->options.cpu_bits)
			break;
	}
	if (ret == -ENOMEM)
		return wl_fail(
			error, ENOMEM,
			"not enough free memory for the trace buffers; give a smaller --buffer");
	return ret;
}

static size_t page_size(const struct wl_instance *instance)
{
	long long kib;

	if (wl_instance_has(instance, "buffer_subbuf_size_kb") &&
	    !tracefs_instance_file_read_number(instance->tracefs, "buffer_subbuf_size_kb", &kib))
		return (size_t)kib * KIB;
	return (size_t)sysconf(_SC_PAGESIZE);
}

static struct wl_layout kernel_layout(const struct wl_instance *instance)
{
	char *header = wl_instance_read(instance, "events/header_page");
	const char *commit = header ? strstr(header, " commit;") : NULL;
	struct wl_layout layout = WL_HOST_LAYOUT;

	if (commit)
		sscanf(commit, " commit; offset:%*u; size:%u", &layout.long_size);
	free(header);
	return layout;
}

static void warn_of_obstacles(struct wl_session *session)
{
	const struct wl_obstacle *obstacle;

	for (size_t at = 0; (obstacle = wl_next_obstacle(session->options.detail, &at));)
		wl_note(&session->warnings, "%s; %s", obstacle->effect, obstacle->remedy);
}

int wl_session_open(struct wl_session *session, const struct wl_trace_options *options,
		    struct wl_error *error)
{
	int ret;

	*session = (struct wl_session){ .options = *options,
					.calls = { .instance = &session->instance,
						   .options = &session->options } };
	ret = wl_instance_create(&session->instance, error);
	if (ret)
		return ret;
	session->page_size = page_size(&session->instance);
	session->layout = kernel_layout(&session->instance);
	session->preemption = wl_preemption_model(&session->instance);
	warn_of_obstacles(session);
	ret = choose_cpus(session, error)				     ?:
		      wl_watcher_prepare(&session->instance, options, error) ?:
		      wl_choose_calls(&session->calls, error);
	if (!ret)
		ret = wl_enable_events(&session->instance, options, session->preemption, error);
	/*
	 * Not before an event is on: until Linux 6.7, sizing any buffer first would leave the top
	 * level's at its tiny boot size for whoever traces next.
	 */
	if (!ret)
		ret = size_buffers(session, error);
	return ret ?: wl_prepare_calls(&session->calls, error);
}

int wl_session_start(struct wl_session *session, const int *own, size_t own_count,
		     struct wl_error *error)
{
	int ret = wl_enable_calls(&session->calls, own, own_count, error);

	return ret ?: wl_instance_write(&session->instance, "tracing_on", error, "1");
}

void wl_session_stop(struct wl_session *session)
{
	if (!session->instance.tracefs)
		return;
	tracefs_trace_off(session->instance.tracefs);
	wl_disable_calls(&session->calls);
}

uint64_t wl_session_period_ns(const struct wl_session *session)
{
	uint64_t ms = session->buffer_bytes /
		      (wl_has_every_call(session->options.detail) ? CALLS_RATE : EVENTS_RATE);

	return WL_MAX(WL_MIN(ms, LONGEST_PERIOD_MS), 1) * NS_PER_MS;
}

int wl_session_close(struct wl_session *session, struct wl_error *error)
{
	wl_vec_free(&session->cpus);
	wl_notes_free(&session->warnings);
	return wl_instance_destroy(&session->instance, error);
}

/* @event is "system/name", and is cut at its slash. */
static int visit_format(const struct wl_session *session, char *event, wl_format_fn visit,
			void *context)
{
	char *format = wl_event_read(&session->instance, event, "format");
	int ret = 0;

	event[strcspn(event, "/")] = '\0';
	if (format)
		ret = visit(event, format, context);
	free(format);
	return ret;
}

static int compare_lines(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static int visit_enabled(const struct wl_session *session, wl_format_fn visit, void *context)
{
	char *text = wl_instance_read(&session->instance, "set_event"), *rest = text;
	WL_VEC(char *) events = { 0 };
	int ret = 0;

	for (char *line; !ret && (line = strsep(&rest, "\n"));) {
		char *colon = strchr(line, ':');

		/* Those of calls and markers come apart, and our own events are never kept. */
		if (!colon || !strcmp(line, "function:function_call") ||
		    wl_starts_with(line, "ftrace:") ||
		    wl_starts_with(colon + 1, WL_INSTANCE_PREFIX))
			continue;
		*colon = '/';
		if (wl_vec_add(&events))
			events.items[events.count - 1] = line;
		else
			ret = -ENOMEM;
	}
	wl_vec_sort(&events, compare_lines);
	wl_vec_for_each(event, &events)
		if (!ret)
			ret = visit_format(session, *event, visit, context);
	wl_vec_free(&events);
	free(text);
	return ret;
}

int wl_session_formats(const struct wl_session *session, wl_format_fn visit, void *context)
{
	/* trace-cmd's plugins for calls want all of ftrace's own, whichever is in use. */
	char always[][32] = { "ftrace/function",       "ftrace/funcgraph_entry",
			      "ftrace/funcgraph_exit", "ftrace/kernel_stack",
			      "ftrace/print",	       "function/function_call" };

	for (size_t i = 0; i < ARRAY_SIZE(always); i++) {
		int ret = visit_format(session, always[i], visit, context);

		if (ret)
			return ret;
	}
	return visit_enabled(session, visit, context);
}
