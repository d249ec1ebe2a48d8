/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Takes ring buffer pages from one CPU of a session. It never blocks. */
#ifndef WL_TRACEFS_READER_H
#define WL_TRACEFS_READER_H

#include "tracefs/session.h"

struct wl_cpu_reader {
	int cpu;
	int fd;
	size_t page_size;
};

int wl_cpu_reader_open(struct wl_cpu_reader *reader, const struct wl_session *session, int cpu,
		       struct wl_error *error);
/* Returns 1 with a page, which may be partly filled; 0 if there is nothing now; or -errno. */
int wl_cpu_reader_read(struct wl_cpu_reader *reader, void *page, struct wl_error *error);
void wl_cpu_reader_close(struct wl_cpu_reader *reader);

#endif
