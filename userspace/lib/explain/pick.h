/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The first pass of an explanation: finds the worst windows. */
#ifndef WL_EXPLAIN_PICK_H
#define WL_EXPLAIN_PICK_H

#include "explain/explain.h"

/*
 * Runs @tracker over the trace, and rewinds it. Leaves the worst @count windows in @explanation,
 * with only their task and times filled in, and the waits that it names beside them.
 */
int wl_pick_windows(struct wl_tracker *tracker, const struct wl_explain_options *options,
		    size_t count, struct wl_explanation *explanation, struct wl_error *error);

#endif
