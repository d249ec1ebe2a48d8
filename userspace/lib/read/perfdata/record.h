/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The records of a perf.data, and a window that reads them from any part of a file. */
#ifndef WL_READ_PERFDATA_RECORD_H
#define WL_READ_PERFDATA_RECORD_H

#include <linux/perf_event.h>

#include "base/cursor.h"

/* The kernel's records that are newer than some headers, and those that the perf tool writes. */
enum wl_perf_record_type {
	WL_PERF_RECORD_CGROUP = 19,
	WL_PERF_RECORD_CALLCHAIN_DEFERRED = 22,
	WL_PERF_RECORD_ATTR = 64,
	WL_PERF_RECORD_TRACING_DATA = 66,
	WL_PERF_RECORD_BUILD_ID = 67,
	WL_PERF_RECORD_FINISHED_ROUND = 68,
	WL_PERF_RECORD_ID_INDEX = 69,
	WL_PERF_RECORD_AUXTRACE = 71,
	WL_PERF_RECORD_FEATURE = 80,
	WL_PERF_RECORD_COMPRESSED = 81,
	WL_PERF_RECORD_COMPRESSED2 = 83,
	/* Types below this that we do not know are a newer perf's. The rest are damage. */
	WL_PERF_RECORD_TYPES = 256
};

#define WL_PERF_HEADER_BYTES sizeof(struct perf_event_header)

struct wl_perf_record {
	uint32_t type;
	uint16_t misc;
	uint64_t offset;       /* of its header */
	struct wl_cursor body; /* what follows the header */
};

struct wl_perf_window {
	int fd;
	bool swap;
	uint64_t offset, end; /* of the next record, and of the part; @end may grow */
	uint8_t *buffer;
	size_t capacity; /* what to read at once; it grows to hold a large record */
	size_t at, count;
};

/*
 * Returns 1 with a record that lasts until the next call, 0 at the end, -ENODATA if the part ends
 * inside a record, -EBADMSG for an impossible header, or -ENOMEM. Only success moves the window.
 */
int wl_perf_window_next(struct wl_perf_window *window, struct wl_perf_record *record);
void wl_perf_window_seek(struct wl_perf_window *window, uint64_t offset);
void wl_perf_window_free(struct wl_perf_window *window);

#endif
