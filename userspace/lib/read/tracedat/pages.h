/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The pages of one run, read or unpacked a block at a time. */
#ifndef WL_READ_TRACEDAT_PAGES_H
#define WL_READ_TRACEDAT_PAGES_H

#include "read/tracedat/chunks.h"
#include "read/tracedat/file.h"

/* What the runs of a file share. */
struct dat_loader {
	const struct dat_file *file;
	struct dat_unpacker *unpacker; /* NULL for a file that is not compressed */
	size_t held_bytes;	       /* in the blocks of all runs */
	uint64_t bytes_done;
};

struct dat_pages {
	const struct dat_run *run;
	const struct dat_buffer *buffer;
	uint64_t offset; /* of what is not yet loaded */
	uint32_t chunks; /* how many are left */
	bool started, finished;

	uint8_t *block;
	size_t capacity, size, at;
	uint64_t block_offset;
};

enum dat_page_result {
	DAT_NO_MORE,
	DAT_PAGE,
	DAT_DAMAGED, /* some pages are unreadable; more may follow */
	DAT_CUT,
};

void dat_pages_rewind(struct dat_pages *pages);
/* Returns an enum dat_page_result, -ENOMEM, or -E2BIG when the runs together hold too much. */
int dat_pages_next(struct dat_pages *pages, struct dat_loader *loader, const uint8_t **page);
/* The page that follows, if it is at hand; else NULL. */
const uint8_t *dat_pages_peek(const struct dat_pages *pages);
bool dat_pages_at_end(const struct dat_pages *pages);
/* Where in the file the last result came from. */
uint64_t dat_pages_where(const struct dat_pages *pages);
void dat_pages_free(struct dat_pages *pages);

#endif
