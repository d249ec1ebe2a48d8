/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The event types that a text names. Most tools print "sched_switch" without its system. */
#ifndef WL_READ_TEXT_TYPES_H
#define WL_READ_TEXT_TYPES_H

#include "kernel/events.h"
#include "model/trace.h"
#include "read/text/span.h"

/* An event's id in the kernel has 16 bits. */
#define WL_MAX_TEXT_TYPES 65536
#define WL_MAX_TYPE_CHARS 255

struct wl_text_type {
	const char *name;		/* "sched:sched_switch" */
	const struct wl_event_row *row; /* or NULL */
	enum wl_kind kind;
	bool is_system_call;
	const char *origin; /* where a text has it twice over: see wl_text_record.origin */
};

/* Most lines of a function trace repeat the text of an earlier one. */
struct wl_known_call {
	uint64_t ip, parent_ip;
	struct wl_text_type *type; /* NULL in an empty slot */
	uint8_t length;
	char text[103];
};

/* Zeroed memory but for @strings is an empty table. */
struct wl_text_types {
	struct wl_pool *strings;
	struct wl_map by_spelling, by_name;
	struct wl_arena arena;
	struct wl_known_call calls[4096]; /* by hash */
};

/* @spelling is "name" or "system:name". NULL when out of memory. */
struct wl_text_type *wl_text_type(struct wl_text_types *types, struct span spelling);
void wl_text_types_free(struct wl_text_types *types);

#endif
