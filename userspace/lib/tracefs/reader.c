// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tracefs/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int wl_cpu_reader_open(struct wl_cpu_reader *reader, const struct wl_session *session, int cpu,
		       struct wl_error *error)
{
	char file[64];

	snprintf(file, sizeof(file), "per_cpu/cpu%d/trace_pipe_raw", cpu);
	reader->cpu = cpu;
	reader->page_size = session->page_size;
	reader->fd = wl_instance_open(&session->instance, file, O_RDONLY | O_NONBLOCK, error);
	return WL_MIN(reader->fd, 0);
}

int wl_cpu_reader_read(struct wl_cpu_reader *reader, void *page, struct wl_error *error)
{
	ssize_t size = read(reader->fd, page, reader->page_size);

	if (size > 0) {
		memset((char *)page + size, 0, reader->page_size - (size_t)size);
		return 1;
	}
	/* A CPU that has never been online has no buffer. */
	if (!size || errno == EAGAIN || errno == EINTR || errno == ENODEV)
		return 0;
	return wl_fail(error, errno, "cannot read the trace buffer of CPU %d: %s", reader->cpu,
		       strerror(errno));
}

void wl_cpu_reader_close(struct wl_cpu_reader *reader)
{
	if (reader->fd >= 0)
		close(reader->fd);
	reader->fd = -1;
}
