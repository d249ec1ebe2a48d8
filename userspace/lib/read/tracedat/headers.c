// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/tracedat/headers.h"

#include <errno.h>
#include <inttypes.h>

#include "model/limits.h"
#include "read/tracedat/options.h"
#include "read/tracedat/salvage.h"

#define LABEL_BYTES 10
#define MAX_OPTION_SECTIONS 4096

/* Notes damage that leaves the rest of the file readable. Other failures are passed on. */
static int survive(struct dat_file *file, int ret, const struct wl_error *error)
{
	if (ret != -EBADMSG)
		return ret;
	wl_note(&file->trace->damage, "%s: %s", file->input.name, error->text);
	return 0;
}

static void seek(const struct dat_file *file, struct wl_reader *reader, uint64_t offset)
{
	wl_reader_init(reader, file->input.fd, offset, file->input.size);
	reader->swap = file->swap;
}

static int table_broke(const struct wl_reader *reader, struct wl_error *error)
{
	return wl_fail(error, EBADMSG,
		       "damaged or cut short in its list of CPUs, near byte %" PRIu64,
		       wl_reader_tell(reader));
}

static int read_v6_table(struct dat_file *file, size_t buffer, struct wl_reader *reader,
			 struct wl_error *error)
{
	char label[LABEL_BYTES], clocks[256] = "";
	uint64_t size;
	int ret = 0;

	wl_reader_string(reader, label, sizeof(label));
	if (!strcmp(label, "latency  ")) {
		file->has_text = true;
		return 0;
	}
	if (strcmp(label, "flyrecord") != 0)
		return table_broke(reader, error);
	for (int cpu = 0; cpu < file->cpus && !ret; cpu++) {
		uint64_t offset = wl_reader_number(reader, 8);

		size = wl_reader_number(reader, 8);
		ret = reader->failed ? table_broke(reader, error) :
				       dat_add_run(file, buffer, cpu, offset, size, error);
	}
	size = file->has_clock_option ? wl_reader_number(reader, 8) : 0;
	if (size < sizeof(clocks) && wl_reader_bytes(reader, clocks, size))
		file->buffers.items[buffer].clock = dat_chosen_clock(file, clocks);
	return ret;
}

static int read_v6(struct dat_file *file, struct wl_reader *reader, struct wl_error *error)
{
	struct dat_buffer top = { .name = "", .page_size = file->data.page_size };
	int ret = wl_tracing_read_parts(&file->data, reader, error);
	uint32_t cpus = wl_reader_number(reader, 4);
	char label[LABEL_BYTES];

	if (ret)
		return ret;
	if (cpus > WL_MAX_CPUS)
		return wl_fail(error, E2BIG, "%" PRIu32 " CPUs are more than the limit of %d", cpus,
			       WL_MAX_CPUS);
	top.offset = wl_reader_tell(reader);
	ret = dat_add_buffer(file, top, error);
	wl_reader_string(reader, label, sizeof(label));
	if (!ret && !strcmp(label, "options  ")) {
		ret = dat_read_options(file, reader, NULL, error);
		file->buffers.items[0].offset = wl_reader_tell(reader);
	}
	file->cpus = (int)cpus;
	for (size_t i = 0; !ret && i < file->buffers.count; i++) {
		seek(file, reader, file->buffers.items[i].offset);
		ret = read_v6_table(file, i, reader, error);
		if (i)
			ret = survive(file, ret, error);
	}
	return ret;
}

/* Reads a part, or a section of options, after which *@offset is that of the next one. */
static int read_section(struct dat_file *file, unsigned int id, uint64_t *offset,
			struct wl_error *error)
{
	struct dat_section_reader *content;
	struct dat_section section;
	int ret;

	if (!dat_find_section(file, *offset, &section))
		return wl_fail(error, EBADMSG,
			       "cut short at byte %" PRIu64 ", before its section at byte %" PRIu64,
			       file->input.size, *offset);
	if (section.id != id)
		return wl_fail(error, EBADMSG, "damaged in its section at byte %" PRIu64, *offset);
	content = dat_section_open(file->input.fd, section.start, section.end, file->swap,
				   section.compressed ? file->compression : DAT_UNCOMPRESSED);
	if (!content)
		return wl_fail_memory(error);
	if (content->left > DAT_MAX_SECTION_BYTES)
		ret = wl_fail(error, EBADMSG,
			      "its section at byte %" PRIu64
			      " unpacks to more than the limit of 256 MB",
			      *offset);
	else if (id == DAT_OPTIONS)
		ret = dat_read_options(file, &content->reader, offset, error);
	else
		ret = wl_tracing_read_part(&file->data, id - DAT_FIRST_PART, &content->reader,
					   error);
	dat_section_close(content);
	return ret;
}

