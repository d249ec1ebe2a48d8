/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How two recordings differ: by the names of their tasks, and by their findings. */
#ifndef WL_SUMMARY_DIFF_H
#define WL_SUMMARY_DIFF_H

#include "summary/findings.h"
#include "summary/latency.h"

/* With fewer windows there is no 99th percentile, and "the same" says little. */
#define WL_ENOUGH_WINDOWS 100

enum wl_side {
	WL_BEFORE,
	WL_AFTER,
	WL_SIDES
};

enum wl_change {
	WL_SAME,
	WL_GREW,
	WL_SHRANK,
	WL_CAME,
	WL_WENT,
	WL_MOVED, /* a finding whose cause and culprit the other side has, in another function */
};

/* "went" */
const char *wl_change_name(enum wl_change change);

struct wl_judgement {
	enum wl_change change;
	bool conclusive; /* false where there are too few windows to tell it from chance */
	/* Then, how many the side without such a window would need; 0 if that is not the lack. */
	uint64_t needed;
};

/* All the threads of one name. */
struct wl_task_figures {
	bool present;
	struct wl_histogram lengths;
	uint64_t max_ns;
	uint64_t open_ns; /* a lower bound for a window that outlasts the trace, or 0 */
};

static inline uint64_t wl_worst_ns(const struct wl_task_figures *figures)
{
	return WL_MAX(figures->max_ns, figures->open_ns);
}

struct wl_task_diff {
	const char *comm;
	struct wl_task_figures sides[WL_SIDES];
	struct wl_judgement judgement;
};

struct wl_finding_diff {
	const struct wl_finding *sides[WL_SIDES]; /* NULL for a side that lacks it */
	struct wl_judgement judgement;
};

/* What is known of one recording. */
struct wl_diff_input {
	struct wl_latency latency;
	struct wl_findings findings; /* of the windows that are not ordinary */
	/* Windows of up to this length are in no finding, since only the worst are explained. */
	uint64_t unexplained_ns;
};

/* Returns 0 or -errno. Call wl_diff_input_free() either way; it points into @trace. */
int wl_diff_measure(struct wl_trace *trace, const struct wl_explain_options *options,
		    struct wl_diff_input *input, struct wl_error *error);
void wl_diff_input_free(struct wl_diff_input *input);

/* It points into its inputs. Both lists have the longest window first. */
struct wl_diff {
	WL_VEC(struct wl_task_diff) tasks;
	WL_VEC(struct wl_finding_diff) findings;
	uint64_t windows[WL_SIDES];
};

/* Returns 0 or -ENOMEM. Call wl_diff_free() either way. */
int wl_diff_compare(const struct wl_diff_input *before, const struct wl_diff_input *after,
		    struct wl_diff *diff);
void wl_diff_free(struct wl_diff *diff);

/* The finding itself, from a side that has it. */
static inline const struct wl_finding *wl_diff_finding(const struct wl_finding_diff *row)
{
	return row->sides[WL_BEFORE] ?: row->sides[WL_AFTER];
}

#endif
