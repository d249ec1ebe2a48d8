/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The library never prints: it hands errors and warnings to its caller as text. */
#ifndef WL_BASE_ERROR_H
#define WL_BASE_ERROR_H

#include "base/util.h"

struct wl_error {
	char text[1024];
};

/* Sets the message (the thing, the cause, the next step) and returns -@code, an errno. */
int wl_fail(struct wl_error *error, int code, const char *format, ...) WL_PRINTF(3, 4);
int wl_fail_memory(struct wl_error *error);

#define WL_MAX_NOTES 64

/* A list of messages. Zeroed memory is an empty list. */
struct wl_notes {
	char *texts[WL_MAX_NOTES];
	size_t count;
};

/* Repeats are dropped, so a second pass over a trace may note the same things again. */
void wl_note(struct wl_notes *notes, const char *format, ...) WL_PRINTF(2, 3);
void wl_notes_free(struct wl_notes *notes);

#endif
