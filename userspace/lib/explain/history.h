/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How every task fared through the whole trace, and where events are missing. */
#ifndef WL_EXPLAIN_HISTORY_H
#define WL_EXPLAIN_HISTORY_H

#include "base/histogram.h"
#include "explain/result.h"

/* The trace is cut into so many equal parts. */
#define WL_HISTORY_COLUMNS 200

/* The longest window that ended in one part of the trace. */
struct wl_peak {
	size_t column;
	uint64_t ns;
};

/* The whole windows of one lifetime of a thread id. */
struct wl_history {
	struct wl_task_id task;
	struct wl_histogram lengths;
	WL_VEC(struct wl_peak) peaks; /* in order of time */
	uint64_t max_ns;
	bool has_window; /* among those of the explanation */
};

/* Gaps that lie closer together than a column are one, unless a window lies between. */
struct wl_loss {
	uint64_t from_ns, to_ns;
	uint64_t count; /* as far as the trace counts them */
	bool uncounted; /* it does not for some */
	int cpu;	/* -1 for several */
};

struct wl_histories {
	enum wl_window_kind kind;
	uint64_t from_ns, column_ns;
	WL_VEC(struct wl_history *) tasks; /* those of the windows, then the rest; worst first */
	WL_VEC(struct wl_loss) losses;
	struct wl_history *of_window[WL_MAX_TOP]; /* NULL for a task without a whole window */
};

/* One pass. Call wl_histories_free() whatever it returns. */
int wl_histories_find(struct wl_trace *trace, const struct wl_explanation *explanation,
		      const struct wl_ranking *ranking, struct wl_histories *histories,
		      struct wl_error *error);
void wl_histories_free(struct wl_histories *histories);

#endif
