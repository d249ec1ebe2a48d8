/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The kernel's events that whylate knows. A row says which member of struct wl_event each field
 * fills, and when the recorder enables the event. Every reader works from it.
 */
#ifndef WL_KERNEL_EVENTS_H
#define WL_KERNEL_EVENTS_H

#include <string.h>

#include "model/event.h"
#include "model/limits.h"

/* What a field holds; then the type of its member, and what that gets if the field is absent. */
enum wl_value {
	WL_VALUE_UNUSED,	  /* no member: text that lacks this field is cut short */
	WL_VALUE_INT,		  /* int, -1 */
	WL_VALUE_TID,		  /* int, WL_NO_TID */
	WL_VALUE_PRIO,		  /* int, WL_NO_PRIO */
	WL_VALUE_LATE_CAUSE,	  /* int, -1: enum wl_late_cause, which text prints as a word */
	WL_VALUE_CPU,		  /* int, -1 */
	WL_VALUE_BOOL,		  /* bool, false: whether the number is other than 0 */
	WL_VALUE_NUMBER,	  /* uint64_t, 0 */
	WL_VALUE_TIME,		  /* uint64_t, 0: nanoseconds, which text prints as seconds */
	WL_VALUE_POINTER,	  /* uint64_t, 0: hexadecimal in text, and perhaps hashed */
	WL_VALUE_FUNCTION,	  /* uint64_t, 0: a code address, which text prints as a name */
	WL_VALUE_FUNCTION_OFFSET, /* the same, stored as an offset from _stext */
	WL_VALUE_COMM,		  /* char[WL_COMM_SIZE], empty */
	WL_VALUE_PROGRAM,	  /* the same, from the last part of a path */
	WL_VALUE_STRING,	  /* const char *, NULL: up to WL_STRING_SIZE */
	/* Each of these fills its own place. */
	WL_VALUE_SUCCESS, /* 0 makes the event WL_OTHER */
	WL_VALUE_PREV_STATE,
	WL_VALUE_MARKER,
	WL_VALUE_STACK, /* the row's next field has the depth */
	WL_VALUE_USER_STACK,
};

#define WL_ROW_FIELDS 8
#define WL_STRING_SIZE 256
#define WL_KERNEL_COMM_SIZE 16 /* TASK_COMM_LEN */

struct wl_row_field {
	const char *name;    /* as the kernel stores it; NULL ends the row */
	const char *printed; /* its name in text, where that differs */
	enum wl_value value;
	uint16_t member; /* an offset in struct wl_event */
	bool needed;	 /* an event without it is not analysed */
};

/* Which recordings have an event, where the kernel has it. */
enum wl_recorded {
	WL_RECORDED_NEVER, /* only read; calls and stacks are set up in ways of their own */
	WL_RECORDED_ALWAYS,
	WL_RECORDED_FOR_RESTS, /* those that must tell a rest from a block, and explain the block */
	WL_RECORDED_FOR_WORK,  /* those that explain a task's own running: of cycles and spans */
	WL_RECORDED_FOR_LATE,  /* those with --detail late */
};

struct wl_event_row {
	const char *name; /* "system:event" */
	enum wl_kind kind;
	enum wl_recorded recorded;
	struct wl_row_field fields[WL_ROW_FIELDS];
	/* Derives the members that no one field gives. May be NULL. */
	void (*finish)(const struct wl_event_row *row, struct wl_event *event);
	const char *label;  /* for @finish */
	const char *filter; /* which of these events a recording needs; NULL for all */
};

extern const struct wl_event_row wl_event_rows[];
extern const size_t wl_event_row_count;

/* @name is "system:event", or "event" alone. NULL if whylate does not know it. */
const struct wl_event_row *wl_event_row(const char *name);

#define wl_for_each_row_field(field, row)                        \
	for (const struct wl_row_field *(field) = (row)->fields; \
	     (field) < (row)->fields + WL_ROW_FIELDS && (field)->name; (field)++)

/*
 * For readers. To fill an event: wl_event_begin(), one of the stores for each field of the row,
 * wl_event_finish().
 */
static inline void wl_event_begin(struct wl_event *event, const struct wl_event_row *row)
{
	char *payload = (char *)&event->lost;
	const size_t size = offsetof(struct wl_event, raw) - offsetof(struct wl_event, lost);

	event->kind = row->kind;
	/* In halves, which compilers turn into a few stores. */
	memset(payload, 0, size / 2);
	memset(payload + size / 2, 0, size - size / 2);
}

static inline void wl_event_finish(struct wl_event *event, const struct wl_event_row *row)
{
	if (row->finish)
		row->finish(row, event);
}

static inline bool wl_value_is_text(enum wl_value value)
{
	return value == WL_VALUE_COMM || value == WL_VALUE_PROGRAM || value == WL_VALUE_STRING ||
	       value == WL_VALUE_MARKER;
}

/* A negative @number is sign-extended. A function is given as its address. */
void wl_store_number(struct wl_event *event, const struct wl_row_field *field, uint64_t number);
/* A string is copied to @room, which is the field's own. A marker points into @text. */
void wl_store_text(struct wl_event *event, const struct wl_row_field *field, const char *text,
		   size_t length, char room[WL_STRING_SIZE]);
void wl_store_absent(struct wl_event *event, const struct wl_row_field *field);

#endif
