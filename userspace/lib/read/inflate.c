// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/inflate.h"

#include <errno.h>
#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#define FREE_BYTES (UINT64_C(64) << 20)

int wl_check_ratio(const char *name, uint64_t packed, uint64_t unpacked, unsigned int max_ratio,
		   const char *tool, struct wl_error *error)
{
	if (unpacked <= FREE_BYTES + max_ratio * packed)
		return 0;
	return wl_fail(error, EFBIG,
		       "%s: unpacks to over %u times its size, which no trace does; if you trust "
		       "it, unpack it with `%s`",
		       name, max_ratio, tool);
}

static int step_zlib(struct wl_inflater *inflater, ZSTD_inBuffer *in, ZSTD_outBuffer *out)
{
	z_stream *stream = inflater->zlib;
	int status;

	if (!stream) {
		stream = inflater->zlib = calloc(1, sizeof(*stream));
		if (!stream || inflateInit(stream) != Z_OK)
			return -ENOMEM;
	}
	stream->next_in = (const uint8_t *)in->src + in->pos;
	stream->avail_in = in->size - in->pos;
	stream->next_out = out->dst;
	stream->avail_out = out->size;
	status = inflate(stream, Z_NO_FLUSH);
	inflater->ended = status == Z_STREAM_END;
	/* What follows the end is not ours. */
	in->pos = inflater->ended ? in->size : in->size - stream->avail_in;
	out->pos = out->size - stream->avail_out;
	return status == Z_OK || status == Z_BUF_ERROR || inflater->ended ? 0 : -EBADMSG;
}

static int step_zstd(struct wl_inflater *inflater, ZSTD_inBuffer *in, ZSTD_outBuffer *out)
{
	size_t status;

	if (!inflater->zstd)
		inflater->zstd = ZSTD_createDStream();
	if (!inflater->zstd)
		return -ENOMEM;
	status = ZSTD_decompressStream(inflater->zstd, out, in);
	inflater->ended = !status;
	return ZSTD_isError(status) ? -EBADMSG : 0;
}

int wl_inflate(struct wl_inflater *inflater, enum wl_codec codec, const void *piece, size_t size,
	       struct wl_input *spool, struct wl_error *error)
{
	uint8_t bytes[65536];
	ZSTD_inBuffer in = { .src = piece, .size = size };
	ZSTD_outBuffer out = { .dst = bytes, .size = sizeof(bytes) };
	int ret = spool->fd < 0 ? wl_input_spool(spool, error) : 0, status = 0;

	inflater->ended = false;
	while (!ret && !status && (in.pos < in.size || (out.pos == out.size && !inflater->ended))) {
		out.pos = 0;
		status = codec == WL_ZLIB ? step_zlib(inflater, &in, &out) :
					    step_zstd(inflater, &in, &out);
		ret = wl_check_ratio(spool->name, inflater->packed_bytes + in.pos, spool->size,
				     inflater->max_ratio, inflater->tool, error);
		if (!ret)
			ret = wl_spool_append(spool, bytes, out.pos, error);
	}
	inflater->packed_bytes += size;
	return ret ? ret : status;
}

void wl_inflater_end(struct wl_inflater *inflater)
{
	if (inflater->zlib)
		inflateEnd(inflater->zlib);
	free(inflater->zlib);
	ZSTD_freeDStream(inflater->zstd);
	inflater->zlib = NULL;
	inflater->zstd = NULL;
}
