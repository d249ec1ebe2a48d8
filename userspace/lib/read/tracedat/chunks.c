// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/tracedat/chunks.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>

#define MAX_HELPERS 3

/* What each thread has to itself. */
struct worker {
	struct dat_unpacker *unpacker;
	pthread_t thread;
	ZSTD_DCtx *zstd;
	uint8_t *stored;
	size_t capacity;
};

struct dat_unpacker {
	enum dat_compression compression;
	const struct dat_sieve *sieve;
	struct worker caller, helpers[MAX_HELPERS];
	int helper_count;
	bool tried_helpers;

	pthread_mutex_t lock; /* for the rest, and the counts of the blocks */
	pthread_cond_t queued, finished;
	struct dat_block *first, *last; /* those with chunks that nobody has started */
	bool closing;
};

static bool read_chunk(const struct dat_chunk *chunk, void *out)
{
	return wl_read_at(chunk->fd, out, chunk->stored_size, chunk->offset) == chunk->stored_size;
}

static int decompress(struct worker *worker, const struct dat_chunk *chunk)
{
	uLongf size = chunk->size;

	if (worker->unpacker->compression == DAT_ZSTD) {
		if (!worker->zstd)
			worker->zstd = ZSTD_createDCtx();
		if (!worker->zstd)
			return -ENOMEM;
		size = ZSTD_decompressDCtx(worker->zstd, chunk->pages, chunk->size, worker->stored,
					   chunk->stored_size);
	} else if (uncompress(chunk->pages, &size, worker->stored, chunk->stored_size) != Z_OK) {
		return DAT_DAMAGED;
	}
	return size == chunk->size ? DAT_PAGE : DAT_DAMAGED;
}

static int spread(const uint8_t *stored, const struct dat_chunk *chunk, size_t page_size)
{
	for (uint8_t *page = chunk->pages; page < chunk->pages + chunk->size; page += page_size) {
		size_t size = dat_page_bytes(stored, page_size);

		memcpy(page, stored, size);
		stored += size;
	}
	return DAT_PAGE;
}

static int load(struct worker *worker, const struct dat_chunk *chunk, size_t page_size)
{
	if (chunk->storage == DAT_PLAIN)
		return read_chunk(chunk, chunk->pages) ? DAT_PAGE : DAT_DAMAGED;
	if (chunk->stored_size > worker->capacity) {
		free(worker->stored);
		worker->stored = malloc(chunk->stored_size);
		worker->capacity = worker->stored ? chunk->stored_size : 0;
	}
	if (!worker->stored)
		return -ENOMEM;
	if (!read_chunk(chunk, worker->stored))
		return DAT_DAMAGED;
	return chunk->storage == DAT_PACKED ? decompress(worker, chunk) :
					      spread(worker->stored, chunk, page_size);
}

static void work_on(struct worker *worker, struct dat_chunk *chunk, size_t page_size)
{
	const struct dat_sieve *sieve = worker->unpacker->sieve;

	if (chunk->result == DAT_PAGE)
		chunk->result = load(worker, chunk, page_size);
	if (chunk->result != DAT_PAGE || !sieve->is_on || chunk->is_edge ||
	    chunk->storage == DAT_SIFTED)
		return;
	chunk->stamps = (struct wl_range){ UINT64_MAX, 0 };
	for (size_t at = 0; at < chunk->size; at += page_size)
		chunk->sifted += dat_sift(sieve, chunk->pages + at, page_size, &chunk->stamps);
}

static void dequeue(struct dat_unpacker *unpacker, const struct dat_block *block)
{
	struct dat_block **link = &unpacker->first, *before = NULL;

	for (; *link != block; link = &before->next)
		before = *link;
	*link = block->next;
	if (unpacker->last == block)
		unpacker->last = before;
}

/* Does the next chunk of @block. The lock is held before and after. */
static void work(struct worker *worker, struct dat_block *block)
{
	struct dat_unpacker *unpacker = worker->unpacker;
	struct dat_chunk *chunk = &block->chunks[block->started++];

	if (block->started == block->count)
		dequeue(unpacker, block);
	pthread_mutex_unlock(&unpacker->lock);
	work_on(worker, chunk, block->page_size);
	pthread_mutex_lock(&unpacker->lock);
	if (!--block->unfinished)
		pthread_cond_signal(&unpacker->finished);
}

