/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* perf.data as a source: open.c makes it, and source.c turns its samples into events. */
#ifndef WL_READ_PERFDATA_SOURCE_H
#define WL_READ_PERFDATA_SOURCE_H

#include "read/perfdata/order.h"

struct wl_perf_source {
	struct wl_source source;
	struct wl_perf_file file;

	/* The state of a pass. */
	const struct wl_query *query;
	uint64_t kinds;	  /* wanted throughout */
	uint64_t samples; /* that came through the merge */
	size_t next_range, next_gap;
	struct wl_perf_order order;
	const struct wl_perf_item *item; /* the next in order; NULL at the end */
	bool item_is_used;
	struct wl_map woken;
	struct wl_event event;
	uint64_t ips[WL_MAX_STACK_DEPTH];
};

/* Closing frees a source that is only partly open too. */
extern const struct wl_source_ops wl_perf_source_ops;

#endif
