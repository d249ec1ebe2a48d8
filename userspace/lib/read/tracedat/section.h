/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The sections of a trace.dat of version 7, which may be compressed. */
#ifndef WL_READ_TRACEDAT_SECTION_H
#define WL_READ_TRACEDAT_SECTION_H

#include <zlib.h>
#include <zstd.h>

#include "decode/reader.h"

/* Ten times the symbols of a distribution's kernel, which are the largest section. */
#define DAT_MAX_SECTION_BYTES (UINT64_C(256) << 20)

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
	uint64_t left; /* to be unpacked */
};

/* Reads the section that lies from @start up to @end. NULL when out of memory. */
struct dat_section_reader *dat_section_open(int fd, uint64_t start, uint64_t end, bool swap,
					    enum dat_compression compression);
void dat_section_close(struct dat_section_reader *section);

#endif
