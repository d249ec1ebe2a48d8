/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Text for people: messages, colour, and the spelling of times and tasks. */
#ifndef CLI_TERMINAL_H
#define CLI_TERMINAL_H

#include <stdio.h>

#include "model/trace.h"

/* These print "whylate: ..." and a newline to standard error, escaped for the terminal. */
void say(const char *format, ...) WL_PRINTF(1, 2);
/* Returns EXIT_FAILED. */
int fail(const char *format, ...) WL_PRINTF(1, 2);

/* Says the @warnings from *@said on, and counts them. */
void say_new_warnings(const struct wl_notes *warnings, size_t *said);

/* Whether @fd is a terminal that can move its cursor. */
bool takes_escapes(int fd);
/* Shows @text as the one live line of standard error, if that is a terminal. NULL clears it. */
void status_line(const char *text);

enum style {
	STYLE_PLAIN,
	STYLE_BOLD,
	STYLE_DIM,
	STYLE_ALERT,
	STYLE_NAME
};

/* The escape sequence for standard output: empty on a pipe and under NO_COLOR. */
const char *style(enum style which);

/* A short string by value, for use among printf's arguments: show_duration(ns).text */
struct shown {
	char text[512];
};

/* Text from a trace, escaped. */
struct shown show_text(const char *text);
/* Three digits and a unit: "5.53 ms". */
struct shown show_duration(uint64_t ns);
/* A timestamp in seconds, to the microsecond below. */
struct shown show_seconds(uint64_t ns);
/* "audio[57]", or "audio[57/3]" with the id in its own pid namespace. */
struct shown show_task(const struct wl_task_id *task);
/* A word as a shell must be given it. */
struct shown show_shell_word(const char *word);

#endif
