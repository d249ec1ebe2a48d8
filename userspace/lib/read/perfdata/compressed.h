/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* perf record -z: the compressed records are pieces of one zstd stream of the kernel's records. */
#ifndef WL_READ_PERFDATA_COMPRESSED_H
#define WL_READ_PERFDATA_COMPRESSED_H

#include <zstd.h>

#include "read/input.h"
#include "read/perfdata/record.h"

/* Zeroed memory is ready for the first record. */
struct wl_perf_unpacker {
	ZSTD_DStream *stream;
	uint64_t packed_bytes;
};

/*
 * Appends what @record holds to @spool, which is opened on first use. That may end inside a
 * record. Returns 0, -EBADMSG without a message if the stream is damaged, or another -errno.
 */
int wl_perf_unpack(struct wl_perf_unpacker *unpacker, const struct wl_perf_record *record,
		   struct wl_input *spool, struct wl_error *error);
void wl_perf_unpacker_free(struct wl_perf_unpacker *unpacker);

#endif
