// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/open.h"

#include <errno.h>
#include <string.h>

#include "decode/reader.h"
#include "read/format.h"
#include "read/merge.h"
#include "read/refuse.h"
#include "read/timerlat/source.h"
#include "read/unwrap.h"

#define PEEKED_EVENTS 2048

/* Text comes last: it has no magic number. */
static const struct wl_format *const formats[] = {
	&wl_tracedat_format,
	&wl_perfdata_format,
	&wl_perfetto_format,
	&wl_text_format,
};

static bool is_trace(const void *head, size_t size)
{
	for (size_t i = 0; formats[i] != &wl_text_format; i++)
		if (formats[i]->probe(head, size))
			return true;
	return wl_text_is_trace(head, size);
}

static bool is_kallsyms(const void *head, size_t size)
{
	return memmem(head, size, " T _stext\n", strlen(" T _stext\n"));
}

static int open_format(struct wl_trace *trace, const struct wl_input *input,
		       struct wl_source **source, struct wl_error *error)
{
	const struct wl_format *format = NULL;
	char *head = malloc(WL_PROBE_BYTES);
	const char *foreign;
	size_t size;

	if (!head)
		return wl_fail_memory(error);
	size = wl_read_at(input->fd, head, WL_PROBE_BYTES, 0);
	for (size_t i = 0; !format && i < ARRAY_SIZE(formats); i++)
		if (formats[i]->probe(head, size))
			format = formats[i];
	foreign = format ? NULL : wl_foreign_format(head, size);
	free(head);
	if (format)
		return format->open(trace, input, source, error);
	if (foreign)
		return wl_fail(error, ENOTSUP, "%s: %s", input->name, foreign);
	return wl_fail(
		error, EINVAL,
		"%s: not a trace; whylate reads trace.dat, perf.data, Perfetto traces, and the text of tracefs, "
		"`trace-cmd report` and `perf script`",
		input->name);
}

static int open_file(struct wl_trace *trace, const char *path, struct wl_source **source,
		     struct wl_error *error)
{
	struct wl_input input;
	int ret = wl_input_open(&input, path, is_trace, &trace->damage, error);

	if (ret)
		return ret;
	ret = open_format(trace, &input, source, error);
	if (ret)
		wl_input_close(&input);
	return ret;
}

static int read_kallsyms(struct wl_trace *trace, const char *path, struct wl_error *error)
{
	struct wl_reader reader;
	struct wl_input input;
	const char *piece;
	size_t size;
	int ret = wl_input_open(&input, path, is_kallsyms, &trace->damage, error);

	if (ret)
		return ret;
	wl_reader_init(&reader, input.fd, 0, input.size);
	while (!ret && (piece = wl_reader_piece(&reader, SIZE_MAX, &size)))
		ret = wl_symbols_feed(trace->symbols, piece, size, error);
	if (!ret)
		ret = wl_symbols_feed(trace->symbols, "", 0, error);
	if (!ret && !wl_symbols_count(trace->symbols))
		ret = wl_fail(error, EINVAL,
			      "%s: no function has an address; copy /proc/kallsyms from the traced "
			      "machine as root, with kernel.kptr_restrict below 2",
			      input.name);
	wl_input_close(&input);
	return ret;
}

/* perf's own clock is local_clock() too. */
static const char *plain_clock(const char *clock)
{
	return strcmp(clock, "perf") ? clock : "local";
}

static int check_clocks(const struct wl_open_options *options, struct wl_source *const *sources,
			struct wl_error *error)
{
	const struct wl_source *named = NULL;
	const char *named_path = NULL;

	for (size_t i = 0; i < options->path_count; i++) {
		if (!sources[i]->clock)
			continue;
		if (named && strcmp(plain_clock(named->clock), plain_clock(sources[i]->clock)) != 0)
			return wl_fail(
				error, EINVAL,
				"cannot merge %s, on the %s clock, with %s, on the %s clock; "
				"record both on one, as with `perf record -k mono` and "
				"`trace-cmd record -C mono`",
				named_path, named->clock, options->paths[i], sources[i]->clock);
		named = sources[i];
		named_path = options->paths[i];
	}
	for (size_t i = 0; i < options->path_count && !options->same_clock; i++)
		if (!sources[i]->clock)
			return wl_fail(error, EINVAL,
				       "cannot merge %s, which does not name its clock; add "
				       "--same-clock if all the files are on one",
				       options->paths[i]);
	return 0;
}

