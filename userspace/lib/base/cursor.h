/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads numbers and strings from bytes that cannot be trusted, in either byte order. */
#ifndef WL_BASE_CURSOR_H
#define WL_BASE_CURSOR_H

#include <string.h>

#include "base/util.h"

#define WL_HOST_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

/* An unsigned number of 1, 2, 4 or 8 bytes at any alignment. Other sizes give 0. */
static inline uint64_t wl_load(const void *at, size_t size, bool swap)
{
	uint16_t half;
	uint32_t word;
	uint64_t wide;

	switch (size) {
	case 8:
		memcpy(&wide, at, size);
		return unlikely(swap) ? __builtin_bswap64(wide) : wide;
	case 4:
		memcpy(&word, at, size);
		return unlikely(swap) ? __builtin_bswap32(word) : word;
	case 2:
		memcpy(&half, at, size);
		return unlikely(swap) ? __builtin_bswap16(half) : half;
	case 1:
		return *(const uint8_t *)at;
	default:
		return 0;
	}
}

/* A read past the end gives 0 or NULL and sets @overrun, so one check can follow many reads. */
struct wl_cursor {
	const uint8_t *at;
	size_t left;
	bool swap; /* the bytes are not in this machine's order */
	bool overrun;
};

static inline struct wl_cursor wl_cursor_over(const void *data, size_t size, bool swap)
{
	return (struct wl_cursor){ .at = data, .left = size, .swap = swap };
}

/* Steps over @size bytes and returns them. */
static inline const void *wl_cursor_take(struct wl_cursor *cursor, uint64_t size)
{
	const uint8_t *taken = cursor->at;

	if (unlikely(size > cursor->left)) {
		cursor->left = 0;
		cursor->overrun = true;
		return NULL;
	}
	cursor->at += size;
	cursor->left -= size;
	return taken;
}

static inline uint64_t wl_cursor_number(struct wl_cursor *cursor, size_t size)
{
	const void *at = wl_cursor_take(cursor, size);

	return at ? wl_load(at, size, cursor->swap) : 0;
}

static inline uint16_t wl_cursor_u16(struct wl_cursor *cursor)
{
	return wl_cursor_number(cursor, 2);
}

static inline uint32_t wl_cursor_u32(struct wl_cursor *cursor)
{
	return wl_cursor_number(cursor, 4);
}

static inline uint64_t wl_cursor_u64(struct wl_cursor *cursor)
{
	return wl_cursor_number(cursor, 8);
}

/* A string that ends with a NUL. An overrun gives "". */
static inline const char *wl_cursor_string(struct wl_cursor *cursor)
{
	size_t length = cursor->left ? strnlen((const char *)cursor->at, cursor->left) : 0;
	const char *text = wl_cursor_take(cursor, length + 1);

	return text ? text : "";
}

#endif
