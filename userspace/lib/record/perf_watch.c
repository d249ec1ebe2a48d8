// SPDX-License-Identifier: LGPL-2.1-or-later
#include "record/perf_watch.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "model/limits.h"
#include "proc/resources.h"
#include "proc/system.h"
#include "tracefs/files.h"

struct wl_perf_ring {
	int fd;
	int cpu;
	bool from_tracepoint;
	struct perf_event_mmap_page *control;
	uint64_t head; /* as last read */
};

static int join_ring(struct wl_perf_watch *watch, const struct wl_perf_ring *ring, int fd)
{
	if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd))
		return -errno;
	if (!wl_vec_add(&watch->joined_fds))
		return -ENOMEM;
	watch->joined_fds.items[watch->joined_fds.count - 1] = fd;
	ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
	return 0;
}

static int map_ring(struct wl_perf_watch *watch, struct wl_perf_ring ring, const char *filter,
		    size_t size)
{
	size_t page = sysconf(_SC_PAGESIZE);
	struct wl_perf_ring *slot;

	if (filter && ioctl(ring.fd, PERF_EVENT_IOC_SET_FILTER, filter))
		return -errno;
	wl_vec_for_each(other, &watch->rings)
		if (other->cpu == ring.cpu && other->from_tracepoint && ring.from_tracepoint)
			return join_ring(watch, other, ring.fd);
	size = page + WL_MAX(size, page);
	ring.control = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, ring.fd, 0);
	if (ring.control == MAP_FAILED)
		return -errno;
	slot = wl_vec_add(&watch->rings);
	if (!slot) {
		munmap(ring.control, size);
		return -ENOMEM;
	}
	*slot = ring;
	ioctl(ring.fd, PERF_EVENT_IOC_ENABLE, 0);
	return 0;
}

static int add_rings(struct wl_perf_watch *watch, struct perf_event_attr *attr, const char *filter,
		     size_t size)
{
	long cpus = sysconf(_SC_NPROCESSORS_CONF);

	attr->size = sizeof(*attr);
	attr->disabled = 1;
	attr->sample_period = 1;
	attr->sample_type |= PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
	attr->sample_id_all = 1;
	attr->use_clockid = 1;
	attr->clockid = CLOCK_MONOTONIC;
	attr->watermark = 1;
	for (int cpu = 0; cpu < cpus && cpu < WL_MAX_CPUS; cpu++) {
		struct wl_perf_ring ring = { .cpu = cpu,
					     .from_tracepoint =
						     attr->type == PERF_TYPE_TRACEPOINT };
		int ret;

		if (ring.from_tracepoint && watch->cpu_bits &&
		    !(watch->cpu_bits[cpu / 8] >> cpu % 8 & 1))
			continue;
		ring.fd =
			(int)syscall(SYS_perf_event_open, attr, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
		if (ring.fd < 0 && errno == ENODEV) /* offline */
			continue;
		if (ring.fd < 0)
			return -errno;
		ret = map_ring(watch, ring, filter, size);
		if (ret) {
			close(ring.fd);
			return ret;
		}
	}
	return 0;
}

int wl_perf_watch_tracepoint(struct wl_perf_watch *watch, const char *event, const char *filter,
			     struct perf_event_attr attr, size_t size)
{
	attr.type = PERF_TYPE_TRACEPOINT;
	attr.config = wl_event_id(NULL, event);
	attr.sample_type |= PERF_SAMPLE_RAW;
	attr.wakeup_watermark = watch->polled ? size : size / 8;
	if (!attr.config)
		return -ENOENT;
	return add_rings(watch, &attr, filter, size);
}

int wl_perf_watch_tasks(struct wl_perf_watch *watch, size_t size)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.task = 1,
		.comm = 1,
		.comm_exec = 1,
		.mmap = 1,
		.mmap2 = 1,
		.build_id = 1,
		.wakeup_watermark = 1,
	};
	int ret = add_rings(watch, &attr, NULL, size);

	if (ret != -EINVAL)
		return ret;
	attr.build_id = 0; /* before Linux 5.12 */
	return add_rings(watch, &attr, NULL, size);
}

static const void *ring_at(const struct wl_perf_ring *ring, uint64_t position)
{
	const struct perf_event_mmap_page *control = ring->control;

	return (const char *)control + control->data_offset + (position & (control->data_size - 1));
}

