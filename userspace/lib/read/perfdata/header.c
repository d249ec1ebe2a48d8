// SPDX-License-Identifier: LGPL-2.1-or-later
/* The header of the file form: tools/perf/Documentation/perf.data-file-format.txt. */
#include <errno.h>
#include <inttypes.h>

#include "decode/reader.h"
#include "read/perfdata/file.h"

#define MAGIC UINT64_C(0x32454c4946524550) /* "PERFILE2" as a little-endian machine writes it */
#define PIPE_HEADER_BYTES 16
#define FILE_HEADER_BYTES 104
#define SECTION_BYTES 16
#define MAX_ATTR_BYTES 4096
#define FEATURES 256
#define FEATURE_HOSTNAME 3

struct section {
	uint64_t offset, size;
};

static struct section take_section(struct wl_cursor *cursor)
{
	uint64_t offset = wl_cursor_u64(cursor);

	return (struct section){ offset, wl_cursor_u64(cursor) };
}

static bool is_inside(const struct wl_perf_file *file, struct section section)
{
	return section.offset <= file->input.size &&
	       section.size <= file->input.size - section.offset;
}

bool wl_perf_probe(const void *head, size_t size)
{
	return size >= 8 && (wl_load(head, 8, false) == MAGIC || wl_load(head, 8, true) == MAGIC);
}

static int read_ids(struct wl_perf_file *file, struct section ids)
{
	struct wl_reader reader;
	int ret = 0;

	if (!is_inside(file, ids))
		return -EBADMSG;
	wl_reader_init(&reader, file->input.fd, ids.offset, ids.offset + ids.size);
	reader.swap = file->swap;
	for (uint64_t i = 0; !ret && i < ids.size / 8; i++)
		ret = wl_perf_attrs_add_id(&file->attrs, wl_reader_number(&reader, 8));
	return ret;
}

/* Each entry is a perf_event_attr of the recording perf's size, and the section of its ids. */
static int read_attrs(struct wl_perf_file *file, struct section attrs, uint64_t entry_size)
{
	uint8_t entry[MAX_ATTR_BYTES];
	uint64_t id_bytes = 0;
	int ret = 0;

	if (entry_size < PERF_ATTR_SIZE_VER0 + SECTION_BYTES || entry_size > sizeof(entry) ||
	    attrs.size < entry_size || !is_inside(file, attrs))
		return -EBADMSG;
	for (uint64_t at = 0; !ret && at + entry_size <= attrs.size; at += entry_size) {
		size_t attr_size = entry_size - SECTION_BYTES;
		struct wl_cursor tail =
			wl_cursor_over(entry + attr_size, SECTION_BYTES, file->swap);
		struct section ids;

		if (wl_read_at(file->input.fd, entry, entry_size, attrs.offset + at) != entry_size)
			return -EBADMSG;
		ids = take_section(&tail);
		/* Lists that overlap could make a small file take hours. */
		id_bytes += ids.size;
		if (id_bytes > file->input.size)
			return -EBADMSG;
		ret = wl_perf_attrs_add(&file->attrs, wl_cursor_over(entry, attr_size, file->swap));
		if (!ret)
			ret = read_ids(file, ids);
	}
	return ret;
}

static bool has_feature(struct wl_cursor bitmap, size_t long_size, unsigned int feature)
{
	wl_cursor_take(&bitmap, feature / (8 * long_size) * long_size);
	return wl_cursor_number(&bitmap, long_size) >> feature % (8 * long_size) & 1;
}

/* A table after the data has a section for each bit that is set. */
static int read_features(struct wl_perf_file *file, struct wl_cursor bitmap, struct wl_error *error)
{
	/* The bitmap is made of the recorder's longs. perf always saves the host's name. */
	size_t long_size = has_feature(bitmap, 8, FEATURE_HOSTNAME) ? 8 : 4;
	uint64_t at = file->data_end;
	int ret = 0;

	for (unsigned int feature = 0; !ret && feature < FEATURES; feature++) {
		uint8_t entry[SECTION_BYTES];
		struct wl_cursor cursor = wl_cursor_over(entry, 0, file->swap);
		struct section section;

		if (!has_feature(bitmap, long_size, feature))
			continue;
		cursor.left = wl_read_at(file->input.fd, entry, sizeof(entry), at);
		at += sizeof(entry);
		section = take_section(&cursor);
		if (cursor.overrun || !is_inside(file, section))
			wl_note(&file->trace->damage,
				"%s: cut short or damaged after byte %" PRIu64
				", where perf describes the machine; its events are whole",
				file->input.name, file->data_end);
		else
			ret = wl_perf_read_feature(file, feature, section.offset, section.size,
						   error);
	}
	return ret;
}

static int fail_header(const struct wl_perf_file *file, struct wl_error *error)
{
	return wl_fail(error, EBADMSG,
		       "%s: the header of this perf.data is damaged or cut short; get another copy",
		       file->input.name);
}

static int read_file_header(struct wl_perf_file *file, struct wl_cursor header,
			    struct wl_error *error)
{
	uint64_t entry_size = wl_cursor_u64(&header);
	struct section attrs = take_section(&header), data = take_section(&header);
	int ret;

	take_section(&header); /* names of events, unused since Linux 3.11 */
	if (header.overrun || data.offset > file->input.size || data.size > INT64_MAX)
		return fail_header(file, error);
	ret = read_attrs(file, attrs, entry_size);
	if (ret)
		return ret == -EBADMSG ? fail_header(file, error) : ret;
	/* perf fills in the size as it ends. */
	if (!data.size)
		return wl_fail(error, ENODATA,
			       "%s: perf is still recording, was killed, or wrote a directory "
			       "(--threads); record one file and stop perf with Ctrl-C",
			       file->input.name);
	file->data_offset = data.offset;
	file->data_end = data.offset + data.size;
	return is_inside(file, data) ? read_features(file, header, error) : 0;
}

int wl_perf_read_header(struct wl_perf_file *file, struct wl_error *error)
{
	uint8_t bytes[FILE_HEADER_BYTES];
	struct wl_cursor header =
		wl_cursor_over(bytes, wl_read_at(file->input.fd, bytes, sizeof(bytes), 0), false);

	file->swap = header.swap = wl_cursor_u64(&header) != MAGIC;
	if (wl_cursor_u64(&header) != PIPE_HEADER_BYTES)
		return read_file_header(file, header, error);
	/* The pipe form has all the rest as records. */
	file->data_offset = PIPE_HEADER_BYTES;
	file->data_end = file->input.size;
	return 0;
}
