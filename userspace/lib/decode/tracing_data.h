/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The block that describes a kernel's events. It starts a trace.dat of version 6, its parts are
 * sections of version 7, and perf.data holds it as HEADER_TRACING_DATA.
 *
 * The functions return 0, -EBADMSG where the block is damaged or cut short, or another -errno.
 * The message does not name the file. What was read before a failure stays in the decoder.
 */
#ifndef WL_DECODE_TRACING_DATA_H
#define WL_DECODE_TRACING_DATA_H

#include "decode/decoder.h"
#include "decode/reader.h"

#define WL_TRACING_MAGIC "\027\010\104tracing"

/* In the order of the block. */
enum wl_tracing_part {
	WL_TRACING_HEADERS,
	WL_TRACING_FTRACE_FORMATS,
	WL_TRACING_EVENT_FORMATS,
	WL_TRACING_KALLSYMS,
	WL_TRACING_PRINTK,
	WL_TRACING_CMDLINES,
	WL_TRACING_PARTS
};

struct wl_tracing_data {
	struct wl_trace *trace;	    /* takes the symbols and task names */
	struct wl_decoder *decoder; /* takes the layout and the formats */
	char version[16];	    /* "6" or "7" from trace-cmd, "0.5" or "0.6" from perf */
	uint32_t page_size;
};

/* The magic, version, byte order and sizes. It also sets @reader's byte order. */
int wl_tracing_read_start(struct wl_tracing_data *data, struct wl_reader *reader,
			  struct wl_error *error);
int wl_tracing_read_part(struct wl_tracing_data *data, enum wl_tracing_part part,
			 struct wl_reader *reader, struct wl_error *error);
/* Every part that the version has, one after the other, as they follow the start. */
int wl_tracing_read_parts(struct wl_tracing_data *data, struct wl_reader *reader,
			  struct wl_error *error);

#endif