static void warn_of_clock(struct wl_trace *trace)
{
	static const char *const counters[] = { "counter", "uptime", "x86-tsc", "ppc-tb" };
	const char *clock = trace->source->clock;

	for (size_t i = 0; clock && i < ARRAY_SIZE(counters); i++)
		if (!strcmp(clock, counters[i]))
			wl_note(&trace->warnings,
				"the %s clock does not count nanoseconds, so every time shown is "
				"in its own ticks; record with the mono clock",
				clock);
}

/* A trace.dat does not name its tracer. These write an event every second or sooner. */
static int note_tracer(struct wl_trace *trace, struct wl_error *error)
{
	static const char *const events[] = { "ftrace:timerlat", "ftrace:osnoise", "ftrace:hwlat" };
	static const struct wl_query everything = { .kinds = WL_ALL_KINDS &
							     ~WL_KIND(WL_USER_STACK) };
	struct wl_source *source = trace->source;
	const struct wl_event *event;
	int ret;

	if (wl_trace_fact(trace, WL_FACT_TRACER) || wl_trace_fact(trace, WL_FACT_VERSION))
		return 0;
	ret = source->ops->start(source, &everything, error);
	for (int i = 0; ret >= 0 && i < PEEKED_EVENTS; i++) {
		ret = source->ops->next(source, &event, error);
		if (ret <= 0)
			break;
		for (size_t j = 0; j < ARRAY_SIZE(events); j++)
			if (!strcmp(event->name, events[j]))
				return wl_trace_add_fact(trace, WL_FACT_TRACER,
							 strchr(events[j], ':') + 1);
	}
	return WL_MIN(ret, 0);
}

static int refuse_tracer(struct wl_trace *trace, const char *name, struct wl_error *error)
{
	static const struct wl_query switches = { .kinds = WL_KIND(WL_SWITCH) };
	const char *refusal = wl_foreign_tracer(wl_trace_fact(trace, WL_FACT_TRACER));
	struct wl_source *source = trace->source;
	const struct wl_event *event;
	int ret;

	if (!refusal)
		return 0;
	ret = source->ops->start(source, &switches, error);
	while (ret >= 0 && (ret = source->ops->next(source, &event, error)) > 0)
		if (event->kind == WL_SWITCH)
			return 0;
	return ret ?: wl_fail(error, ENOTSUP, "%s: has no scheduler events: %s", name, refusal);
}

static int prepare_for_analysis(struct wl_trace *trace, const char *path, struct wl_error *error)
{
	const char *name = strcmp(path, "-") ? path : "standard input", *tracer;
	int ret = note_tracer(trace, error);

	tracer = wl_trace_fact(trace, WL_FACT_TRACER);
	if (ret || !tracer)
		return ret;
	return strcmp(tracer, "timerlat") ? refuse_tracer(trace, name, error) :
					    wl_timerlat_open(trace, name, error);
}

static int join_sources(const struct wl_open_options *options, struct wl_trace *trace,
			struct wl_source *const *sources, struct wl_error *error)
{
	int ret;

	if (options->path_count == 1) {
		trace->source = sources[0];
		return 0;
	}
	ret = check_clocks(options, sources, error);
	if (ret)
		return ret;
	return wl_merge_open(trace, sources, options->paths, options->path_count, &trace->source,
			     error);
}

static int open_sources(const struct wl_open_options *options, struct wl_trace *trace,
			struct wl_error *error)
{
	struct wl_source **sources = calloc(options->path_count, sizeof(struct wl_source *));
	size_t opened = 0;
	int ret = 0;

	if (!sources)
		return wl_fail_memory(error);
	for (; opened < options->path_count; opened++) {
		ret = open_file(trace, options->paths[opened], &sources[opened], error);
		if (ret || !sources[opened])
			break;
	}
	if (opened == options->path_count)
		ret = join_sources(options, trace, sources, error);
	while (ret && opened--)
		sources[opened]->ops->close(sources[opened]);
	free(sources);
	return ret;
}

int wl_trace_open(const struct wl_open_options *options, struct wl_trace **trace,
		  struct wl_error *error)
{
	int ret = 0;

	*trace = NULL;
	if (!options->path_count)
		return wl_fail(error, EINVAL, "no trace file was given");
	*trace = wl_trace_new();
	if (!*trace)
		return wl_fail_memory(error);
	/* The first symbols win, and the user's choice comes before a file's own. */
	if (options->kallsyms)
		ret = read_kallsyms(*trace, options->kallsyms, error);
	if (!ret)
		ret = open_sources(options, *trace, error);
	if (!ret && !options->only_events)
		ret = prepare_for_analysis(*trace, options->paths[0], error);
	if (ret == -ENOMEM)
		wl_fail_memory(error);
	if (ret) {
		wl_trace_close(*trace);
		*trace = NULL;
		return ret;
	}
	warn_of_clock(*trace);
	return 0;
}
