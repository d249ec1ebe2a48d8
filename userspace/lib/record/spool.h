/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Carries each CPU's pages from the kernel to the file. While recording they are only spliced to
 * scratch files: compressing them then would cost events, and disturb what is being measured.
 */
#ifndef WL_RECORD_SPOOL_H
#define WL_RECORD_SPOOL_H

#include <pthread.h>
#include <semaphore.h>

#include "record/feed.h"
#include "record/output.h"
#include "write/tracedat.h"

#define WL_MAX_SPOOL_THREADS 8

/* A CPU's pages lie in the scratch file, then in the pipe, then still in the kernel. */
struct wl_spool_cpu {
	struct wl_spool *spool;
	struct wl_cpu_reader *reader;
	int pipe_fds[2];
	int file_fd;
	size_t in_pipe;
	uint64_t in_file, read_from_file;
	char *stats;
};

struct wl_spool_thread {
	struct wl_spool *spool;
	pthread_t thread;
	int tid;
	struct wl_spool_cpu *cpus;
	size_t cpu_count;
};

/* Which of the limits on a spool's size is the least. */
enum wl_spool_limit {
	WL_LIMIT_ASKED,
	WL_LIMIT_DISK,	 /* three quarters of the free space */
	WL_LIMIT_MEMORY, /* half of the available memory, where files are kept there */
};

/* Zeroed memory can be closed. */
struct wl_spool {
	struct wl_feed *feed;
	WL_VEC(struct wl_spool_cpu) cpus; /* as the session's */
	struct wl_spool_thread threads[WL_MAX_SPOOL_THREADS];
	size_t thread_count;
	sem_t started;
	int stop_fd;
	enum wl_spool_limit limit;
	uint64_t limit_bytes;
	_Atomic uint64_t bytes;
	_Atomic bool stopping;
	_Atomic int failure; /* the errno that ended a thread, such as that of a full disk */

	/* From wl_spool_finish(). */
	WL_VEC(struct wl_tracedat_cpu) sources;
	struct wl_tracedat_buffer buffer; /* it can be read once */
	uint64_t events, lost;
};

/* Starts threads that drain @feed, until they have @most_bytes or less. Returns 0 or -errno. */
int wl_spool_start(struct wl_spool *spool, struct wl_feed *feed, const struct wl_output *output,
		   uint64_t most_bytes, struct wl_error *error);

static inline bool wl_spool_is_full(const struct wl_spool *spool)
{
	return spool->bytes >= spool->limit_bytes;
}

/* After the feed has stopped. Returns 0 or -ENOMEM. */
int wl_spool_finish(struct wl_spool *spool);
void wl_spool_close(struct wl_spool *spool);

#endif
