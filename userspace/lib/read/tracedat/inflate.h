/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The compression inside a trace.dat of version 7. */
#ifndef WL_READ_TRACEDAT_INFLATE_H
#define WL_READ_TRACEDAT_INFLATE_H

#include <zlib.h>
#include <zstd.h>

#include "decode/reader.h"

enum dat_compression {
	DAT_UNCOMPRESSED,
	DAT_ZSTD,
	DAT_ZLIB,
};

/* The content of a section, compressed or not. */
struct dat_section_reader {
	struct wl_reader reader;
	struct wl_reader packed;
	ZSTD_DCtx *zstd;
	z_stream zlib;
	ZSTD_inBuffer in;
	uint64_t left;
};

/* Reads the section that lies from @start up to @end. NULL when out of memory. */
struct dat_section_reader *dat_section_open(int fd, uint64_t start, uint64_t end, bool swap,
					    enum dat_compression compression);
void dat_section_close(struct dat_section_reader *section);

/* Unpacks chunks of pages, one at a time. Zeroed memory is a fresh one. */
struct dat_inflater {
	ZSTD_DCtx *zstd;
	void *packed;
	size_t capacity;
};

struct dat_chunk {
	int fd;
	enum dat_compression compression;
	uint64_t offset;
	uint32_t packed_size, size;
};

/* Fills @out with exactly @chunk's size. Returns 0, -EBADMSG or -ENOMEM. */
int dat_inflate(struct dat_inflater *inflater, const struct dat_chunk *chunk, void *out);
void dat_inflater_free(struct dat_inflater *inflater);

#endif
