// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/tracedat/pages.h"

#include <errno.h>

/* A block fits the CPU's cache, or is worth waking a thread for. Many runs get smaller ones. */
#define PLAIN_BLOCK_BYTES ((size_t)128 << 10)
#define UNPACKED_BLOCK_BYTES ((size_t)1 << 20)
#define ALL_BLOCKS_BYTES ((size_t)8 << 20)

#define MAX_BLOCK_CHUNKS 32
#define MAX_CHUNK_BYTES (UINT32_C(64) << 20)
#define MAX_HELD_BYTES ((size_t)1 << 30)

void dat_pages_rewind(struct dat_pages *pages)
{
	pages->offset = pages->block_offset = pages->run->offset;
	pages->started = pages->finished = false;
	pages->size = pages->at = 0;
}

static int reserve(struct dat_pages *pages, struct dat_loader *loader, size_t size)
{
	if (size <= pages->capacity)
		return 0;
	if (loader->held_bytes - pages->capacity + size > MAX_HELD_BYTES)
		return -E2BIG;
	loader->held_bytes -= pages->capacity;
	free(pages->block);
	pages->block = malloc(size);
	pages->capacity = pages->block ? size : 0;
	loader->held_bytes += pages->capacity;
	return pages->block ? 0 : -ENOMEM;
}

static int give_up(struct dat_pages *pages, int result)
{
	pages->finished = true;
	return result;
}

static int load_plain(struct dat_pages *pages, struct dat_loader *loader)
{
	const struct dat_file *file = loader->file;
	uint64_t left = pages->run->offset + pages->run->size - pages->offset;
	size_t page_size = pages->buffer->page_size;
	size_t size = WL_MIN(PLAIN_BLOCK_BYTES, ALL_BLOCKS_BYTES / file->runs.count);
	int ret;

	if (!left)
		return give_up(pages, DAT_NO_MORE);
	if (pages->offset + page_size > file->input.size)
		return give_up(pages, DAT_CUT);
	size = WL_MIN(WL_MAX(size, page_size), left) / page_size * page_size;
	ret = reserve(pages, loader, size);
	if (ret)
		return ret;
	size = wl_read_at(file->input.fd, pages->block, size, pages->offset);
	pages->size = size - size % page_size;
	pages->offset += pages->size;
	return pages->size ? DAT_PAGE : give_up(pages, DAT_DAMAGED);
}

static bool read_words(struct dat_pages *pages, const struct dat_file *file, uint32_t *words,
		       size_t count)
{
	if (wl_read_at(file->input.fd, words, 4 * count, pages->offset) < 4 * count)
		return false;
	for (size_t i = 0; i < count; i++)
		words[i] = wl_load(&words[i], 4, file->swap);
	pages->offset += 4 * count;
	return true;
}

/* Steps over the next chunk. Returns DAT_PAGE if it is worth unpacking. */
static int find_chunk(struct dat_pages *pages, const struct dat_file *file, struct dat_chunk *chunk)
{
	/* Some versions of trace-cmd leave the count of chunks out of a run's size. */
	uint64_t end = pages->run->offset + pages->run->size, latest_end = end + 4;
	uint32_t sizes[2];

	if (!pages->started && !read_words(pages, file, &pages->chunks, 1))
		return give_up(pages, DAT_CUT);
	pages->started = true;
	if (!pages->chunks)
		return give_up(pages, pages->offset < end ? DAT_DAMAGED : DAT_NO_MORE);
	pages->chunks--;
	if (!read_words(pages, file, sizes, 2))
		return give_up(pages, DAT_CUT);
	*chunk = (struct dat_chunk){ .offset = pages->offset,
				     .packed_size = sizes[0],
				     .size = sizes[1] };
	pages->offset += chunk->packed_size;
	if (pages->offset > file->input.size && latest_end > file->input.size)
		return give_up(pages, DAT_CUT);
	if (!chunk->packed_size || pages->offset > latest_end ||
	    chunk->packed_size > MAX_CHUNK_BYTES)
		return give_up(pages, DAT_DAMAGED);
	if (!chunk->size || chunk->size > MAX_CHUNK_BYTES || chunk->size % pages->buffer->page_size)
		return DAT_DAMAGED;
	return DAT_PAGE;
}

/* Adds the sound chunks that follow the first, as many as fit. Returns how many there are. */
static size_t gather_chunks(struct dat_pages *pages, const struct dat_file *file,
			    struct dat_chunk *chunks, size_t *size)
{
	size_t room = WL_MIN(UNPACKED_BLOCK_BYTES, ALL_BLOCKS_BYTES / file->runs.count), count = 1;

	for (; count < MAX_BLOCK_CHUNKS && *size + chunks[0].size <= room; count++) {
		struct dat_pages ahead = *pages;

		if (find_chunk(&ahead, file, &chunks[count]) != DAT_PAGE ||
		    *size + chunks[count].size > room)
			break;
		*size += chunks[count].size;
		*pages = ahead;
	}
	return count;
}

static int load_chunks(struct dat_pages *pages, struct dat_loader *loader)
{
	struct dat_chunk chunks[MAX_BLOCK_CHUNKS];
	/* Opening a file looks only at the start of each run. */
	bool is_first = !pages->started;
	int ret = find_chunk(pages, loader->file, chunks);
	size_t count, size, good, used;

	if (ret != DAT_PAGE)
		return ret;
	size = chunks[0].size;
	count = is_first ? 1 : gather_chunks(pages, loader->file, chunks, &size);
	ret = reserve(pages, loader, size);
	if (ret)
		return ret;
	dat_unpack(loader->unpacker, chunks, count, pages->block);
	for (good = 0; good < count && !chunks[good].result; good++)
		pages->size += chunks[good].size;
	/* A chunk that failed after others is met again, as the first of the next block. */
	used = WL_MAX(good, 1);
	pages->offset = chunks[used - 1].offset + chunks[used - 1].packed_size;
	pages->chunks += count - used;
	if (good)
		return DAT_PAGE;
	return chunks[0].result == -EBADMSG ? DAT_DAMAGED : chunks[0].result;
}

int dat_pages_next(struct dat_pages *pages, struct dat_loader *loader, const uint8_t **page)
{
	if (pages->at == pages->size) {
		int ret;

		if (pages->finished)
			return DAT_NO_MORE;
		pages->block_offset = pages->offset;
		pages->at = pages->size = 0;
		ret = pages->buffer->compressed ? load_chunks(pages, loader) :
						  load_plain(pages, loader);
		loader->bytes_done += pages->offset - pages->block_offset;
		if (ret != DAT_PAGE)
			return ret;
	}
	*page = pages->block + pages->at;
	pages->at += pages->buffer->page_size;
	return DAT_PAGE;
}

const uint8_t *dat_pages_peek(const struct dat_pages *pages)
{
	return pages->at < pages->size ? pages->block + pages->at : NULL;
}

bool dat_pages_at_end(const struct dat_pages *pages)
{
	return pages->at == pages->size && pages->offset >= pages->run->offset + pages->run->size;
}

uint64_t dat_pages_where(const struct dat_pages *pages)
{
	if (pages->buffer->compressed || !pages->at)
		return pages->block_offset;
	return pages->block_offset + pages->at - pages->buffer->page_size;
}

void dat_pages_free(struct dat_pages *pages)
{
	free(pages->block);
}
