/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One event as a line of text or JSON. There are millions, so printf() is not used. */
#ifndef CLI_EVENT_LINE_H
#define CLI_EVENT_LINE_H

#include "model/trace.h"

/* A name as it is written, quotes included. */
struct spelling {
	const char *name;
	uint8_t length;
	char text[55];
};

struct event_lines {
	struct wl_trace *trace;
	bool json;
	bool failed; /* standard output has */

	const struct wl_event *event; /* the one being written */
	bool first_field;
	struct spelling spellings[4096]; /* by the hash of a name's address */
	size_t used;
	char buffer[65536];
};

/* A call reads the same whichever mechanism recorded it. */
#define CALL_EVENT "function:function_call"

const char *event_name(const struct wl_event *event);

void event_lines_add(struct event_lines *lines, const struct wl_event *event,
		     const struct wl_task_id *task, bool late);
void event_lines_flush(struct event_lines *lines);

#endif
