/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns a window's tally into its result. */
#ifndef WL_EXPLAIN_FINISH_H
#define WL_EXPLAIN_FINISH_H

#include "explain/tally.h"

/*
 * Gives what is left of the window to `unknown`, and sorts its lists. Remedies go into the strings
 * of @trace. Returns 0 or -ENOMEM.
 */
int wl_finish_window(struct wl_tally *tally, struct wl_trace *trace, uint64_t event_cost_ns);

/* Sets each share of @window beside its time in @typical, and leads with the one that grew most. */
void wl_compare_windows(struct wl_window *window, const struct wl_window *typical);

#endif