static int read_option_sections(struct dat_file *file, uint64_t offset, struct wl_error *error)
{
	struct wl_map seen = { 0 };
	int ret = 0;

	while (offset && !ret) {
		if (wl_map_get(&seen, offset) || seen.count == MAX_OPTION_SECTIONS)
			ret = wl_fail(error, EBADMSG, "damaged: its options have no end");
		else if (wl_map_put(&seen, offset, file))
			ret = wl_fail_memory(error);
		else
			ret = read_section(file, DAT_OPTIONS, &offset, error);
	}
	wl_map_free(&seen);
	if (!ret && !file->buffers.count && !file->has_text)
		return wl_fail(error, EBADMSG, "unfinished: its list of buffers is missing");
	return ret;
}

static int read_compression(struct dat_file *file, struct wl_reader *reader, struct wl_error *error)
{
	char name[64], version[64];

	wl_reader_string(reader, name, sizeof(name));
	wl_reader_string(reader, version, sizeof(version));
	if (reader->failed)
		return wl_fail(error, EBADMSG, "the header is damaged or cut short");
	if (!strcmp(name, "zstd"))
		file->compression = DAT_ZSTD;
	else if (!strcmp(name, "zlib"))
		file->compression = DAT_ZLIB;
	else if (strcmp(name, "none") != 0)
		return wl_fail(error, ENOTSUP,
			       "compressed with '%s', which whylate does not read; convert it with "
			       "`trace-cmd convert --compression none`",
			       name);
	return 0;
}

static int read_v7(struct dat_file *file, struct wl_reader *reader, struct wl_error *error)
{
	int ret = read_compression(file, reader, error);

	if (ret)
		return ret;
	ret = read_option_sections(file, wl_reader_number(reader, 8), error);
	if (ret == -EBADMSG && !file->runs.count) {
		int salvaged = dat_salvage(file, wl_reader_tell(reader), error);

		if (salvaged || !file->runs.count)
			return salvaged ? salvaged : ret;
	}
	ret = survive(file, ret, error);
	for (int part = 0; part < WL_TRACING_PARTS && !ret; part++)
		if (file->parts[part])
			ret = survive(file,
				      read_section(file, DAT_FIRST_PART + part, &file->parts[part],
						   error),
				      error);
	return ret;
}

static int compare_runs(const void *left, const void *right)
{
	const struct dat_run *a = left, *b = right;

	return a->cpu != b->cpu ? WL_ORDER(a->cpu, b->cpu) : WL_ORDER(a->buffer, b->buffer);
}

static void count_dropped(struct dat_file *file, const struct dat_cpu_stats *stats)
{
	for (size_t i = 0; i < file->buffers.count; i++) {
		struct dat_run key = { .buffer = i, .cpu = stats->cpu }, *run;

		if (file->buffers.items[i].name != stats->buffer)
			continue;
		run = bsearch(&key, file->runs.items, file->runs.count, sizeof(key), compare_runs);
		if (run)
			run->dropped = stats->dropped;
	}
}

static int finish_runs(struct dat_file *file, struct wl_error *error)
{
	uint64_t total = 0;

	if (!file->runs.count)
		return file->has_text ?
			       wl_fail(error, ENOTSUP,
				       "holds a latency tracer's text; give whylate the output of "
				       "`trace-cmd report` instead") :
			       0;
	wl_vec_sort(&file->runs, compare_runs);
	wl_vec_for_each(stats, &file->stats)
		if (stats->dropped)
			count_dropped(file, stats);
	wl_vec_for_each(buffer, &file->buffers)
		if (!buffer->clock)
			buffer->clock = file->clock;
	/* One wrong size may cover the whole file. More would read the same bytes over and over. */
	wl_vec_for_each(run, &file->runs)
		if (run->offset < file->input.size)
			total += WL_MIN(run->size, file->input.size - run->offset);
	if (total > 2 * file->input.size)
		return wl_fail(error, EBADMSG, "damaged: the data of its CPUs overlap");
	return 0;
}

int dat_read_headers(struct dat_file *file, struct wl_error *error)
{
	struct wl_reader reader;
	int ret;

	file->data.trace = file->trace;
	file->data.decoder = wl_decoder_new(file->trace, WL_HOST_LAYOUT);
	file->stats_buffer = wl_intern_string(&file->trace->strings, "");
	if (!file->data.decoder || !file->stats_buffer)
		return wl_fail_memory(error);
	seek(file, &reader, 0);
	ret = wl_tracing_read_start(&file->data, &reader, error);
	if (ret)
		return ret;
	if (strcmp(file->data.version, "6") != 0 && strcmp(file->data.version, "7") != 0)
		return wl_fail(error, ENOTSUP,
			       "a trace.dat of version %s, and whylate reads 6 and 7; convert it "
			       "with `trace-cmd convert --file-version 7`",
			       file->data.version);
	file->swap = reader.swap;
	file->version = file->data.version[0] - '0';
	ret = file->version == 6 ? read_v6(file, &reader, error) : read_v7(file, &reader, error);
	file->layout = wl_decoder_layout(file->data.decoder);
	return ret ? ret : finish_runs(file, error);
}
