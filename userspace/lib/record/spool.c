// SPDX-License-Identifier: LGPL-2.1-or-later
#include "record/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "proc/resources.h"

#define PIPE_BYTES (1 << 20)

/* Moves a pipe's worth of full pages. Returns 1 if there may be more, 0, or -errno. */
static int drain(struct wl_spool_cpu *cpu)
{
	ssize_t taken = splice(cpu->reader->fd, NULL, cpu->pipe_fds[1], NULL, PIPE_BYTES,
			       SPLICE_F_NONBLOCK);

	if (taken < 0)
		return errno == EAGAIN || errno == EINTR || errno == ENODEV ? 0 : -errno;
	for (cpu->in_pipe = (size_t)taken; cpu->in_pipe;) {
		ssize_t put = splice(cpu->pipe_fds[0], NULL, cpu->file_fd, NULL, cpu->in_pipe,
				     SPLICE_F_MOVE);

		if (put <= 0)
			return put ? -errno : -ENOSPC;
		cpu->in_pipe -= (size_t)put;
		cpu->in_file += (uint64_t)put;
		cpu->spool->bytes += (uint64_t)put;
	}
	return taken == PIPE_BYTES;
}

static int drain_until_stopped(struct wl_spool_thread *self)
{
	struct wl_spool *spool = self->spool;
	struct pollfd stop = { .fd = spool->stop_fd, .events = POLLIN };
	int period_ms = (int)(wl_session_period_ns(&spool->feed->session) / NS_PER_MS);

	for (bool more = false;;) {
		if (!more)
			poll(&stop, 1, period_ms);
		more = false;
		for (size_t i = 0; i < self->cpu_count; i++) {
			int ret;

			if (spool->stopping || wl_spool_is_full(spool))
				return 0;
			ret = drain(&self->cpus[i]);
			if (ret < 0)
				return ret;
			more |= ret;
		}
	}
}

static void *run_thread(void *context)
{
	struct wl_spool_thread *self = context;
	int ret;

	self->tid = gettid();
	wl_become_reader();
	sem_post(&self->spool->started);
	ret = drain_until_stopped(self);
	if (ret)
		self->spool->failure = -ret;
	return NULL;
}

static int fail_start(int code, struct wl_error *error)
{
	return wl_fail(error, code, "cannot start to read the trace buffers: %s; see `ulimit -a`",
		       strerror(code));
}

static int start_threads(struct wl_spool *spool, struct wl_error *error)
{
	size_t cpus = spool->cpus.count, count = WL_MIN(cpus, WL_MAX_SPOOL_THREADS);

	for (size_t i = 0; i < count; i++) {
		struct wl_spool_thread *thread = &spool->threads[i];
		int code;

		thread->spool = spool;
		thread->cpus = &spool->cpus.items[cpus * i / count];
		thread->cpu_count = cpus * (i + 1) / count - cpus * i / count;
		code = pthread_create(&thread->thread, NULL, run_thread, thread);
		if (code)
			return fail_start(code, error);
		spool->thread_count++;
		while (sem_wait(&spool->started))
			continue;
	}
	return 0;
}

static void lower_limit(struct wl_spool *spool, enum wl_spool_limit limit, uint64_t bytes)
{
	if (bytes >= spool->limit_bytes)
		return;
	spool->limit = limit;
	spool->limit_bytes = bytes;
}

static void find_limit(struct wl_spool *spool, const struct wl_output *output, uint64_t most_bytes)
{
	struct statfs disk;

	spool->limit_bytes = most_bytes;
	if (statfs(output->directory, &disk))
		return;
	if (disk.f_blocks)
		lower_limit(spool, WL_LIMIT_DISK, (uint64_t)disk.f_bavail * disk.f_bsize / 4 * 3);
	if (disk.f_type == TMPFS_MAGIC || disk.f_type == RAMFS_MAGIC)
		lower_limit(spool, WL_LIMIT_MEMORY, wl_available_memory() / 2);
}

