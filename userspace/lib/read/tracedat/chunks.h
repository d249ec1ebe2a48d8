/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Unpacks chunks of pages. That is most of the time of a pass that skips calls, so where there is
 * a second CPU a thread shares the work.
 */
#ifndef WL_READ_TRACEDAT_CHUNKS_H
#define WL_READ_TRACEDAT_CHUNKS_H

#include "read/tracedat/section.h"

struct dat_chunk {
	uint64_t offset;
	uint32_t packed_size, size;
	int result; /* 0, -EBADMSG or -ENOMEM */
};

struct dat_unpacker;

/* NULL when out of memory. */
struct dat_unpacker *dat_unpacker_new(int fd, enum dat_compression compression);
void dat_unpacker_free(struct dat_unpacker *unpacker);

/* Puts the chunks one after the other in @out, and sets the result of each. */
void dat_unpack(struct dat_unpacker *unpacker, struct dat_chunk *chunks, size_t count, void *out);

#endif
