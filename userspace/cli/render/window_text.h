/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One window as text: the headline, the verdict, and where the time went. */
#ifndef CLI_WINDOW_TEXT_H
#define CLI_WINDOW_TEXT_H

#include "explain/explain.h"

void print_window(const struct wl_trace *trace, const struct wl_window *window);

#endif
