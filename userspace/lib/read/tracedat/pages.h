/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The pages of one run, loaded a block at a time and a block ahead. */
#ifndef WL_READ_TRACEDAT_PAGES_H
#define WL_READ_TRACEDAT_PAGES_H

#include "read/tracedat/keep.h"

/* What the runs of a file share. */
struct dat_loader {
	const struct dat_file *file;
	struct dat_unpacker *unpacker;
	struct dat_sieve sieve;
	struct dat_keep keep;
	size_t held_bytes; /* in the blocks of all runs */
	uint64_t bytes_done;
	uint64_t sifted; /* records that the pages so far no longer have */
};

/* How far a run has been cut into chunks. */
struct dat_place {
	uint64_t offset;
	uint32_t chunks; /* how many packed ones are left */
	bool started, finished;
};

struct dat_pages {
	const struct dat_run *run;
	const struct dat_buffer *buffer;
	struct dat_place place;
	struct dat_kept kept;

	struct dat_block *block, *ahead;
	bool block_is_first; /* no sieve touches that one, so it serves the next pass too */
	bool ahead_is_queued;
	size_t next_chunk; /* in @block */
	const struct dat_chunk *chunk;
	size_t at; /* in @chunk */
};

/* Every run is rewound before the loader's sieve changes. */
void dat_pages_rewind(struct dat_pages *pages, struct dat_loader *loader);
/* Returns an enum dat_page_result, -ENOMEM, or -E2BIG when the runs together hold too much. */
int dat_pages_next(struct dat_pages *pages, struct dat_loader *loader, const uint8_t **page);
/* The page that follows, if it is at hand; else NULL. */
const uint8_t *dat_pages_peek(const struct dat_pages *pages);
bool dat_pages_at_end(const struct dat_pages *pages);
/* Where in the file the last result came from. */
uint64_t dat_pages_where(const struct dat_pages *pages);
void dat_pages_free(struct dat_pages *pages, struct dat_loader *loader);

#endif
