// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/tracedat/keep.h"

/* A chunk must shrink this many times to be worth the writing. */
#define MIN_SHRINKING 6
#define BATCH_BYTES ((size_t)96 << 10)

void dat_keep_start(struct dat_keep *keep, const struct dat_sieve *sieve, bool again)
{
	const struct wl_range *ips = &sieve->call_ips;

	keep->is_usable =
		keep->was_filled && sieve->is_on &&
		(!ips->to || (ips->from >= keep->call_ips.from && ips->to <= keep->call_ips.to));
	keep->is_filling = again && !keep->was_filled && sieve->is_on && !sieve->ranges.count;
	if (keep->is_filling) {
		keep->was_filled = true;
		keep->call_ips = *ips;
	}
}

static size_t bytes_in_use(const struct dat_chunk *chunk, size_t page_size)
{
	size_t size = 0;

	for (size_t at = 0; at < chunk->size; at += page_size)
		size += dat_page_bytes(chunk->pages + at, page_size);
	return size;
}

void dat_keep_block(struct dat_keep *keep, struct dat_kept *kept, const struct dat_block *block)
{
	size_t size = 0, count = kept->chunks.count;
	uint8_t batch[BATCH_BYTES];
	struct wl_error ignored;

	for (size_t i = 0; keep->is_filling && i < block->count; i++) {
		const struct dat_chunk *chunk = &block->chunks[i];
		size_t used = chunk->sifted ? bytes_in_use(chunk, block->page_size) : SIZE_MAX;
		struct dat_kept_chunk *slot;

		if (used > chunk->size / MIN_SHRINKING || size + used > sizeof(batch))
			continue;
		slot = wl_vec_add(&kept->chunks);
		if (!slot)
			break;
		*slot = (struct dat_kept_chunk){ chunk->offset, keep->spool.size + size,
						 chunk->sifted, chunk->stamps, (uint32_t)used };
		for (size_t at = 0; at < chunk->size; at += block->page_size) {
			used = dat_page_bytes(chunk->pages + at, block->page_size);
			memcpy(batch + size, chunk->pages + at, used);
			size += used;
		}
	}
	if (size && ((keep->spool.fd < 0 && wl_input_spool(&keep->spool, &ignored)) ||
		     wl_spool_append(&keep->spool, batch, size, &ignored))) {
		keep->is_filling = false;
		kept->chunks.count = count;
	}
}

void dat_keep_find(const struct dat_keep *keep, struct dat_kept *kept,
		   const struct dat_sieve *sieve, struct dat_chunk *chunk)
{
	const struct dat_kept_chunk *found;

	while (kept->next < kept->chunks.count &&
	       kept->chunks.items[kept->next].offset < chunk->offset)
		kept->next++;
	if (!keep->is_usable || kept->next == kept->chunks.count)
		return;
	found = &kept->chunks.items[kept->next];
	if (found->offset != chunk->offset || dat_sieve_spares(sieve, found->stamps))
		return;
	chunk->storage = DAT_SIFTED;
	chunk->fd = keep->spool.fd;
	chunk->offset = found->spool_offset;
	chunk->stored_size = found->stored_size;
	chunk->sifted = found->sifted;
}
