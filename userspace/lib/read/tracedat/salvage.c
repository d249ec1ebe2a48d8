// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Version 7 lists where each CPU's pages are at the very end, so any cut loses the list. But the
 * sections follow one another, and in a buffer's section so do the CPUs that have events, in order.
 */
#include "read/tracedat/salvage.h"

#include <errno.h>

#define MAX_SECTIONS 4096

struct salvage {
	struct dat_file *file;
	struct dat_buffer buffer;
	size_t next_stats; /* the first of the file's statistics that no run has taken */
	bool has_stats;
	int cpu;
};

static uint64_t number_at(const struct dat_file *file, uint64_t offset, size_t size)
{
	uint8_t bytes[8] = { 0 };

	wl_read_at(file->input.fd, bytes, size, offset);
	return wl_load(bytes, size, file->swap);
}

static uint64_t end_of_chunks(const struct dat_file *file, uint64_t offset, uint64_t end)
{
	uint32_t count = number_at(file, offset, 4);

	for (offset += 4; count && offset < end; count--) {
		uint32_t size = number_at(file, offset, 4);

		if (!size)
			break;
		offset += DAT_CHUNK_HEADER_BYTES + size;
	}
	return count ? end + 1 : offset;
}

/* Where time starts again, the next CPU does. */
static uint64_t end_of_pages(const struct dat_file *file, uint64_t offset, uint64_t end)
{
	for (uint64_t last = 0; offset < end; offset += file->data.page_size) {
		uint64_t ts = number_at(file, offset, 8);

		if (ts < last && offset + 8 <= end)
			break;
		last = ts;
	}
	return offset;
}

/* The next CPU that has events by the statistics, or else the next number. -1 after the last. */
static int next_cpu(struct salvage *salvage, bool cpus_known)
{
	const struct dat_file *file = salvage->file;

	if (!salvage->has_stats)
		return ++salvage->cpu < file->cpus || !cpus_known ? salvage->cpu : -1;
	while (salvage->next_stats < file->stats.count) {
		const struct dat_cpu_stats *stats = &file->stats.items[salvage->next_stats];

		if (stats->buffer != salvage->buffer.name)
			break;
		salvage->next_stats++;
		if (stats->has_events)
			return stats->cpu;
	}
	return -1;
}

/* trace-cmd pads every run to a page boundary with zeros. whylate does not pad chunks. */
static uint64_t skip_padding(const struct dat_file *file, uint64_t offset, bool compressed)
{
	uint64_t padding =
		(file->data.page_size - offset % file->data.page_size) % file->data.page_size;
	uint32_t first = 0;

	if (compressed)
		wl_read_at(file->input.fd, &first, WL_MIN(padding, sizeof(first)), offset);
	return first ? offset : offset + padding;
}

static int salvage_buffer(struct salvage *salvage, const struct dat_section *section,
			  struct wl_error *error)
{
	struct dat_file *file = salvage->file;
	uint64_t end = WL_MIN(section->end, file->input.size), at, next = section->start;
	bool is_cut = section->end > end, cpus_known = file->cpus;
	int ret, cpu;

	salvage->cpu = -1;
	salvage->has_stats = salvage->next_stats < file->stats.count;
	salvage->buffer = (struct dat_buffer){
		.name = salvage->has_stats ? file->stats.items[salvage->next_stats].buffer : "",
		.page_size = file->data.page_size,
		.compressed = section->compressed,
	};
	ret = dat_add_buffer(file, salvage->buffer, error);
	for (at = section->start; !ret && (cpu = next_cpu(salvage, cpus_known)) >= 0; at = next) {
		at = skip_padding(file, at, section->compressed);
		if (at < end)
			next = section->compressed ? end_of_chunks(file, at, end) :
						     end_of_pages(file, at, end);
		else if (is_cut && (cpus_known || salvage->has_stats))
			next = at + 1; /* a CPU that is cut off altogether */
		else if (salvage->has_stats)
			continue;
		else
			break;
		ret = dat_add_run(file, file->buffers.count - 1, cpu, at, next - at, error);
	}
	return ret;
}

int dat_salvage(struct dat_file *file, uint64_t offset, struct wl_error *error)
{
	struct salvage salvage = { .file = file };
	struct dat_section section;
	int ret = 0;

	for (int i = 0; i < MAX_SECTIONS && !ret && dat_find_section(file, offset, &section); i++) {
		if (section.id - DAT_FIRST_PART < WL_TRACING_PARTS)
			file->parts[section.id - DAT_FIRST_PART] = offset;
		/* A recorder that was killed has not filled in the size. */
		if (section.id == DAT_BUFFER && section.end == section.start)
			section.end = file->input.size + 1;
		if (section.id == DAT_BUFFER)
			ret = salvage_buffer(&salvage, &section, error);
		offset = section.end;
	}
	if (file->runs.count && file->cpus > 1)
		wl_note(&file->trace->warnings,
			"%s: the list of CPUs is lost, so their numbers are taken from the order "
			"of their data",
			file->input.name);
	return ret;
}
