/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How the tasks of some windows fared through the whole trace, in a size that is fixed. */
#ifndef WL_EXPLAIN_HISTORY_H
#define WL_EXPLAIN_HISTORY_H

#include "base/histogram.h"
#include "explain/result.h"

#define WL_HISTORY_COLUMNS 200
/* For a task without a whole window. */
#define WL_NO_HISTORY SIZE_MAX

struct wl_history {
	struct wl_histogram delays;
	/* The worst delay that ended in each equal part of the trace. */
	uint64_t worst_ns[WL_HISTORY_COLUMNS];
};

struct wl_histories {
	uint64_t from_ns, column_ns;
	WL_VEC(struct wl_history) tasks; /* one for each lifetime of the windows' thread ids */
	size_t of_window[WL_MAX_TOP];	 /* indexes into @tasks */
};

/* One pass. Call wl_histories_free() whatever it returns. */
int wl_histories_find(struct wl_trace *trace, const struct wl_explanation *explanation,
		      const struct wl_ranking *ranking, struct wl_histories *histories,
		      struct wl_error *error);
void wl_histories_free(struct wl_histories *histories);

#endif
