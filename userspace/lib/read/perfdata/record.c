// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/perfdata/record.h"

#include <errno.h>
#include <stdlib.h>

#include "decode/reader.h"

int wl_perf_window_fill(struct wl_perf_window *window, size_t size)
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
