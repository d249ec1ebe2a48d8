// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/tracedat/chunks.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>

/* What each thread has to itself. */
struct tools {
	ZSTD_DCtx *zstd;
	void *packed;
	size_t capacity;
};

struct dat_unpacker {
	int fd;
	enum dat_compression compression;
	struct tools callers, helpers;
	pthread_t helper;
	bool tried_helper, has_helper;

	pthread_mutex_t lock; /* for the rest */
	pthread_cond_t changed;
	struct dat_chunk *next; /* the first of those that are @waiting */
	char *out;		/* where it goes */
	size_t waiting, unfinished;
	bool closing;
};

static int unpack_one(const struct dat_unpacker *unpacker, struct tools *tools,
		      const struct dat_chunk *chunk, void *out)
{
	size_t packed_size = chunk->packed_size;
	uLongf size = chunk->size;

	if (packed_size > tools->capacity) {
		free(tools->packed);
		tools->packed = malloc(packed_size);
		tools->capacity = tools->packed ? packed_size : 0;
	}
	if (!tools->zstd)
		tools->zstd = ZSTD_createDCtx();
	if (!tools->packed || !tools->zstd)
		return -ENOMEM;
	if (wl_read_at(unpacker->fd, tools->packed, packed_size, chunk->offset) < packed_size)
		return -EBADMSG;
	if (unpacker->compression == DAT_ZSTD)
		size = ZSTD_decompressDCtx(tools->zstd, out, chunk->size, tools->packed,
					   chunk->packed_size);
	else if (uncompress(out, &size, tools->packed, packed_size) != Z_OK)
		return -EBADMSG;
	return size == chunk->size ? 0 : -EBADMSG;
}

/* Takes chunks until none is waiting. The lock is held before and after. */
static void work(struct dat_unpacker *unpacker, struct tools *tools)
{
	while (unpacker->waiting) {
		struct dat_chunk *chunk = unpacker->next++;
		char *out = unpacker->out;

		unpacker->waiting--;
		unpacker->out += chunk->size;
		pthread_mutex_unlock(&unpacker->lock);
		chunk->result = unpack_one(unpacker, tools, chunk, out);
		pthread_mutex_lock(&unpacker->lock);
		unpacker->unfinished--;
	}
}

static void *help(void *context)
{
	struct dat_unpacker *unpacker = context;

	pthread_mutex_lock(&unpacker->lock);
	while (!unpacker->closing) {
		work(unpacker, &unpacker->helpers);
		pthread_cond_signal(&unpacker->changed);
		pthread_cond_wait(&unpacker->changed, &unpacker->lock);
	}
	pthread_mutex_unlock(&unpacker->lock);
	return NULL;
}

/* Without a helper the caller does it all. The program's signals are not for the helper. */
static void start_helper(struct dat_unpacker *unpacker)
{
	sigset_t all, before;
	cpu_set_t cpus;

	unpacker->tried_helper = true;
	if (!sched_getaffinity(0, sizeof(cpus), &cpus) && CPU_COUNT(&cpus) < 2)
		return;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	unpacker->has_helper = !pthread_create(&unpacker->helper, NULL, help, unpacker);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void dat_unpack(struct dat_unpacker *unpacker, struct dat_chunk *chunks, size_t count, void *out)
{
	if (count > 1 && !unpacker->tried_helper)
		start_helper(unpacker);
	pthread_mutex_lock(&unpacker->lock);
	unpacker->next = chunks;
	unpacker->out = out;
	unpacker->waiting = unpacker->unfinished = count;
	if (count > 1)
		pthread_cond_signal(&unpacker->changed);
	work(unpacker, &unpacker->callers);
	while (unpacker->unfinished)
		pthread_cond_wait(&unpacker->changed, &unpacker->lock);
	pthread_mutex_unlock(&unpacker->lock);
}

struct dat_unpacker *dat_unpacker_new(int fd, enum dat_compression compression)
{
	struct dat_unpacker *unpacker = calloc(1, sizeof(*unpacker));

	if (!unpacker)
		return NULL;
	unpacker->fd = fd;
	unpacker->compression = compression;
	pthread_mutex_init(&unpacker->lock, NULL);
	pthread_cond_init(&unpacker->changed, NULL);
	return unpacker;
}

static void free_tools(struct tools *tools)
{
	ZSTD_freeDCtx(tools->zstd);
	free(tools->packed);
}

void dat_unpacker_free(struct dat_unpacker *unpacker)
{
	if (!unpacker)
		return;
	if (unpacker->has_helper) {
		pthread_mutex_lock(&unpacker->lock);
		unpacker->closing = true;
		pthread_cond_signal(&unpacker->changed);
		pthread_mutex_unlock(&unpacker->lock);
		pthread_join(unpacker->helper, NULL);
	}
	pthread_cond_destroy(&unpacker->changed);
	pthread_mutex_destroy(&unpacker->lock);
	free_tools(&unpacker->callers);
	free_tools(&unpacker->helpers);
	free(unpacker);
}