static void *help(void *context)
{
	struct worker *worker = context;
	struct dat_unpacker *unpacker = worker->unpacker;

	pthread_mutex_lock(&unpacker->lock);
	while (!unpacker->closing) {
		if (unpacker->first)
			work(worker, unpacker->first);
		else
			pthread_cond_wait(&unpacker->queued, &unpacker->lock);
	}
	pthread_mutex_unlock(&unpacker->lock);
	return NULL;
}

/* Without helpers the caller does it all. The program's signals are not for them. */
static void start_helpers(struct dat_unpacker *unpacker)
{
	int wanted = 1;
	sigset_t all, before;
	cpu_set_t cpus;

	unpacker->tried_helpers = true;
	if (!sched_getaffinity(0, sizeof(cpus), &cpus))
		wanted = WL_MIN(CPU_COUNT(&cpus) - 1, MAX_HELPERS);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	for (; unpacker->helper_count < wanted; unpacker->helper_count++) {
		struct worker *worker = &unpacker->helpers[unpacker->helper_count];

		worker->unpacker = unpacker;
		if (pthread_create(&worker->thread, NULL, help, worker))
			break;
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void dat_queue_block(struct dat_unpacker *unpacker, struct dat_block *block)
{
	block->next = NULL;
	block->started = 0;
	block->unfinished = block->count;
	if (!block->count)
		return;
	if (block->count > 1 && !unpacker->tried_helpers)
		start_helpers(unpacker);
	pthread_mutex_lock(&unpacker->lock);
	*(unpacker->last ? &unpacker->last->next : &unpacker->first) = block;
	unpacker->last = block;
	pthread_mutex_unlock(&unpacker->lock);
	if (block->count > 1)
		pthread_cond_broadcast(&unpacker->queued);
}

void dat_finish_block(struct dat_unpacker *unpacker, struct dat_block *block)
{
	pthread_mutex_lock(&unpacker->lock);
	while (block->unfinished) {
		if (block->started < block->count)
			work(&unpacker->caller, block);
		else if (unpacker->first)
			work(&unpacker->caller, unpacker->first);
		else
			pthread_cond_wait(&unpacker->finished, &unpacker->lock);
	}
	pthread_mutex_unlock(&unpacker->lock);
}

void dat_cancel_block(struct dat_unpacker *unpacker, struct dat_block *block)
{
	pthread_mutex_lock(&unpacker->lock);
	if (block->started < block->count)
		dequeue(unpacker, block);
	block->unfinished -= block->count - block->started;
	block->started = block->count;
	while (block->unfinished)
		pthread_cond_wait(&unpacker->finished, &unpacker->lock);
	pthread_mutex_unlock(&unpacker->lock);
}

struct dat_unpacker *dat_unpacker_new(enum dat_compression compression,
				      const struct dat_sieve *sieve)
{
	struct dat_unpacker *unpacker = calloc(1, sizeof(*unpacker));

	if (!unpacker)
		return NULL;
	unpacker->compression = compression;
	unpacker->sieve = sieve;
	unpacker->caller.unpacker = unpacker;
	pthread_mutex_init(&unpacker->lock, NULL);
	pthread_cond_init(&unpacker->queued, NULL);
	pthread_cond_init(&unpacker->finished, NULL);
	return unpacker;
}

static void free_worker(struct worker *worker)
{
	ZSTD_freeDCtx(worker->zstd);
	free(worker->stored);
}

void dat_unpacker_free(struct dat_unpacker *unpacker)
{
	if (!unpacker)
		return;
	pthread_mutex_lock(&unpacker->lock);
	unpacker->closing = true;
	pthread_cond_broadcast(&unpacker->queued);
	pthread_mutex_unlock(&unpacker->lock);
	for (int i = 0; i < unpacker->helper_count; i++) {
		pthread_join(unpacker->helpers[i].thread, NULL);
		free_worker(&unpacker->helpers[i]);
	}
	pthread_cond_destroy(&unpacker->queued);
	pthread_cond_destroy(&unpacker->finished);
	pthread_mutex_destroy(&unpacker->lock);
	free_worker(&unpacker->caller);
	free(unpacker);
}
