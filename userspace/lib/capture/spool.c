// SPDX-License-Identifier: LGPL-2.1-or-later
#include "capture/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#define PIPE_BYTES (1 << 20)
/* Some kernels do not wake a reader that polls for a share of the buffer. */
#define POLL_MS 200
/* Enough to keep up on a busy machine. A real-time priority would cause delays of its own. */
#define SPOOL_NICE (-15)

int wl_spool_open(struct wl_spool *spool, const struct wl_session *session, struct wl_error *error)
{
	wl_vec_for_each(cpu, &session->cpus) {
		struct wl_lane *lane = wl_vec_add(&spool->lanes);
		int ret;

		if (!lane)
			return wl_fail_memory(error);
		*lane = (struct wl_lane){ .pipe_fds = { -1, -1 }, .file_fd = -1 };
		ret = wl_reader_open(&lane->reader, session, *cpu, error);
		if (ret)
			return ret;
	}
	return 0;
}

/* Moves a pipe's worth of full pages. Returns 1 if there may be more, 0, or -errno. */
static int drain(struct wl_lane *lane)
{
	ssize_t taken = splice(lane->reader.fd, NULL, lane->pipe_fds[1], NULL, PIPE_BYTES,
			       SPLICE_F_NONBLOCK);

	if (taken < 0)
		return errno == EAGAIN || errno == EINTR || errno == ENODEV ? 0 : -errno;
	for (lane->in_pipe = (size_t)taken; lane->in_pipe;) {
		ssize_t put = splice(lane->pipe_fds[0], NULL, lane->file_fd, NULL, lane->in_pipe,
				     SPLICE_F_MOVE);

		if (put <= 0)
			return put ? -errno : -ENOSPC;
		lane->in_pipe -= (size_t)put;
		lane->in_file += (uint64_t)put;
	}
	return taken == PIPE_BYTES;
}

static int drain_until_stopped(struct wl_spool_thread *self, struct pollfd *fds)
{
	for (size_t i = 0; i < self->lane_count; i++)
		fds[i] = (struct pollfd){ .fd = self->lanes[i].reader.fd, .events = POLLIN };
	fds[self->lane_count] = (struct pollfd){ .fd = self->spool->stop_fd, .events = POLLIN };
	for (bool more = false;;) {
		if (!more)
			poll(fds, self->lane_count + 1, POLL_MS);
		if (self->spool->stopping)
			return 0;
		more = false;
		for (size_t i = 0; i < self->lane_count; i++) {
			int ret = drain(&self->lanes[i]);

			if (ret < 0)
				return ret;
			more |= ret;
			/* A CPU without a buffer would end every poll at once. */
			if (fds[i].revents & POLLERR)
				fds[i].fd = -1;
		}
	}
}

static void *run_thread(void *context)
{
	struct wl_spool_thread *self = context;
	struct pollfd *fds = calloc(self->lane_count + 1, sizeof(*fds));
	int ret;

	self->tid = gettid();
	setpriority(PRIO_PROCESS, (id_t)self->tid, SPOOL_NICE);
	sem_post(&self->spool->started);
	ret = fds ? drain_until_stopped(self, fds) : -ENOMEM;
	if (ret)
		self->spool->failure = -ret;
	free(fds);
	return NULL;
}

static int fail_start(int code, struct wl_error *error)
{
	return wl_fail(error, code, "cannot start to read the trace buffers: %s; see `ulimit -a`",
		       strerror(code));
}

static int start_threads(struct wl_spool *spool, struct wl_session *session, struct wl_error *error)
{
	size_t lanes = spool->lanes.count, count = WL_MIN(lanes, WL_MAX_SPOOL_THREADS);

	for (size_t i = 0; i < count; i++) {
		struct wl_spool_thread *thread = &spool->threads[i];
		int *tid = wl_vec_add(&session->recorder_tids), code;

		if (!tid)
			return wl_fail_memory(error);
		thread->spool = spool;
		thread->lanes = &spool->lanes.items[lanes * i / count];
		thread->lane_count = lanes * (i + 1) / count - lanes * i / count;
		code = pthread_create(&thread->thread, NULL, run_thread, thread);
		if (code)
			return fail_start(code, error);
		spool->thread_count++;
		while (sem_wait(&spool->started))
			continue;
		*tid = thread->tid;
	}
	return 0;
}

int wl_spool_start(struct wl_spool *spool, struct wl_session *session,
		   const struct wl_output *output, struct wl_error *error)
{
	int ret;

	wl_vec_for_each(lane, &spool->lanes) {
		lane->file_fd = wl_output_scratch(output, error);
		if (lane->file_fd < 0)
			return lane->file_fd;
		if (pipe2(lane->pipe_fds, O_CLOEXEC))
			return fail_start(errno, error);
		fcntl(lane->pipe_fds[0], F_SETPIPE_SZ, PIPE_BYTES);
	}
	sem_init(&spool->started, 0, 0);
	spool->stop_fd = eventfd(0, EFD_CLOEXEC);
	if (spool->stop_fd < 0)
		return fail_start(errno, error);
	ret = start_threads(spool, session, error);
	if (!spool->thread_count)
		close(spool->stop_fd);
	return ret;
}

void wl_spool_stop(struct wl_spool *spool)
{
	if (!spool->thread_count)
		return;
	spool->stopping = true;
	eventfd_write(spool->stop_fd, 1);
	while (spool->thread_count)
		pthread_join(spool->threads[--spool->thread_count].thread, NULL);
	close(spool->stop_fd);
}

void wl_spool_close(struct wl_spool *spool)
{
	wl_spool_stop(spool);
	wl_vec_for_each(lane, &spool->lanes) {
		const int fds[] = { lane->pipe_fds[0], lane->pipe_fds[1], lane->file_fd };

		wl_reader_close(&lane->reader);
		for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
			if (fds[i] >= 0)
				close(fds[i]);
	}
	wl_vec_free(&spool->lanes);
}

/* A full disk may have left a page half in the file and half in the pipe. */
static ssize_t read_spooled(struct wl_lane *lane, char *bytes, size_t size)
{
	uint64_t left = lane->in_file - lane->read_from_file;
	off_t at = (off_t)lane->read_from_file;
	ssize_t count;

	if (!left) {
		count = read(lane->pipe_fds[0], bytes, WL_MIN(size, lane->in_pipe));
		lane->in_pipe -= (size_t)WL_MAX(count, 0);
		return count;
	}
	count = pread(lane->file_fd, bytes, WL_MIN(size, left), at);
	if (count > 0) {
		/* The compressed file grows into the space that this gives back. */
		fallocate(lane->file_fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, at, count);
		lane->read_from_file += (uint64_t)count;
	}
	return count;
}

ssize_t wl_lane_read(struct wl_lane *lane, void *pages, size_t size, struct wl_error *error)
{
	size_t done = 0;

	while (done < size && (lane->read_from_file < lane->in_file || lane->in_pipe)) {
		ssize_t count = read_spooled(lane, (char *)pages + done, size - done);
		int code = count ? errno : EIO;

		if (count <= 0)
			return wl_fail(error, code, "cannot read back the events of CPU %d: %s",
				       lane->reader.cpu, strerror(code));
		done += (size_t)count;
	}
	for (; done < size; done += lane->reader.page_size) {
		int ret = wl_reader_read(&lane->reader, (char *)pages + done, error);

		if (ret < 0)
			return ret;
		if (!ret)
			break;
	}
	return (ssize_t)done;
}
