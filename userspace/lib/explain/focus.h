/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a recording or the user says the explanation is to be about. */
#ifndef WL_EXPLAIN_FOCUS_H
#define WL_EXPLAIN_FOCUS_H

#include "explain/result.h"

struct wl_focus {
	struct wl_range time; /* a window must touch it */
	int caught_tid;	      /* whose window made the recorder stop, or WL_NO_TID */
	uint64_t caught_ns;   /* an instant within that */
};

/* Takes a pass where a marker froze the recording, and leaves that marker in @explanation. */
int wl_find_focus(struct wl_trace *trace, const struct wl_explain_options *options,
		  struct wl_focus *focus, struct wl_explanation *explanation,
		  struct wl_error *error);

/* The one window of --from and --to, among the tasks of @tracker after its pass. */
int wl_focus_on_stretch(const struct wl_tracker *tracker, struct wl_range stretch,
			struct wl_explanation *explanation, struct wl_error *error);

#endif
