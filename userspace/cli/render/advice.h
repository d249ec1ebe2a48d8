/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What to do next about a window. */
#ifndef CLI_ADVICE_H
#define CLI_ADVICE_H

#include "render/asides.h"

/* What the trace cannot show of it, and what to record next. */
void say_limits(const struct report *report, const struct wl_window *window, sentence_fn emit,
		void *context);
/* The same, with the commands that go further. */
void print_advice(const struct report *report, const struct wl_window *window);

#endif