int wl_spool_start(struct wl_spool *spool, struct wl_feed *feed, const struct wl_output *output,
		   uint64_t most_bytes, struct wl_error *error)
{
	int ret;

	spool->feed = feed;
	find_limit(spool, output, most_bytes);
	wl_vec_for_each(reader, &feed->readers) {
		struct wl_spool_cpu *cpu = wl_vec_add(&spool->cpus);

		if (!cpu)
			return wl_fail_memory(error);
		*cpu = (struct wl_spool_cpu){ .spool = spool,
					      .reader = reader,
					      .pipe_fds = { -1, -1 } };
		cpu->file_fd = wl_output_scratch(output, error);
		if (cpu->file_fd < 0)
			return cpu->file_fd;
		if (pipe2(cpu->pipe_fds, O_CLOEXEC))
			return fail_start(errno, error);
		fcntl(cpu->pipe_fds[0], F_SETPIPE_SZ, PIPE_BYTES);
	}
	sem_init(&spool->started, 0, 0);
	spool->stop_fd = eventfd(0, EFD_CLOEXEC);
	if (spool->stop_fd < 0)
		return fail_start(errno, error);
	ret = start_threads(spool, error);
	if (!spool->thread_count)
		close(spool->stop_fd);
	return ret;
}

static void stop_threads(struct wl_spool *spool)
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
	stop_threads(spool);
	wl_vec_for_each(cpu, &spool->cpus) {
		const int fds[] = { cpu->pipe_fds[0], cpu->pipe_fds[1], cpu->file_fd };

		for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
			if (fds[i] >= 0)
				close(fds[i]);
		free(cpu->stats);
	}
	wl_vec_free(&spool->cpus);
	wl_vec_free(&spool->sources);
}

/* A full disk may have left a page half in the file and half in the pipe. */
static ssize_t read_spooled(struct wl_spool_cpu *cpu, char *bytes, size_t size)
{
	uint64_t left = cpu->in_file - cpu->read_from_file;
	off_t at = (off_t)cpu->read_from_file;
	ssize_t count;

	if (!left) {
		count = read(cpu->pipe_fds[0], bytes, WL_MIN(size, cpu->in_pipe));
		cpu->in_pipe -= (size_t)WL_MAX(count, 0);
		return count;
	}
	count = pread(cpu->file_fd, bytes, WL_MIN(size, left), at);
	if (count > 0) {
		/* The compressed file grows into the space that this gives back. */
		fallocate(cpu->file_fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, at, count);
		cpu->read_from_file += (uint64_t)count;
	}
	return count;
}

static ssize_t read_pages(struct wl_spool_cpu *cpu, void *pages, size_t size,
			  struct wl_error *error)
{
	size_t done = 0;

	while (done < size && (cpu->read_from_file < cpu->in_file || cpu->in_pipe)) {
		ssize_t count = read_spooled(cpu, (char *)pages + done, size - done);
		int code = count ? errno : EIO;

		if (count <= 0)
			return wl_fail(error, code, "cannot read back the events of CPU %d: %s",
				       cpu->reader->cpu, strerror(code));
		done += (size_t)count;
	}
	for (; done < size; done += cpu->reader->page_size) {
		int ret = wl_cpu_reader_read(cpu->reader, (char *)pages + done, error);

		if (ret < 0)
			return ret;
		if (!ret)
			break;
	}
	return (ssize_t)done;
}

static ssize_t read_cpu(void *context, void *pages, size_t size, struct wl_error *error)
{
	struct wl_spool_cpu *cpu = context;
	ssize_t count = read_pages(cpu, pages, size, error);

	for (ssize_t at = 0; at < count; at += (ssize_t)cpu->reader->page_size)
		wl_markers_restore(&cpu->spool->feed->markers, cpu->reader->cpu,
				   (char *)pages + at);
	return count;
}

/* @label starts with the newline before it, so that "overrun" is not "commit overrun". */
static uint64_t statistic(const char *stats, const char *label)
{
	const char *at = stats ? strstr(stats, label) : NULL;

	return at ? strtoull(at + strlen(label), NULL, 10) : 0;
}

int wl_spool_finish(struct wl_spool *spool)
{
	stop_threads(spool);
	wl_vec_for_each(cpu, &spool->cpus) {
		struct wl_tracedat_cpu *source = wl_vec_add(&spool->sources);
		const char *stats;
		char file[64];

		if (!source)
			return -ENOMEM;
		snprintf(file, sizeof(file), "per_cpu/cpu%d/stats", cpu->reader->cpu);
		stats = cpu->stats = wl_instance_read(&spool->feed->session.instance, file);
		*source = (struct wl_tracedat_cpu){ cpu->reader->cpu, stats, read_cpu, cpu };
		spool->events += statistic(stats, "entries:") + statistic(stats, "\nread events:");
		spool->lost += statistic(stats, "\noverrun:") +
			       statistic(stats, "\ncommit overrun:") +
			       statistic(stats, "\ndropped events:");
	}
	spool->buffer =
		(struct wl_tracedat_buffer){ "", spool->sources.items, spool->sources.count };
	return 0;
}
