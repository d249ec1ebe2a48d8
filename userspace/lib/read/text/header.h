/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The lines that tools print around the events. */
#ifndef WL_READ_TEXT_HEADER_H
#define WL_READ_TEXT_HEADER_H

#include "read/text/span.h"

struct wl_text_header {
	bool starts_trace; /* whatever stood above this line was not the trace */
	bool elides;	   /* someone has cut lines out here */
	bool wrapped;	   /* a buffer overwrote its oldest events */
	int cpus;
	const char *clock, *preemption;
	struct span kernel, tracer;
};

/* Whether @line is a header or decoration. Sets what it says in @header, and zeroes the rest. */
bool wl_text_parse_header(struct span line, struct wl_text_header *header);

/* "CPU:1 [LOST 12 EVENTS]" and "CPU:1 [12 EVENTS DROPPED]". @count may become WL_UNKNOWN. */
bool wl_text_parse_loss(struct span line, int *cpu, uint64_t *count);

#endif
