/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The forms in which `whylate sleep` prints the first @rows rows of its result. */
#ifndef CLI_SLEEP_H
#define CLI_SLEEP_H

#include "summary/sleep.h"

void sleep_print_text(const struct wl_sleeps *sleeps, size_t rows);
void sleep_print_json(const struct wl_trace *trace, const struct wl_sleeps *sleeps, size_t rows);
/* Returns an exit status. */
int sleep_print_folded(const struct wl_sleeps *sleeps, size_t rows);

#endif
