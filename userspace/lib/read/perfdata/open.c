// SPDX-License-Identifier: LGPL-2.1-or-later
/* Opens a perf.data, and says what the way that it was recorded keeps it from showing. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "read/format.h"
#include "read/perfdata/source.h"

/* The names are those of tracefs, which has no realtime clock. */
static const char *clock_name(int clockid)
{
	switch (clockid) {
	case -1:
		return "perf";
	case CLOCK_REALTIME:
		return "realtime";
	case CLOCK_MONOTONIC:
		return "mono";
	case CLOCK_MONOTONIC_RAW:
		return "mono_raw";
	case CLOCK_BOOTTIME:
		return "boot";
	case CLOCK_TAI:
		return "tai";
	default:
		return NULL;
	}
}

static void describe_tracepoint(struct wl_perf_file *file, struct wl_perf_attr *attr)
{
	const char *name = wl_decoder_name(file->decoder, attr->config);
	struct wl_notes *warnings = &file->trace->warnings;

	file->per_task |= attr->from_exec;
	if (!name) {
		wl_note(&file->trace->damage, "%s: the format of %s is missing, so it is not read",
			file->input.name, attr->name);
		return;
	}
	attr->name = name;
	attr->decodes = (attr->sample_type & WL_PERF_TRACE_FIELDS) == WL_PERF_TRACE_FIELDS;
	if (!attr->decodes)
		wl_note(warnings,
			"%s: %s lacks its fields, times or CPUs; record with -R -T --sample-cpu",
			file->input.name, name);
	else if (attr->thinned)
		wl_note(warnings, "%s: holds only a sample of %s; record with -c 1 and without -F",
			file->input.name, name);
}

static int name_by_number(struct wl_perf_file *file, struct wl_perf_attr *attr)
{
	char name[64];

	snprintf(name, sizeof(name), "%" PRIu32 "/config=%" PRIu64 "/", attr->type, attr->config);
	attr->name = wl_intern_string(&file->trace->strings, name);
	return attr->name ? 0 : -ENOMEM;
}

static int fail_formats(const struct wl_perf_file *file, struct wl_error *error)
{
	if (file->data_end > file->input.size)
		return wl_fail(error, EBADMSG,
			       "%s: cut short at byte %" PRIu64 " of over %" PRIu64
			       "; perf writes the formats of the events last, and none can be read "
			       "without them; get a whole copy",
			       file->input.name, file->input.size, file->data_end);
	return wl_fail(error, EBADMSG,
		       "%s: cut short or damaged where perf keeps the formats of the events, and "
		       "none can be read without them; get another copy",
		       file->input.name);
}

static int describe_events(struct wl_perf_source *perf, struct wl_error *error)
{
	struct wl_perf_file *file = &perf->file;

	if (!file->attrs.list.count)
		return wl_fail(error, ENODATA,
			       "%s: perf stopped before it wrote any event; record again",
			       file->input.name);
	wl_vec_for_each(slot, &file->attrs.list) {
		struct wl_perf_attr *attr = *slot;

		if (!attr->name && name_by_number(file, attr))
			return -ENOMEM;
		if (attr->type == PERF_TYPE_TRACEPOINT && !file->has_formats)
			return fail_formats(file, error);
		if (attr->type == PERF_TYPE_TRACEPOINT)
			describe_tracepoint(file, attr);
		/* Nothing says which buffers wrapped, so any of them may have. */
		if (attr->overwrite && !perf->source.covered_from_ns)
			perf->source.covered_from_ns = wl_perf_loss_all_present_ns(&file->loss);
	}
	if (file->per_task)
		wl_note(&file->trace->warnings,
			"%s: follows some tasks only, and misses the switches to them from other "
			"tasks; to measure waits, record with `perf record -a`",
			file->input.name);
	return 0;
}

static int read_file(struct wl_perf_source *perf, struct wl_error *error)
{
	struct wl_perf_file *file = &perf->file;
	int ret;

	file->decoder = wl_decoder_new(file->trace, WL_HOST_LAYOUT);
	if (!file->decoder)
		return -ENOMEM;
	ret = wl_perf_read_header(file, error) ?: wl_perf_index(file, error);
	if (!ret)
		ret = describe_events(perf, error);
	if (ret)
		return ret;
	file->cpus = WL_MAX(WL_MAX(file->cpus, file->loss.cpu_count), 1);
	perf->source.cpus = file->cpus;
	perf->source.clock = clock_name(file->attrs.list.items[0]->clockid);
	wl_vec_for_each(run, &file->runs)
		perf->source.bytes_total += run->size;
	return 0;
}

static int open_perfdata(struct wl_trace *trace, const struct wl_input *input,
			 struct wl_source **source, struct wl_error *error)
{
	struct wl_perf_source *perf = calloc(1, sizeof(*perf));
	int ret;

	if (!perf)
		return wl_fail_memory(error);
	perf->source = (struct wl_source){ .ops = &wl_perf_source_ops, .format = "perf.data" };
	perf->file.trace = trace;
	perf->file.input = *input;
	perf->file.spool = (struct wl_input){ .fd = -1, .name = input->name };
	perf->order.file = &perf->file;
	ret = read_file(perf, error);
	if (!ret) {
		*source = &perf->source;
		return 0;
	}
	/* The input stays the caller's. */
	perf->file.input = (struct wl_input){ .fd = -1 };
	wl_perf_source_ops.close(&perf->source);
	if (ret == -E2BIG)
		return wl_fail(error, E2BIG,
			       "%s: has over %d events, %d event ids, %d tasks or %d steps back in "
			       "time, which is more than whylate reads; record less",
			       input->name, WL_PERF_MAX_EVENTS, WL_PERF_MAX_IDS, WL_MAX_TASKS,
			       WL_PERF_MAX_RUNS);
	return ret == -ENOMEM ? wl_fail_memory(error) : ret;
}

const struct wl_format wl_perfdata_format = { .probe = wl_perf_probe, .open = open_perfdata };