/* Records are made of aligned words, so no word is split by the end of the ring. */
static uint64_t next_time(const struct wl_perf_ring *ring)
{
	uint64_t tail = ring->control->data_tail;
	const struct perf_event_header *header = ring_at(ring, tail);

	if (tail == ring->head)
		return WL_UNKNOWN;
	if (header->type == PERF_RECORD_SAMPLE)
		tail += offsetof(struct wl_watched_sample, ts_ns);
	else
		tail += header->size - sizeof(uint64_t);
	return *(const uint64_t *)ring_at(ring, tail);
}

static int take_next(struct wl_perf_watch *watch, struct wl_perf_ring *ring, uint64_t ts_ns)
{
	struct perf_event_mmap_page *control = ring->control;
	struct wl_watched_record record = { ring_at(ring, control->data_tail), ts_ns, ring->cpu,
					    ring->from_tracepoint };
	size_t size = record.header->size;
	size_t to_end = control->data_size - (control->data_tail & (control->data_size - 1));
	uint64_t joined[(UINT16_MAX + 1) / sizeof(uint64_t)];
	int ret;

	if (size > to_end) {
		memcpy(joined, record.header, to_end);
		memcpy((char *)joined + to_end, ring_at(ring, 0), size - to_end);
		record.header = (const void *)joined;
	}
	ret = watch->take(&record, watch->context);
	__atomic_store_n(&control->data_tail, control->data_tail + size, __ATOMIC_RELEASE);
	return ret;
}

/*
 * The clock is read before the rings are. Whatever a record of that age depends on, such as the
 * mapping of the code that it shows, was then complete, on whichever CPU.
 */
int wl_perf_watch_drain(struct wl_perf_watch *watch)
{
	uint64_t now_ns = wl_trace_now_ns();
	int ret = 0;

	wl_vec_for_each(ring, &watch->rings)
		ring->head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
	while (!ret) {
		uint64_t first_ns = now_ns;
		struct wl_perf_ring *first = NULL;

		wl_vec_for_each(ring, &watch->rings) {
			uint64_t ts_ns = next_time(ring);

			if (ts_ns < first_ns) {
				first_ns = ts_ns;
				first = ring;
			}
		}
		if (!first)
			break;
		ret = take_next(watch, first, first_ns);
	}
	return ret;
}

static void *follow(void *argument)
{
	struct wl_perf_watch *watch = argument;
	size_t count = watch->rings.count;
	struct pollfd *fds = calloc(count + 1, sizeof(*fds));

	wl_become_reader();
	watch->tid = gettid();
	if (!fds) {
		watch->result = -ENOMEM;
		return NULL;
	}
	for (size_t i = 0; i <= count; i++) {
		fds[i].fd = i < count ? watch->rings.items[i].fd : watch->stop_fd;
		fds[i].events = POLLIN;
	}
	while (!watch->result && !fds[count].revents) {
		if (poll(fds, count + 1, -1) < 0 && errno != EINTR)
			watch->result = -errno;
		else
			watch->result = wl_perf_watch_drain(watch);
		/* The ring of a CPU that went offline would be ready for ever. */
		for (size_t i = 0; i < count; i++)
			if (fds[i].revents & (POLLHUP | POLLERR))
				fds[i].fd = -1;
	}
	free(fds);
	return NULL;
}

int wl_perf_watch_start(struct wl_perf_watch *watch)
{
	sigset_t all, before;
	int ret;

	watch->stop_fd = eventfd(0, EFD_CLOEXEC);
	if (watch->stop_fd < 0)
		return -errno;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	ret = pthread_create(&watch->thread, NULL, follow, watch);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (ret) {
		close(watch->stop_fd);
		return -ret;
	}
	watch->running = true;
	while (!watch->tid)
		usleep(100);
	return 0;
}

int wl_perf_watch_stop(struct wl_perf_watch *watch)
{
	wl_vec_for_each(ring, &watch->rings)
		ioctl(ring->fd, PERF_EVENT_IOC_DISABLE, 0);
	if (watch->running) {
		eventfd_write(watch->stop_fd, 1);
		pthread_join(watch->thread, NULL);
		close(watch->stop_fd);
		watch->running = false;
	}
	return watch->result ?: wl_perf_watch_drain(watch);
}

void wl_perf_watch_close(struct wl_perf_watch *watch)
{
	if (watch->running)
		wl_perf_watch_stop(watch);
	wl_vec_for_each(ring, &watch->rings) {
		munmap(ring->control, ring->control->data_offset + ring->control->data_size);
		close(ring->fd);
	}
	wl_vec_for_each(fd, &watch->joined_fds)
		close(*fd);
	wl_vec_free(&watch->joined_fds);
	wl_vec_free(&watch->rings);
}
