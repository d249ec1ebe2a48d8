/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The bare zlib and zstd streams that some formats hold. */
#ifndef WL_READ_INFLATE_H
#define WL_READ_INFLATE_H

#include "read/input.h"

/* Traces shrink 5 to 50 times, since their timestamps differ. */
#define WL_MAX_RATIO 500

enum wl_codec {
	WL_ZLIB,
	WL_ZSTD,
};

/* Zeroed memory but for @max_ratio and @tool is ready. */
struct wl_inflater {
	unsigned int max_ratio;
	const char *tool; /* that unpacks such a file */
	uint64_t packed_bytes;
	bool ended; /* the last piece completed a stream */
	struct z_stream_s *zlib;
	struct ZSTD_DCtx_s *zstd;
};

/*
 * Appends what the next piece of a stream holds to @spool, which is opened on first use. Returns 0,
 * -EBADMSG without a message if the stream is damaged, or another -errno.
 */
int wl_inflate(struct wl_inflater *inflater, enum wl_codec codec, const void *piece, size_t size,
	       struct wl_input *spool, struct wl_error *error);
/* Drops the stream. Another may follow. */
void wl_inflater_end(struct wl_inflater *inflater);

/* Refuses a file that has grown too much. Small ones may grow at will. */
int wl_check_ratio(const char *name, uint64_t packed, uint64_t unpacked, unsigned int max_ratio,
		   const char *tool, struct wl_error *error);

#endif
