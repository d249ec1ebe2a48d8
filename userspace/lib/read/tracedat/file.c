// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/tracedat/file.h"

#include <errno.h>
#include <inttypes.h>

#include "model/limits.h"

const char *dat_intern(struct dat_file *file, const char *text, size_t length)
{
	return wl_intern(&file->trace->strings, text, WL_MIN(length, 255));
}

const char *dat_chosen_clock(struct dat_file *file, const char *text)
{
	const char *name = strchr(text, '[');

	return name ? dat_intern(file, name + 1, strcspn(name + 1, "]")) : NULL;
}

int dat_add_buffer(struct dat_file *file, struct dat_buffer buffer, struct wl_error *error)
{
	struct dat_buffer *added;

	if (file->buffers.count == DAT_MAX_BUFFERS)
		return wl_fail(error, E2BIG, "more buffers than the limit of %d", DAT_MAX_BUFFERS);
	if (buffer.page_size < DAT_MIN_PAGE_BYTES || buffer.page_size > DAT_MAX_PAGE_BYTES)
		return wl_fail(error, EBADMSG, "damaged: no kernel has pages of %" PRIu32 " bytes",
			       buffer.page_size);
	buffer.name = dat_intern(file, buffer.name, strlen(buffer.name));
	added = buffer.name ? wl_vec_add(&file->buffers) : NULL;
	if (!added)
		return wl_fail_memory(error);
	*added = buffer;
	return 0;
}

int dat_add_run(struct dat_file *file, size_t buffer, uint64_t cpu, uint64_t offset, uint64_t size,
		struct wl_error *error)
{
	struct dat_run *run;

	if (cpu >= WL_MAX_CPUS)
		return wl_fail(error, E2BIG, "CPU %" PRIu64 " is past the limit of %d CPUs", cpu,
			       WL_MAX_CPUS);
	file->cpus = WL_MAX(file->cpus, (int)cpu + 1);
	if (!size)
		return 0;
	if (file->runs.count == DAT_MAX_RUNS)
		return wl_fail(error, E2BIG, "more per-CPU buffers than the limit of %d",
			       DAT_MAX_RUNS);
	run = wl_vec_add(&file->runs);
	if (!run)
		return wl_fail_memory(error);
	/* No file is this long, and sums of such numbers cannot wrap. */
	*run = (struct dat_run){ .buffer = buffer,
				 .cpu = (int)cpu,
				 .offset = WL_MIN(offset, INT64_MAX / 4),
				 .size = WL_MIN(size, INT64_MAX / 4) };
	return 0;
}

bool dat_find_section(const struct dat_file *file, uint64_t offset, struct dat_section *section)
{
	uint8_t header[DAT_SECTION_HEADER_BYTES];
	uint64_t size;

	if (offset > file->input.size ||
	    wl_read_at(file->input.fd, header, sizeof(header), offset) < sizeof(header))
		return false;
	size = wl_load(header + 8, 8, file->swap);
	section->id = wl_load(header, 2, file->swap);
	section->compressed =
		wl_load(header + 2, 2, file->swap) & 1 && file->compression != DAT_UNCOMPRESSED;
	section->start = offset + sizeof(header);
	section->end = section->start + WL_MIN(size, file->input.size);
	return true;
}

void dat_file_free(struct dat_file *file)
{
	wl_decoder_free(file->data.decoder);
	wl_vec_free(&file->buffers);
	wl_vec_free(&file->runs);
	wl_vec_free(&file->stats);
}
