// SPDX-License-Identifier: LGPL-2.1-or-later
#include "base/text.h"

#include <stdio.h>
#include <string.h>

/* The length of the UTF-8 sequence of two or more bytes at @text, or 0 if there is none. */
static size_t decode_utf8(const unsigned char *text, size_t length, uint32_t *point)
{
	static const uint32_t smallest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	size_t size = text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : 2;

	if (text[0] < 0xc0 || text[0] > 0xf4 || size > length)
		return 0;
	*point = text[0] & (0x7f >> size);
	for (size_t i = 1; i < size; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		*point = *point << 6 | (text[i] & 0x3f);
	}
	if (*point < smallest[size] || *point > 0x10ffff || (*point >= 0xd800 && *point < 0xe000))
		return 0;
	return size;
}

/* C1 controls drive a terminal; separators and direction overrides rearrange the line. */
static bool is_control(uint32_t point)
{
	return point < 0xa0 || (point >= 0x2028 && point <= 0x202e) ||
	       (point >= 0x2066 && point <= 0x2069);
}

size_t wl_escape_terminal(char *out, const char *text, size_t length)
{
	const unsigned char *in = (const unsigned char *)text, *end = in + length;
	char *at = out;

	while (in < end) {
		uint32_t point;
		size_t size;

		if (likely(*in >= ' ' && *in < 0x7f)) {
			*at++ = (char)*in++;
			continue;
		}
		size = decode_utf8(in, end - in, &point);
		if (size && !is_control(point)) {
			at = mempcpy(at, in, size);
			in += size;
		} else {
			at += sprintf(at, "\\x%02x", *in++);
		}
	}
	*at = '\0';
	return at - out;
}

size_t wl_escape_json(char *out, const char *text, size_t length)
{
	const unsigned char *in = (const unsigned char *)text, *end = in + length;
	char *at = out;

	while (in < end) {
		uint32_t point;
		size_t size;

		if (unlikely(*in >= 0x80)) {
			size = decode_utf8(in, end - in, &point);
			if (size && !is_control(point))
				at = mempcpy(at, in, size);
			else
				at += sprintf(at, "\\u%04x", size ? point : 0xfffd);
			in += WL_MAX(size, 1);
		} else if (unlikely(*in < ' ' || *in == 0x7f || *in == '<')) {
			at += sprintf(at, "\\u%04x", *in++);
		} else {
			if (unlikely(*in == '"' || *in == '\\'))
				*at++ = '\\';
			*at++ = (char)*in++;
		}
	}
	*at = '\0';
	return at - out;
}

void wl_copy_text(char *out, size_t size, const char *text, size_t length)
{
	length = strnlen(text, WL_MIN(length, size - 1));
	*(char *)mempcpy(out, text, length) = '\0';
}

bool wl_starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}
