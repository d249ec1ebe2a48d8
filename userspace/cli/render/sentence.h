/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts sentences together. They are plain text, with names from the trace escaped. */
#ifndef CLI_SENTENCE_H
#define CLI_SENTENCE_H

#include "explain/explain.h"
#include "support/terminal.h"

struct sentence {
	char text[4096];
};

void sentence_add(struct sentence *sentence, const char *format, ...) WL_PRINTF(2, 3);

/*
 * Adds @words from the table of causes or of reasons, filled in for @share. @task, unless it is
 * NULL, stands for the share's. With @capital they begin a sentence.
 */
void sentence_fill(struct sentence *sentence, const char *words, const struct wl_window *window,
		   const struct wl_share *share, const char *task, bool capital);

/* "real-time priority 80", "nice 0" */
struct shown show_prio(int prio);
/* "nice 0, boosted to real-time priority 80" */
struct shown show_priority(struct wl_priority priority);
/* "java in /noisy, 12 threads" */
struct shown show_group(const struct wl_group *group);
/* "poll_ready [widget]", "mix (dsp.c:42)" */
struct shown show_function(const struct wl_function *function);

#endif
