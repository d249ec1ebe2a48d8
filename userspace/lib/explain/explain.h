/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the worst windows of a trace, and where each nanosecond of them went. */
#ifndef WL_EXPLAIN_EXPLAIN_H
#define WL_EXPLAIN_EXPLAIN_H

#include "explain/causes.h"
#include "explain/reasons.h"
#include "explain/result.h"

/* Call wl_explanation_free() whatever it returns, and before the trace is closed. */
int wl_explain(struct wl_trace *trace, const struct wl_explain_options *options,
	       struct wl_explanation *explanation, struct wl_error *error);
void wl_explanation_free(struct wl_explanation *explanation);

/* The median cycle or span that @window was compared with, or NULL. */
const struct wl_window *wl_typical_window(const struct wl_explanation *explanation,
					  const struct wl_window *window);

#endif
