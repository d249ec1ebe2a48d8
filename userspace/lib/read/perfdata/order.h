/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Merges the runs of a perf.data into the order of time. */
#ifndef WL_READ_PERFDATA_ORDER_H
#define WL_READ_PERFDATA_ORDER_H

#include "base/heap.h"
#include "read/perfdata/file.h"

/* What the windows on runs that overlap in time may take together. */
#define WL_PERF_MAX_WINDOW_BYTES (UINT64_C(512) << 20)

struct wl_perf_item {
	struct wl_perf_record record; /* of a sample, only its @type */
	struct wl_perf_sample sample;
};

/* Zeroed memory with a @file is at the start of a pass. */
struct wl_perf_order {
	const struct wl_perf_file *file;
	const uint8_t *kinds;	/* by the id of a trace record */
	uint64_t skipped_kinds; /* WL_KIND() bits of plain samples that are only counted */
	uint64_t skipped, bytes_done;
	struct wl_heap open_runs;
	size_t next_run;
	uint64_t window_bytes;
	bool top_is_taken;
};

/*
 * Returns 1 with an item that lasts until the next call, or 0 at the end; -E2BIG past the limit,
 * -EIO if the file is no longer what it was, or -ENOMEM.
 */
int wl_perf_order_next(struct wl_perf_order *order, const struct wl_perf_item **item);
/* Frees all, and is then at the start again. */
void wl_perf_order_reset(struct wl_perf_order *order);

#endif
