/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Text from a trace is any bytes. These make it safe where it is written. */
#ifndef WL_BASE_TEXT_H
#define WL_BASE_TEXT_H

#include "base/util.h"

/* The room that the escaped form of @length bytes can take, with its NUL. */
#define WL_ESCAPED_SIZE(length) (6 * (length) + 1)

/*
 * Both write a terminated string to @out, which has WL_ESCAPED_SIZE(@length) bytes, and return
 * its length. For a terminal, control characters and bytes that are not UTF-8 become \xNN. For
 * the inside of a JSON string, such bytes become U+FFFD, and '<' is escaped too, so that the
 * result can stand in a script element.
 */
size_t wl_escape_terminal(char *out, const char *text, size_t length);
size_t wl_escape_json(char *out, const char *text, size_t length);

/* Copies as much as fits, stopping at a NUL, and terminates @out. */
void wl_copy_text(char *out, size_t size, const char *text, size_t length);

bool wl_starts_with(const char *text, const char *prefix);

#endif
