/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Text tells of lost events only after the gap, and need not be in order. So it is read once when
 * it is opened, and the passes then know what to put where.
 */
#ifndef WL_READ_TEXT_SURVEY_H
#define WL_READ_TEXT_SURVEY_H

#include "read/gaps.h"
#include "read/text/record.h"

#define WL_MAX_MOVED_LINES (1024 * 1024)

/* An event that stands after a later one. */
struct wl_late_line {
	uint64_t ts_ns, offset;
	int tid;
};

struct wl_survey {
	WL_VEC(struct wl_late_line) late; /* both by time */
	struct wl_gaps gaps;
	int cpus;
	uint64_t covered_from_ns;
	const char *clock;
	int first_tids[WL_MAX_CPUS]; /* for function_graph without a task column */
};

/* Fills @survey, which is zeroed, and the trace's names, facts and notes. Fails without events. */
int wl_survey_run(struct wl_survey *survey, struct wl_text_record *record, struct wl_lines *lines,
		  struct wl_text_types *types, struct wl_error *error);
void wl_survey_free(struct wl_survey *survey);

#endif
