// SPDX-License-Identifier: LGPL-2.1-or-later
#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int wl_fail(struct wl_error *error, int code, const char *format, ...)
{
	va_list arguments;
	struct wl_error next;

	/* A caller may quote the old message in the new one. */
	va_start(arguments, format);
	vsnprintf(next.text, sizeof(next.text), format, arguments);
	va_end(arguments);
	*error = next;
	return -code;
}

int wl_fail_memory(struct wl_error *error)
{
	return wl_fail(error, ENOMEM, "out of memory");
}

void wl_note(struct wl_notes *notes, const char *format, ...)
{
	char text[1024] = "further messages are left out";
	va_list arguments;

	if (notes->count == WL_MAX_NOTES)
		return;
	if (notes->count < WL_MAX_NOTES - 1) {
		va_start(arguments, format);
		vsnprintf(text, sizeof(text), format, arguments);
		va_end(arguments);
	}
	for (size_t i = 0; i < notes->count; i++)
		if (!strcmp(notes->texts[i], text))
			return;
	notes->texts[notes->count] = strdup(text);
	if (notes->texts[notes->count])
		notes->count++;
}

void wl_notes_free(struct wl_notes *notes)
{
	while (notes->count)
		free(notes->texts[--notes->count]);
}
