// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/tracedat/pages.h"

#include <errno.h>

/* A chunk fits a CPU's cache, and a block is worth waking a thread for. Many runs get less. */
#define PLAIN_CHUNK_BYTES ((size_t)64 << 10)
#define BLOCK_BYTES ((size_t)256 << 10)
#define ALL_BLOCKS_BYTES ((size_t)8 << 20)

#define MAX_BLOCK_CHUNKS 32
#define MAX_CHUNK_BYTES (UINT32_C(64) << 20)
#define MAX_HELD_BYTES ((size_t)1 << 30)

void dat_pages_rewind(struct dat_pages *pages, struct dat_loader *loader)
{
	if (pages->ahead_is_queued)
		dat_cancel_block(loader->unpacker, pages->ahead);
	pages->ahead_is_queued = false;
	pages->kept.next = pages->next_chunk = 0;
	pages->chunk = NULL;
	if (pages->block_is_first) {
		loader->bytes_done += pages->place.offset - pages->run->offset;
		return;
	}
	pages->place = (struct dat_place){ .offset = pages->run->offset };
	if (pages->block)
		pages->block->count = 0;
}

static size_t block_room(const struct dat_file *file)
{
	return WL_MIN(BLOCK_BYTES, ALL_BLOCKS_BYTES / 2 / file->runs.count);
}

static uint64_t run_end(const struct dat_pages *pages)
{
	return pages->run->offset + pages->run->size;
}

static int give_up(struct dat_place *place, int result)
{
	place->finished = true;
	return result;
}

static int find_plain(const struct dat_pages *pages, const struct dat_file *file,
		      struct dat_place *place, struct dat_chunk *chunk)
{
	uint64_t left = run_end(pages) - place->offset;
	size_t page_size = pages->buffer->page_size;
	size_t size = WL_MAX(WL_MIN(PLAIN_CHUNK_BYTES, block_room(file)), page_size);

	if (!left)
		return give_up(place, DAT_NO_MORE);
	if (place->offset + page_size > file->input.size)
		return give_up(place, DAT_CUT);
	size = WL_MIN(size, WL_MIN(left, file->input.size - place->offset)) / page_size * page_size;
	chunk->offset = place->offset;
	chunk->size = chunk->stored_size = (uint32_t)size;
	place->offset += size;
	return size ? DAT_PAGE : give_up(place, DAT_DAMAGED);
}

static bool read_words(const struct dat_file *file, struct dat_place *place, uint32_t *words,
		       size_t count)
{
	if (wl_read_at(file->input.fd, words, 4 * count, place->offset) < 4 * count)
		return false;
	for (size_t i = 0; i < count; i++)
		words[i] = wl_load(&words[i], 4, file->swap);
	place->offset += 4 * count;
	return true;
}

static int find_packed(const struct dat_pages *pages, const struct dat_file *file,
		       struct dat_place *place, struct dat_chunk *chunk)
{
	/* Some versions of trace-cmd leave the count of chunks out of a run's size. */
	uint64_t end = run_end(pages), latest_end = end + 4;
	uint32_t sizes[2];

	if (!place->started && !read_words(file, place, &place->chunks, 1))
		return give_up(place, DAT_CUT);
	if (!place->chunks)
		return give_up(place, place->offset < end ? DAT_DAMAGED : DAT_NO_MORE);
	place->chunks--;
	if (!read_words(file, place, sizes, 2))
		return give_up(place, DAT_CUT);
	chunk->storage = DAT_PACKED;
	chunk->offset = place->offset;
	chunk->stored_size = sizes[0];
	chunk->size = sizes[1];
	place->offset += chunk->stored_size;
	if (place->offset > file->input.size && latest_end > file->input.size)
		return give_up(place, DAT_CUT);
	if (!chunk->stored_size || place->offset > latest_end ||
	    chunk->stored_size > MAX_CHUNK_BYTES)
		return give_up(place, DAT_DAMAGED);
	if (!chunk->size || chunk->size > MAX_CHUNK_BYTES || chunk->size % pages->buffer->page_size)
		return DAT_DAMAGED;
	return DAT_PAGE;
}

/* Steps @place over the next chunk, or over what stands there instead. */
static struct dat_chunk find_chunk(const struct dat_pages *pages, const struct dat_file *file,
				   struct dat_place *place)
{
	struct dat_chunk chunk = { .where = place->offset, .fd = file->input.fd };

	chunk.result = pages->buffer->compressed ? find_packed(pages, file, place, &chunk) :
						   find_plain(pages, file, place, &chunk);
	if (chunk.result != DAT_PAGE)
		chunk.size = 0;
	chunk.end = place->offset;
	chunk.is_edge = !place->started || chunk.end >= run_end(pages);
	place->started = true;
	return chunk;
}

