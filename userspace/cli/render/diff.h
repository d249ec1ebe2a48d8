/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The difference between two recordings, as text and as JSON. */
#ifndef CLI_DIFF_H
#define CLI_DIFF_H

#include "summary/diff.h"

void diff_print(const struct wl_diff *diff, const struct wl_ranking *ranking);
void diff_write_json(const struct wl_diff *diff, const struct wl_notes *warnings);

#endif
