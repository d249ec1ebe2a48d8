// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/perfdata/compressed.h"

#include <errno.h>

/* Dumps of user stacks are mostly unused room, and shrink far more than other records. */
#define MAX_RATIO 2000
#define FREE_BYTES (UINT64_C(64) << 20)

static int drain(struct wl_perf_unpacker *unpacker, ZSTD_inBuffer in, struct wl_input *spool,
		 struct wl_error *error)
{
	uint8_t bytes[65536];
	ZSTD_outBuffer out = { .dst = bytes, .size = sizeof(bytes) };
	int ret;

	do {
		out.pos = 0;
		if (ZSTD_isError(ZSTD_decompressStream(unpacker->stream, &out, &in)))
			return -EBADMSG;
		if (spool->size > FREE_BYTES + MAX_RATIO * (unpacker->packed_bytes + in.pos))
			return wl_fail(error, EFBIG,
				       "%s: unpacks to over %d times its size, which no recording "
				       "does; if you trust it, unpack it with `perf inject`",
				       spool->name, MAX_RATIO);
		ret = wl_spool_append(spool, bytes, out.pos, error);
	} while (!ret && (in.pos < in.size || out.pos == out.size));
	unpacker->packed_bytes += in.size;
	return ret;
}

int wl_perf_unpack(struct wl_perf_unpacker *unpacker, const struct wl_perf_record *record,
		   struct wl_input *spool, struct wl_error *error)
{
	struct wl_cursor body = record->body;
	/* Since perf 6.16 the record is padded to 8 bytes, and so it gives its length. */
	uint64_t size =
		record->type == WL_PERF_RECORD_COMPRESSED2 ? wl_cursor_u64(&body) : body.left;
	const void *packed = wl_cursor_take(&body, size);

	if (body.overrun)
		return -EBADMSG;
	if (!unpacker->stream) {
		int ret = wl_input_spool(spool, error);

		if (ret)
			return ret;
		unpacker->stream = ZSTD_createDStream();
		if (!unpacker->stream)
			return -ENOMEM;
	}
	return drain(unpacker, (ZSTD_inBuffer){ .src = packed, .size = size }, spool, error);
}

void wl_perf_unpacker_free(struct wl_perf_unpacker *unpacker)
{
	ZSTD_freeDStream(unpacker->stream);
}
