/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A record is a line of a text trace, with any lines that continue it. */
#ifndef WL_READ_TEXT_RECORD_H
#define WL_READ_TEXT_RECORD_H

#include "model/limits.h"
#include "read/text/columns.h"
#include "read/text/fields.h"
#include "read/text/lines.h"
#include "read/text/types.h"

enum wl_text_record_class {
	WL_TEXT_EVENT,
	WL_TEXT_NO_COLUMNS, /* a header, a note of lost events, or not part of the trace */
	WL_TEXT_NO_EVENT,   /* it has columns, and is known to say nothing that we use */
	WL_TEXT_PERF_LOST,  /* @event.lost has the count */
	WL_TEXT_BROKEN,	    /* it has columns, but the rest makes no sense */
};

/* wl_text_record.origin of the top-level buffer's events, and of the wakeup tracers' own lines. */
extern const char wl_origin_top[], wl_origin_tracer[];

struct wl_text_record {
	enum wl_text_record_class class;
	struct wl_line line; /* the first */
	unsigned int line_count;
	struct wl_columns columns;
	struct wl_text_type *type; /* a broken record has one if it names its event */
	const char *origin; /* one of the above, or an instance's name; compared as a pointer */
	struct span body;   /* what follows the event's name */
	bool split;	    /* @body has been taken apart into @fields */
	struct wl_text_fields fields;
	struct wl_event event;
	uint64_t leaf_ns; /* how long a call took that returns on the same line, or WL_UNKNOWN */
	int indent;	  /* the level of a call that trace-cmd printed without its caller, or -1 */
	struct wl_trace *trace;
	bool out_of_memory;

	/* What @event points to. */
	char comm[WL_COMM_SIZE];
	char rooms[WL_ROW_FIELDS][WL_STRING_SIZE];
	char device[sizeof("4294967295")];
	uint64_t ips[WL_MAX_STACK_DEPTH];
	struct wl_user_frame frames[WL_MAX_STACK_DEPTH];
	char text[WL_MAX_LINE_BYTES];
};

/* The address that stands for a function. 0 for an empty @name. */
uint64_t wl_text_symbol(struct wl_text_record *record, struct span name);

#endif