static int reserve(struct dat_block **block, struct dat_loader *loader, size_t size)
{
	size_t capacity = *block ? (*block)->capacity : 0;

	if (*block && size <= capacity)
		return 0;
	if (loader->held_bytes - capacity + size > MAX_HELD_BYTES)
		return -E2BIG;
	loader->held_bytes -= capacity;
	free(*block);
	*block = malloc(size);
	if (!*block)
		return -ENOMEM;
	(*block)->capacity = size;
	loader->held_bytes += size;
	return 0;
}

/* Queues the next chunks, as many as fit. Opening a file looks only at the first of each run. */
static int queue_block(struct dat_pages *pages, struct dat_loader *loader, struct dat_block **block)
{
	size_t most = pages->place.started ? MAX_BLOCK_CHUNKS : 1, count = 0, size = 0;
	size_t room = block_room(loader->file);
	struct dat_chunk chunks[MAX_BLOCK_CHUNKS];
	uint8_t *out;
	int ret;

	while (count < most && !pages->place.finished &&
	       (!count || size + chunks[0].size <= room)) {
		struct dat_place place = pages->place;

		chunks[count] = find_chunk(pages, loader->file, &place);
		if (count && size + chunks[count].size > room)
			break;
		size += chunks[count++].size;
		loader->bytes_done += place.offset - pages->place.offset;
		pages->place = place;
	}
	ret = reserve(block, loader, sizeof(**block) + count * sizeof(*chunks) + size);
	if (ret)
		return ret;
	(*block)->count = count;
	(*block)->page_size = pages->buffer->page_size;
	out = (uint8_t *)&(*block)->chunks[count];
	for (size_t i = 0; i < count; out += chunks[i++].size) {
		chunks[i].pages = out;
		if (chunks[i].result == DAT_PAGE)
			dat_keep_find(&loader->keep, &pages->kept, &loader->sieve, &chunks[i]);
		(*block)->chunks[i] = chunks[i];
	}
	dat_queue_block(loader->unpacker, *block);
	return 0;
}

static int next_block(struct dat_pages *pages, struct dat_loader *loader)
{
	struct dat_block *used = pages->block;
	bool is_first = !pages->place.started;
	int ret = 0;

	pages->block_is_first = false;
	pages->chunk = NULL;
	pages->next_chunk = 0;
	if (pages->ahead_is_queued) {
		pages->block = pages->ahead;
		pages->ahead = used;
		pages->ahead_is_queued = false;
	} else {
		ret = queue_block(pages, loader, &pages->block);
		if (ret)
			return ret;
	}
	/* Where even one chunk fills a block, there is no room for a second. */
	if (pages->block->count > 1 && !pages->place.finished) {
		ret = queue_block(pages, loader, &pages->ahead);
		pages->ahead_is_queued = !ret;
	}
	dat_finish_block(loader->unpacker, pages->block);
	dat_keep_block(&loader->keep, &pages->kept, pages->block);
	pages->block_is_first = is_first && pages->block->chunks[0].result == DAT_PAGE;
	return ret;
}

static bool has_chunk(const struct dat_pages *pages)
{
	return pages->block && pages->next_chunk < pages->block->count;
}

int dat_pages_next(struct dat_pages *pages, struct dat_loader *loader, const uint8_t **page)
{
	if (!pages->chunk || pages->at == pages->chunk->size) {
		int ret;

		if (!has_chunk(pages) && !pages->ahead_is_queued && pages->place.finished)
			return DAT_NO_MORE;
		ret = has_chunk(pages) ? 0 : next_block(pages, loader);
		if (ret)
			return ret;
		pages->chunk = &pages->block->chunks[pages->next_chunk++];
		pages->at = pages->chunk->result == DAT_PAGE ? 0 : pages->chunk->size;
		if (pages->chunk->result != DAT_PAGE)
			return pages->chunk->result;
		loader->sifted += pages->chunk->sifted;
	}
	*page = pages->chunk->pages + pages->at;
	pages->at += pages->buffer->page_size;
	return DAT_PAGE;
}

const uint8_t *dat_pages_peek(const struct dat_pages *pages)
{
	const struct dat_chunk *next = has_chunk(pages) ? pages->chunk + 1 : NULL;

	if (pages->at < pages->chunk->size)
		return pages->chunk->pages + pages->at;
	return next && next->result == DAT_PAGE ? next->pages : NULL;
}

bool dat_pages_at_end(const struct dat_pages *pages)
{
	return pages->at == pages->chunk->size && pages->chunk->end >= run_end(pages);
}

uint64_t dat_pages_where(const struct dat_pages *pages)
{
	const struct dat_chunk *chunk = pages->chunk;

	if (!chunk)
		return pages->place.offset;
	if (pages->buffer->compressed || chunk->result != DAT_PAGE)
		return chunk->where;
	return chunk->where + pages->at - pages->buffer->page_size;
}

void dat_pages_free(struct dat_pages *pages, struct dat_loader *loader)
{
	dat_pages_rewind(pages, loader);
	wl_vec_free(&pages->kept.chunks);
	free(pages->block);
	free(pages->ahead);
}
