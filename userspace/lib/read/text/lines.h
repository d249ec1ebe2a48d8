/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The lines of a file, without what saving, mailing and pasting add around them. */
#ifndef WL_READ_TEXT_LINES_H
#define WL_READ_TEXT_LINES_H

#include "read/input.h"
#include "read/text/span.h"

/* The kernel formats an event into two pages at most. */
#define WL_MAX_LINE_BYTES 65536

struct wl_line {
	struct span text; /* lasts until the next line is read */
	uint64_t offset;
	bool too_long;	   /* @text is empty */
	bool unterminated; /* the file ends in it */
};

struct wl_lines {
	const struct wl_input *input;
	char newline;
	uint64_t offset; /* of @bytes */
	size_t next, filled;
	size_t read_size; /* small after a seek, which may be for one line */
	char bytes[2 * WL_MAX_LINE_BYTES];
	char plain[WL_MAX_LINE_BYTES];
};

void wl_lines_init(struct wl_lines *lines, const struct wl_input *input);
void wl_lines_seek(struct wl_lines *lines, uint64_t offset);
/* Returns 1 with a line, 0 at the end, or -errno. */
int wl_lines_next(struct wl_lines *lines, struct wl_line *line, struct wl_error *error);

#endif
