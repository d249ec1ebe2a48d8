/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The first pass of an explanation: finds the worst windows. */
#ifndef WL_EXPLAIN_PICK_H
#define WL_EXPLAIN_PICK_H

#include "explain/result.h"

/*
 * Runs @finder over the trace, and rewinds its tracker. Leaves the worst @count windows in
 * @explanation, with only their task and times filled in, and those that it mentions beside them.
 */
int wl_pick_windows(struct wl_finder *finder, const struct wl_explain_options *options,
		    size_t count, struct wl_explanation *explanation, struct wl_error *error);

#endif
