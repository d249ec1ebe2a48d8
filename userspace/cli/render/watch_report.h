/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What `whylate watch` prints: a line for each catch, and a table of findings. */
#ifndef CLI_WATCH_REPORT_H
#define CLI_WATCH_REPORT_H

#include "record/examiner.h"
#include "record/figures.h"
#include "support/run.h"

/* How a watch stands at one moment. */
struct watch_state {
	const struct recording_options *options;
	uint64_t duration_ns;
	struct wl_lookout_figures figures;
	struct wl_delay_counts delays;
	uint64_t unexplained;
	const struct wl_shelf *shelf;
};

void watch_print_catch(const struct wl_outcome *outcome, bool json);

/* On a terminal, draws the table below the cursor, where the next line will replace it. */
void watch_show_table(const struct watch_state *state);
void watch_hide_table(void);

void watch_print_summary(const struct watch_state *state, const struct wl_latency *tasks,
			 const struct run *run);

#endif
