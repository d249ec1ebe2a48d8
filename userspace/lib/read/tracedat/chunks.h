/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Reads, unpacks and sifts chunks of pages. That is most of the time of a pass, so where there are
 * more CPUs, threads do it ahead of the reader.
 */
#ifndef WL_READ_TRACEDAT_CHUNKS_H
#define WL_READ_TRACEDAT_CHUNKS_H

#include "read/tracedat/sieve.h"

enum dat_page_result {
	DAT_NO_MORE,
	DAT_PAGE,
	DAT_DAMAGED, /* some pages are unreadable; more may follow */
	DAT_CUT,
};

enum dat_storage {
	DAT_PLAIN,
	DAT_PACKED,
	DAT_SIFTED, /* by an earlier pass, which left in a spool what each page has in use */
};

struct dat_chunk {
	uint64_t where, end; /* in the file, with its header */
	enum dat_storage storage;
	int fd;
	uint64_t offset;
	uint32_t stored_size, size;
	uint8_t *pages;
	bool is_edge; /* of its run: it stays whole, so that every pass meets the same kinds */
	int result;   /* an enum dat_page_result, or -ENOMEM; only a DAT_PAGE is worked on */

	/* What a sieve took out, and the times of the pages that it did so from. */
	uint64_t sifted;
	struct wl_range stamps;
};

/* Chunks that follow each other in one run. Their pages come after them. */
struct dat_block {
	struct dat_block *next; /* in the queue */
	size_t capacity;	/* of all this */
	size_t count, started, unfinished;
	uint32_t page_size;
	struct dat_chunk chunks[];
};

struct dat_unpacker;

/* @sieve may change only while no block is queued. NULL when out of memory. */
struct dat_unpacker *dat_unpacker_new(enum dat_compression compression,
				      const struct dat_sieve *sieve);
void dat_unpacker_free(struct dat_unpacker *unpacker);

/* A queued block is not the caller's until it has been finished or cancelled. */
void dat_queue_block(struct dat_unpacker *unpacker, struct dat_block *block);
void dat_finish_block(struct dat_unpacker *unpacker, struct dat_block *block);
void dat_cancel_block(struct dat_unpacker *unpacker, struct dat_block *block);

#endif
