/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads a long run of bytes in order, a piece at a time, so that it is never all in memory. */
#ifndef WL_DECODE_READER_H
#define WL_DECODE_READER_H

#include <sys/types.h>

#include "base/util.h"

/* Like a cursor, it gives zeros after a failure, so one check of @failed can follow many reads. */
struct wl_reader {
	/* Puts up to @size more bytes in @out. Returns how many; 0 or less if there are none. */
	ssize_t (*fill)(struct wl_reader *reader, void *out, size_t size);
	int fd;
	uint64_t offset, end; /* what is left of the file for @fill */
	bool swap;
	bool failed;
	size_t at, count;
	char buffer[16384];
};

/* Reads the bytes of @fd from @offset up to @end. */
void wl_reader_init(struct wl_reader *reader, int fd, uint64_t offset, uint64_t end);
/* The file offset of the next byte. With another @fill, that of the first. */
uint64_t wl_reader_tell(const struct wl_reader *reader);

/* The next bytes, from 1 to @limit of them, until the next call. NULL at the end. */
const char *wl_reader_piece(struct wl_reader *reader, uint64_t limit, size_t *size);
/* Skips the bytes if @out is NULL. */
bool wl_reader_bytes(struct wl_reader *reader, void *out, uint64_t size);
uint64_t wl_reader_number(struct wl_reader *reader, size_t size);
/* A string that ends with a NUL. One that does not fit in @size fails. */
void wl_reader_string(struct wl_reader *reader, char *out, size_t size);

/* pread() that goes on after a short read. Returns how many bytes there were. */
size_t wl_read_at(int fd, void *out, size_t size, uint64_t offset);

#endif
