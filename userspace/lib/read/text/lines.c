// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/text/lines.h"

#include <errno.h>
#include <unistd.h>

#define FIRST_READ_BYTES 1024
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"
#define ESCAPE "\033"

void wl_lines_init(struct wl_lines *lines, const struct wl_input *input)
{
	ssize_t size = pread(input->fd, lines->bytes, sizeof(lines->bytes), 0);

	lines->input = input;
	lines->offset = lines->next = 0;
	lines->filled = WL_MAX(size, 0);
	lines->read_size = FIRST_READ_BYTES;
	lines->newline = '\n';
	if (!memchr(lines->bytes, '\n', lines->filled) && memchr(lines->bytes, '\r', lines->filled))
		lines->newline = '\r';
}

void wl_lines_seek(struct wl_lines *lines, uint64_t offset)
{
	if (offset >= lines->offset && offset <= lines->offset + lines->filled) {
		lines->next = offset - lines->offset;
		return;
	}
	lines->offset = offset;
	lines->next = lines->filled = 0;
	lines->read_size = FIRST_READ_BYTES;
}

/* Returns how many bytes were added, or -errno. A file that grows is read as it was opened. */
static int refill(struct wl_lines *lines, struct wl_error *error)
{
	uint64_t from = lines->offset + lines->filled;
	ssize_t size;

	if (from >= lines->input->size)
		return 0;
	lines->filled -= lines->next;
	memmove(lines->bytes, lines->bytes + lines->next, lines->filled);
	lines->offset += lines->next;
	lines->next = 0;
	size = pread(lines->input->fd, lines->bytes + lines->filled,
		     WL_MIN(lines->read_size, lines->input->size - from), (off_t)from);
	if (size < 0)
		return wl_fail(error, errno, "%s: cannot read: %s", lines->input->name,
			       strerror(errno));
	lines->filled += size;
	lines->read_size = WL_MIN(2 * lines->read_size, WL_MAX_LINE_BYTES);
	return (int)size;
}

/* A web page keeps columns apart with no-break spaces. A single one may be part of a name. */
static struct span with_plain_spaces(struct wl_lines *lines, struct span text)
{
	struct span rest = text;
	char *out = lines->plain;

	if (likely(!span_find(text, "\xc2")))
		return text;
	for (int i = 0; i < 2; i++)
		if (!take_until(&rest, NO_BREAK_SPACE, NULL))
			return text;
	while (!span_empty(text))
		*out++ = (char)(take(&text, NO_BREAK_SPACE) ? ' ' : *text.at++);
	return (struct span){ lines->plain, out };
}

static bool is_colour(char c)
{
	return is_digit(c) || c == ';';
}

/* grep follows each colour with "erase to the end of the line". Other escapes may be in a name. */
static struct span without_grep_colours(struct wl_lines *lines, struct span text)
{
	char *out = lines->plain;

	if (likely(!span_find(text, ESCAPE)))
		return text;
	while (!span_empty(text)) {
		struct span rest = text;
		bool escape = take(&rest, ESCAPE "[");

		if (escape)
			take_while(&rest, is_colour);
		if (escape && take(&rest, "m" ESCAPE "[K"))
			text = rest;
		else
			*out++ = *text.at++;
	}
	return (struct span){ lines->plain, out };
}

/* ftrace_dump_on_oops writes the trace to the kernel log: "[   12.345678] ". */
static void take_log_time(struct span *text)
{
	struct span rest = *text, time;
	uint64_t ns;

	if (take(&rest, "[") && take_until(&rest, "]", &time) && span_find(time, ".") &&
	    wl_span_time(trimmed(time), NS_PER_S, &ns))
		*text = rest;
}

static struct span unwrapped(struct wl_lines *lines, struct span text)
{
	take(&text, BYTE_ORDER_MARK);
	/* An editor that shows a carriage return lets it be copied as two characters. */
	while (drop(&text, "\r") || drop(&text, "^M"))
		;
	/* Early systrace pages hold the trace in one JavaScript string. */
	if (!drop(&text, "\\n\\"))
		drop(&text, "\\n\";");
	text = trimmed(with_plain_spaces(lines, without_grep_colours(lines, text)));
	/* Mail quoting. */
	while (take(&text, ">"))
		take_spaces(&text);
	take_log_time(&text);
	take_spaces(&text);
	return text;
}

int wl_lines_next(struct wl_lines *lines, struct wl_line *line, struct wl_error *error)
{
	const char *start, *end;

	*line = (struct wl_line){ .offset = lines->offset + lines->next };
	while (!(end = memchr(lines->bytes + lines->next, lines->newline,
			      lines->filled - lines->next))) {
		int added;

		if (lines->filled - lines->next > WL_MAX_LINE_BYTES) {
			line->too_long = true;
			lines->next = lines->filled;
		}
		added = refill(lines, error);
		if (added < 0)
			return added;
		if (!added) {
			line->unterminated = true;
			end = lines->bytes + lines->filled;
			break;
		}
	}
	start = lines->bytes + lines->next;
	lines->next = end - lines->bytes + !line->unterminated;
	line->too_long |= end - start > WL_MAX_LINE_BYTES;
	line->text = unwrapped(lines, (struct span){ start, line->too_long ? start : end });
	return !line->unterminated || line->too_long || end > start;
}
