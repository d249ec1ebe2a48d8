/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A window in words. The strings are plain text, with names from the trace escaped. */
#ifndef CLI_VERDICT_H
#define CLI_VERDICT_H

#include "explain/explain.h"
#include "support/terminal.h"

struct sentence {
	char text[2048];
};

/* "audio[57] ran 5.53 ms late on CPU 0" */
struct sentence window_headline(const struct wl_window *window);
/* "flusher[56] kept the CPU with preemption off, in poll_ready [widget]." */
struct sentence window_verdict(const struct wl_window *window);

/* "real-time priority 80", "nice 0" */
struct shown show_prio(int prio);

#endif
