/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A window in words. */
#ifndef CLI_VERDICT_H
#define CLI_VERDICT_H

#include "render/sentence.h"

/* "audio[57] ran 5.53 ms late on CPU 0 at real-time priority 80" */
struct sentence window_headline(const struct wl_window *window);
/* "flusher[56] kept the CPU with preemption off, in poll_ready [widget]." */
struct sentence window_verdict(const struct wl_window *window);
/* The root cause of the verdict and who set it off, or nothing. */
struct sentence window_reason(const struct wl_window *window);
/* What the window's task was called upon to do: "delay", "cycle", "span \"frame\"". */
struct shown show_window_kind(const struct wl_window *window);

#endif
