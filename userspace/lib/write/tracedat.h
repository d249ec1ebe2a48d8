/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes trace.dat, version 7, compressed with zstd, in this machine's byte order. */
#ifndef WL_WRITE_TRACEDAT_H
#define WL_WRITE_TRACEDAT_H

#include <sys/types.h>

#include "base/vec.h"
#include "model/trace.h"

struct wl_tracedat_format {
	const char *system;
	const char *text;
};

/* One CPU of one buffer. */
struct wl_tracedat_cpu {
	int cpu;
	const char *stats; /* the text of per_cpu/cpuN/stats, or NULL */
	/* Fills @pages with up to @size bytes of whole pages. Returns how many, 0, or -errno. */
	ssize_t (*read)(void *context, void *pages, size_t size, struct wl_error *error);
	void *context;
};

struct wl_tracedat_buffer {
	const char *name; /* empty for the main one */
	const struct wl_tracedat_cpu *cpus;
	size_t cpu_count;
};

/* The texts are those of tracefs and /proc. NULL is an empty one. */
struct wl_tracedat {
	size_t page_size;
	size_t long_size; /* the kernel's */
	int cpu_count;
	const char *clock, *uname;
	const char *header_page, *header_event;
	const char *kallsyms, *printk_formats, *cmdlines;
	const struct wl_tracedat_format *formats; /* those of one system stand together */
	size_t format_count;
	const struct wl_fact *facts;
	size_t fact_count;
	const struct wl_tracedat_buffer *buffers;
	size_t buffer_count;
};

/* Writes all of @data at @offset. Returns 0 or -errno. */
typedef int (*wl_write_fn)(void *context, const void *data, size_t size, uint64_t offset,
			   struct wl_error *error);

int wl_tracedat_write(const struct wl_tracedat *file, wl_write_fn write, void *context,
		      struct wl_error *error);

#endif
