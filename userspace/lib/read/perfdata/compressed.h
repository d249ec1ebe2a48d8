/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* perf record -z: the compressed records are pieces of one zstd stream of the kernel's records. */
#ifndef WL_READ_PERFDATA_COMPRESSED_H
#define WL_READ_PERFDATA_COMPRESSED_H

#include "read/inflate.h"
#include "read/perfdata/record.h"

/*
 * Appends what @record holds to @spool, which is opened on first use. That may end inside a
 * record. Returns 0, -EBADMSG without a message if the stream is damaged, or another -errno.
 */
int wl_perf_unpack(struct wl_inflater *inflater, const struct wl_perf_record *record,
		   struct wl_input *spool, struct wl_error *error);

#endif
