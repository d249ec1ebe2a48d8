// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/perfdata/compressed.h"

#include <errno.h>

/* Dumps of user stacks are mostly unused room, and shrink far more than other records. */
#define MAX_RATIO 2000

int wl_perf_unpack(struct wl_inflater *inflater, const struct wl_perf_record *record,
		   struct wl_input *spool, struct wl_error *error)
{
	struct wl_cursor body = record->body;
	/* Since perf 6.16 the record is padded to 8 bytes, and so it gives its length. */
	uint64_t size =
		record->type == WL_PERF_RECORD_COMPRESSED2 ? wl_cursor_u64(&body) : body.left;
	const void *packed = wl_cursor_take(&body, size);

	if (body.overrun)
		return -EBADMSG;
	inflater->max_ratio = MAX_RATIO;
	inflater->tool = "perf inject";
	return wl_inflate(inflater, WL_ZSTD, packed, size, spool, error);
}
