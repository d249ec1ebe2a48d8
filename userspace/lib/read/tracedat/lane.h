/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One run as a sequence of the records that a pass wants, and of the gaps between them. */
#ifndef WL_READ_TRACEDAT_LANE_H
#define WL_READ_TRACEDAT_LANE_H

#include "read/tracedat/pages.h"

/* What the lanes of a file share. */
struct dat_pass {
	struct dat_loader loader;
	const struct wl_query *query;
	const uint8_t *kinds; /* by event id */
	uint64_t first_ns;    /* of the file */
	uint64_t events;
	/* The type of call that was seen last, and where it has its function. */
	unsigned int call_id;
	size_t call_offset;
};

struct dat_lane {
	/* The head: a gap if @gap_count is set, else the current record of @page. */
	uint64_t ts_ns;
	uint64_t gap_count, gap_until_ns;
	struct wl_page page;

	uint64_t wanted;    /* WL_KIND() bits, until the time of... */
	uint64_t review_ts; /* ...the next edge of a range */
	size_t range;
	bool wants_page; /* all of it */

	struct dat_pages pages;
	uint64_t last_ts; /* of the last good record; 0 before the first */
	uint64_t lost;	  /* since then */
	unsigned int bad_pages;
	bool wrapped, damaged, ended;
};

void dat_lane_rewind(struct dat_lane *lane, struct dat_pass *pass);
/* Returns 1 with a new head, 0 at the end, or what dat_pages_next() fails with. */
int dat_lane_advance(struct dat_lane *lane, struct dat_pass *pass);
/* Notes the first damage of each lane. @how is "damaged" or "cut short". */
void dat_lane_note_damage(struct dat_lane *lane, const struct dat_file *file, const char *how);

#endif
