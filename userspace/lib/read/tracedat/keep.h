/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What is left of a chunk after sifting is kept in a spool, so that a later pass need not unpack
 * the chunk again unless it wants its calls. All is right without it, only slower.
 */
#ifndef WL_READ_TRACEDAT_KEEP_H
#define WL_READ_TRACEDAT_KEEP_H

#include "read/tracedat/chunks.h"

/* Zeroed memory but for the spool's name and fd, which is -1, has kept nothing. */
struct dat_keep {
	struct wl_input spool;
	bool is_filling, was_filled, is_usable; /* in this pass */
	struct wl_range call_ips;		/* those that it has */
};

struct dat_kept_chunk {
	uint64_t offset, spool_offset, sifted;
	struct wl_range stamps;
	uint32_t stored_size;
};

/* Of one run, in its order. */
struct dat_kept {
	WL_VEC(struct dat_kept_chunk) chunks;
	size_t next;
};

/* Begins a pass. The first that says that another will follow fills the spool. */
void dat_keep_start(struct dat_keep *keep, const struct dat_sieve *sieve, bool again);
/* Takes the chunks of a finished block that shrank enough. */
void dat_keep_block(struct dat_keep *keep, struct dat_kept *kept, const struct dat_block *block);
/* Points @chunk to what was kept of it, if that has all that this pass wants. */
void dat_keep_find(const struct dat_keep *keep, struct dat_kept *kept,
		   const struct dat_sieve *sieve, struct dat_chunk *chunk);

#endif
