// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/perfdata/record.h"

#include <errno.h>
#include <stdlib.h>

#include "decode/reader.h"

/* Makes the next @size bytes present in the buffer. */
static int refill(struct wl_perf_window *window, size_t size)
{
	size_t kept = window->count - window->at;
	uint64_t from = window->offset + kept;

	if (size > window->end - window->offset)
		return -ENODATA;
	if (!window->buffer || size > window->capacity) {
		uint8_t *buffer = realloc(window->buffer, WL_MAX(size, window->capacity));

		if (!buffer)
			return -ENOMEM;
		window->buffer = buffer;
		window->capacity = WL_MAX(size, window->capacity);
	}
	memmove(window->buffer, window->buffer + window->at, kept);
	window->at = 0;
	window->count =
		kept + wl_read_at(window->fd, window->buffer + kept,
				  WL_MIN(window->capacity - kept, window->end - from), from);
	return window->count < size ? -ENODATA : 0;
}

int wl_perf_window_next(struct wl_perf_window *window, struct wl_perf_record *record)
{
	const uint8_t *header;
	bool swap = window->swap;
	uint32_t type;
	size_t size;
	int ret;

	if (unlikely(window->count - window->at < WL_PERF_HEADER_BYTES)) {
		if (window->offset >= window->end)
			return 0;
		ret = refill(window, WL_PERF_HEADER_BYTES);
		if (ret)
			return ret;
	}
	header = window->buffer + window->at;
	type = wl_load(header, 4, swap);
	size = wl_load(header + 6, 2, swap);
	if (unlikely(!type || type >= WL_PERF_RECORD_TYPES || size < WL_PERF_HEADER_BYTES))
		return -EBADMSG;
	if (unlikely(window->count - window->at < size)) {
		ret = refill(window, size);
		if (ret)
			return ret;
		header = window->buffer;
	}
	*record = (struct wl_perf_record){
		.type = type,
		.misc = wl_load(header + 4, 2, swap),
		.offset = window->offset,
		.body = wl_cursor_over(header + WL_PERF_HEADER_BYTES, size - WL_PERF_HEADER_BYTES,
				       swap),
	};
	window->at += size;
	window->offset += size;
	return 1;
}

void wl_perf_window_seek(struct wl_perf_window *window, uint64_t offset)
{
	uint64_t start = window->offset - window->at;

	if (offset >= start && offset - start <= window->count)
		window->at = offset - start;
	else
		window->at = window->count = 0;
	window->offset = offset;
}

void wl_perf_window_free(struct wl_perf_window *window)
{
	free(window->buffer);
	window->buffer = NULL;
	window->at = window->count = 0;
}
