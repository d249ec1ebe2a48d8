/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A trace.dat as its headers describe it: see trace-cmd.dat.v6(5) and trace-cmd.dat.v7(5). */
#ifndef WL_READ_TRACEDAT_FILE_H
#define WL_READ_TRACEDAT_FILE_H

#include "decode/tracing_data.h"
#include "read/input.h"
#include "read/tracedat/section.h"

#define DAT_MIN_PAGE_BYTES 64
#define DAT_MAX_PAGE_BYTES (UINT32_C(16) << 20)
#define DAT_MAX_BUFFERS 1024
#define DAT_MAX_RUNS 65536

/* A section has the id of the option that points to it. */
enum dat_id {
	DAT_OPTIONS = 0,
	DAT_DATE = 1,
	DAT_CPU_STATS = 2,
	DAT_BUFFER = 3,
	DAT_TRACE_CLOCK = 4,
	DAT_UNAME = 5,
	DAT_TIME_OFFSET = 7,
	DAT_CPU_COUNT = 8,
	DAT_TSC_TO_NS = 14,
	DAT_FIRST_PART = 16, /* one for each enum wl_tracing_part */
	DAT_BUFFER_TEXT = 22,
	DAT_LAST_BOOT = 24,
	DAT_WHYLATE_FACTS = 0x574c,
};

#define DAT_SECTION_HEADER_BYTES 16
#define DAT_CHUNK_HEADER_BYTES 8

struct dat_section {
	unsigned int id;
	bool compressed;
	uint64_t start, end; /* of its content */
};

/* A tracefs instance. Names are interned, so they compare as pointers. */
struct dat_buffer {
	const char *name;
	const char *clock; /* or NULL */
	uint64_t offset;
	uint32_t page_size;
	bool compressed;
};

/* The pages of one CPU in one buffer. */
struct dat_run {
	size_t buffer;
	int cpu;
	uint64_t offset, size;
	uint64_t dropped; /* events that were lost without a mark in the pages */
};

struct dat_cpu_stats {
	const char *buffer;
	int cpu;
	uint64_t dropped;
	bool has_events;
};

struct dat_file {
	struct wl_input input;
	struct wl_trace *trace;
	struct wl_tracing_data data;
	struct wl_layout layout;
	bool swap;
	int version;
	enum dat_compression compression;

	uint64_t parts[WL_TRACING_PARTS]; /* where version 7 has them, or 0 */
	WL_VEC(struct dat_buffer) buffers;
	WL_VEC(struct dat_run) runs;
	WL_VEC(struct dat_cpu_stats) stats;
	const char *stats_buffer; /* whose statistics come next */
	const char *clock;	  /* of buffers that do not name their own */
	bool has_clock_option;
	bool has_text;
	const char *last_boot_buffer; /* a persistent one that holds an earlier boot, or NULL */
	uint64_t last_boot_text;      /* where _text was then */
	int cpus;

	uint64_t offset_ns; /* added to every time, modulo 2^64 */
	uint32_t tsc_multiplier, tsc_shift;
};

/*
 * Whatever reads the headers returns 0 or -errno, with a message that does not name the file.
 * -EBADMSG means damage, after which what has been read so far can still be used.
 */
int dat_add_buffer(struct dat_file *file, struct dat_buffer buffer, struct wl_error *error);
int dat_add_run(struct dat_file *file, size_t buffer, uint64_t cpu, uint64_t offset, uint64_t size,
		struct wl_error *error);

bool dat_find_section(const struct dat_file *file, uint64_t offset, struct dat_section *section);
/* A name from the file, cut to a sane length. NULL when out of memory. */
const char *dat_intern(struct dat_file *file, const char *text, size_t length);
/* The name in brackets in the text of trace_clock, or NULL. */
const char *dat_chosen_clock(struct dat_file *file, const char *text);
void dat_file_free(struct dat_file *file);

static inline uint64_t dat_time_ns(const struct dat_file *file, uint64_t ts)
{
	/* In halves, since the product takes 96 bits. The shift is at most 32. */
	if (unlikely(file->tsc_multiplier))
		ts = ((ts & UINT32_MAX) * file->tsc_multiplier >> file->tsc_shift) +
		     ((ts >> 32) * file->tsc_multiplier << (32 - file->tsc_shift));
	return ts + file->offset_ns;
}

#endif
