// SPDX-License-Identifier: LGPL-2.1-or-later
/* What perf saves about the recording: after the data in a file, before it in a pipe. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "decode/tracing_data.h"
#include "read/perfdata/file.h"
#include "read/perfdata/user_stacks.h"

enum feature {
	FEATURE_BUILD_ID = 2,
	FEATURE_OSRELEASE = 4,
	FEATURE_ARCH = 6,
	FEATURE_NRCPUS = 7,
	FEATURE_EVENT_DESC = 12,
	FEATURE_CLOCK_DATA = 29,
};

#define MAX_STRING_BYTES 256

/* A length, and text that is padded to it with NULs. */
static void read_string(struct wl_reader *reader, char out[MAX_STRING_BYTES])
{
	uint32_t length = wl_reader_number(reader, 4);
	size_t kept = WL_MIN(length, MAX_STRING_BYTES - 1);

	out[wl_reader_bytes(reader, out, kept) ? kept : 0] = '\0';
	wl_reader_bytes(reader, NULL, length - kept);
}

static int read_formats(struct wl_perf_file *file, struct wl_reader *reader, struct wl_error *error)
{
	struct wl_tracing_data data = { .trace = file->trace, .decoder = file->decoder };
	struct wl_error cause;
	int ret = wl_tracing_read_start(&data, reader, &cause);

	if (!ret)
		ret = wl_tracing_read_parts(&data, reader, &cause);
	file->has_formats = true;
	if (ret != -EBADMSG)
		return ret ? wl_fail(error, -ret, "%s: %s", file->input.name, cause.text) : 0;
	wl_note(&file->trace->damage, "%s: %s", file->input.name, cause.text);
	reader->failed = false;
	return 0;
}

static int read_release(struct wl_perf_file *file, struct wl_reader *reader)
{
	char release[MAX_STRING_BYTES];

	read_string(reader, release);
	if (reader->failed || wl_trace_fact(file->trace, WL_FACT_KERNEL))
		return 0;
	return wl_trace_add_fact(file->trace, WL_FACT_KERNEL, release);
}

static void read_arch(struct wl_perf_file *file, struct wl_reader *reader)
{
	char machine[MAX_STRING_BYTES];

	read_string(reader, machine);
	file->unwinder.arch = wl_arch_find(machine);
}

static void read_cpus(struct wl_perf_file *file, struct wl_reader *reader)
{
	uint32_t present = wl_reader_number(reader, 4);

	if (present <= WL_MAX_CPUS)
		file->cpus = (int)present;
}

/* The events are in the order of their attributes. */
static int read_names(struct wl_perf_file *file, struct wl_reader *reader)
{
	uint32_t count = wl_reader_number(reader, 4), attr_size = wl_reader_number(reader, 4);

	for (size_t i = 0; i < count && i < file->attrs.list.count; i++) {
		struct wl_perf_attr *attr = file->attrs.list.items[i];
		char name[MAX_STRING_BYTES];
		uint64_t ids;

		wl_reader_bytes(reader, NULL, attr_size);
		ids = wl_reader_number(reader, 4);
		read_string(reader, name);
		if (!wl_reader_bytes(reader, NULL, 8 * ids))
			break;
		attr->name = wl_intern_string(&file->trace->strings, name);
		if (!attr->name)
			return -ENOMEM;
	}
	return 0;
}

/* With -k, perf notes one moment on both the wall clock and the samples' clock. */
static int read_wall_clock(struct wl_perf_file *file, struct wl_reader *reader)
{
	uint32_t version = wl_reader_number(reader, 4);
	uint64_t wall_ns, trace_ns;
	char offset[24];

	wl_reader_number(reader, 4); /* the clock, which the events name too */
	wall_ns = wl_reader_number(reader, 8);
	trace_ns = wl_reader_number(reader, 8);
	if (reader->failed || version != 1 || wall_ns < trace_ns ||
	    wl_trace_fact(file->trace, WL_FACT_WALL_OFFSET))
		return 0;
	snprintf(offset, sizeof(offset), "%" PRIu64, wall_ns - trace_ns);
	return wl_trace_add_fact(file->trace, WL_FACT_WALL_OFFSET, offset);
}

int wl_perf_read_feature(struct wl_perf_file *file, uint64_t feature, uint64_t offset,
			 uint64_t size, struct wl_error *error)
{
	struct wl_reader reader;
	int ret = 0;

	/* In a pipe, perf writes an empty record for what it could not find out. */
	if (!size)
		return 0;
	wl_reader_init(&reader, file->input.fd, offset, offset + size);
	reader.swap = file->swap;
	switch (feature) {
	case WL_PERF_FEATURE_TRACING_DATA:
		ret = read_formats(file, &reader, error);
		break;
	case FEATURE_OSRELEASE:
		ret = read_release(file, &reader);
		break;
	case FEATURE_BUILD_ID:
		ret = wl_perf_read_build_ids(file, &reader);
		break;
	case FEATURE_ARCH:
		read_arch(file, &reader);
		break;
	case FEATURE_NRCPUS:
		read_cpus(file, &reader);
		break;
	case FEATURE_EVENT_DESC:
		ret = read_names(file, &reader);
		break;
	case FEATURE_CLOCK_DATA:
		ret = read_wall_clock(file, &reader);
		break;
	}
	if (!ret && reader.failed)
		wl_note(&file->trace->damage,
			"%s: damaged near byte %" PRIu64 ", where perf describes the machine",
			file->input.name, offset);
	return ret;
}
