/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Carries each CPU's pages from the kernel to the file. While recording they are only spliced to
 * scratch files: compressing them then would cost events, and disturb what is being measured.
 */
#ifndef WL_CAPTURE_SPOOL_H
#define WL_CAPTURE_SPOOL_H

#include <pthread.h>
#include <semaphore.h>
#include <sys/types.h>

#include "capture/output.h"
#include "capture/reader.h"

#define WL_MAX_SPOOL_THREADS 8

/* A CPU's pages lie in the scratch file, then in the pipe, then still in the kernel. */
struct wl_lane {
	struct wl_reader reader;
	int pipe_fds[2];
	int file_fd;
	size_t in_pipe;
	uint64_t in_file, read_from_file;
};

struct wl_spool_thread {
	struct wl_spool *spool;
	pthread_t thread;
	int tid;
	struct wl_lane *lanes;
	size_t lane_count;
};

/* Zeroed memory can be closed. */
struct wl_spool {
	WL_VEC(struct wl_lane) lanes; /* as the session's CPUs */
	struct wl_spool_thread threads[WL_MAX_SPOOL_THREADS];
	size_t thread_count;
	sem_t started;
	int stop_fd;
	_Atomic bool stopping;
	_Atomic int failure; /* the errno that ended a thread, such as that of a full disk */
};

int wl_spool_open(struct wl_spool *spool, const struct wl_session *session, struct wl_error *error);
/* Starts to drain, and adds its threads to the session's. A flight recorder leaves this out. */
int wl_spool_start(struct wl_spool *spool, struct wl_session *session,
		   const struct wl_output *output, struct wl_error *error);
void wl_spool_stop(struct wl_spool *spool);
void wl_spool_close(struct wl_spool *spool);

/* After the stop: the next whole pages, once only. Returns their size, 0 at the end, or -errno. */
ssize_t wl_lane_read(struct wl_lane *lane, void *pages, size_t size, struct wl_error *error);

#endif
