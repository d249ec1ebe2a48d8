// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/tracedat/section.h"

#include <stdlib.h>

/* Returns whether there may be more. */
static bool inflate_some(struct dat_section_reader *section, ZSTD_outBuffer *out)
{
	z_stream *zlib = &section->zlib;
	int ret;

	if (section->zstd) {
		size_t hint = ZSTD_decompressStream(section->zstd, out, &section->in);

		return hint && !ZSTD_isError(hint);
	}
	zlib->next_in = (Bytef *)section->in.src + section->in.pos;
	zlib->avail_in = section->in.size - section->in.pos;
	zlib->next_out = out->dst;
	zlib->avail_out = out->size;
	ret = inflate(zlib, Z_NO_FLUSH);
	section->in.pos = section->in.size - zlib->avail_in;
	out->pos = out->size - zlib->avail_out;
	return ret == Z_OK || ret == Z_BUF_ERROR;
}

static ssize_t fill_inflated(struct wl_reader *reader, void *buffer, size_t size)
{
	struct dat_section_reader *section =
		container_of(reader, struct dat_section_reader, reader);
	ZSTD_outBuffer out = { buffer, WL_MIN(size, section->left), 0 };
	ZSTD_inBuffer *in = &section->in;

	while (out.size && inflate_some(section, &out) && !out.pos && in->pos == in->size) {
		const char *piece = wl_reader_piece(&section->packed, SIZE_MAX, &size);

		if (!piece)
			break;
		*in = (ZSTD_inBuffer){ piece, size, 0 };
	}
	section->left -= out.pos;
	return (ssize_t)out.pos;
}

struct dat_section_reader *dat_section_open(int fd, uint64_t start, uint64_t end, bool swap,
					    enum dat_compression compression)
{
	struct dat_section_reader *section = calloc(1, sizeof(*section));

	if (!section)
		return NULL;
	wl_reader_init(&section->reader, fd, start, end);
	section->reader.swap = swap;
	if (compression == DAT_UNCOMPRESSED)
		return section;
	section->packed = section->reader;
	section->reader.fill = fill_inflated;
	section->in.src = section->packed.buffer;
	/* The packed size, which the section's own size repeats. */
	wl_reader_number(&section->packed, 4);
	section->left = wl_reader_number(&section->packed, 4);
	if (compression == DAT_ZSTD)
		section->zstd = ZSTD_createDCtx();
	if (section->zstd || (compression == DAT_ZLIB && inflateInit(&section->zlib) == Z_OK))
		return section;
	free(section);
	return NULL;
}

void dat_section_close(struct dat_section_reader *section)
{
	ZSTD_freeDCtx(section->zstd);
	inflateEnd(&section->zlib);
	free(section);
}
