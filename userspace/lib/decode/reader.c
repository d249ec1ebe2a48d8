// SPDX-License-Identifier: LGPL-2.1-or-later
#include "decode/reader.h"

#include <errno.h>
#include <unistd.h>

#include "base/cursor.h"

size_t wl_read_at(int fd, void *out, size_t size, uint64_t offset)
{
	size_t done = 0;

	while (done < size) {
		ssize_t got = pread(fd, (char *)out + done, size - done, (off_t)(offset + done));

		if (got > 0)
			done += got;
		else if (!got || errno != EINTR)
			break;
	}
	return done;
}

static ssize_t fill_from_file(struct wl_reader *reader, void *out, size_t size)
{
	size = wl_read_at(reader->fd, out, WL_MIN(size, reader->end - reader->offset),
			  reader->offset);
	reader->offset += size;
	return (ssize_t)size;
}

void wl_reader_init(struct wl_reader *reader, int fd, uint64_t offset, uint64_t end)
{
	memset(reader, 0, offsetof(struct wl_reader, buffer));
	reader->fill = fill_from_file;
	reader->fd = fd;
	reader->offset = offset;
	reader->end = WL_MAX(offset, end);
}

uint64_t wl_reader_tell(const struct wl_reader *reader)
{
	if (reader->fill != fill_from_file)
		return reader->offset;
	return reader->offset - (reader->count - reader->at);
}

const char *wl_reader_piece(struct wl_reader *reader, uint64_t limit, size_t *size)
{
	if (!reader->failed && reader->at == reader->count) {
		ssize_t got = reader->fill(reader, reader->buffer, sizeof(reader->buffer));

		reader->failed = got <= 0;
		reader->at = 0;
		reader->count = WL_MAX(got, 0);
	}
	if (reader->failed)
		return NULL;
	*size = WL_MIN(limit, reader->count - reader->at);
	reader->at += *size;
	return reader->buffer + reader->at - *size;
}

bool wl_reader_bytes(struct wl_reader *reader, void *out, uint64_t size)
{
	while (size) {
		size_t got;
		const char *piece = wl_reader_piece(reader, size, &got);

		if (!piece)
			return false;
		if (out)
			out = mempcpy(out, piece, got);
		size -= got;
	}
	return !reader->failed;
}

uint64_t wl_reader_number(struct wl_reader *reader, size_t size)
{
	uint8_t bytes[8] = { 0 };

	return wl_reader_bytes(reader, bytes, size) ? wl_load(bytes, size, reader->swap) : 0;
}

void wl_reader_string(struct wl_reader *reader, char *out, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		out[i] = (char)wl_reader_number(reader, 1);
		if (!out[i])
			return;
	}
	out[0] = '\0';
	reader->failed = true;
}
