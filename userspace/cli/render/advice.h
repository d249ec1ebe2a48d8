/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What to do next about a window. */
#ifndef CLI_ADVICE_H
#define CLI_ADVICE_H

#include "render/report.h"

void print_advice(const struct report *report, const struct wl_window *window);

#endif
