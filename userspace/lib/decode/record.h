/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The inside of the decoder: event types, their fields, and how those fill an event. */
#ifndef WL_DECODE_RECORD_H
#define WL_DECODE_RECORD_H

#include <regex.h>

#include "decode/page.h"
#include "kernel/events.h"
#include "model/trace.h"

enum wl_placement {
	WL_PLACED_FIXED,
	WL_PLACED_TAIL,	    /* char buf[]: the rest of the record */
	WL_PLACED_DYNAMIC,  /* __data_loc: a word that holds a length and an offset */
	WL_PLACED_RELATIVE, /* __rel_loc: the offset counts from the end of that word */
};

enum wl_meaning {
	WL_MEANS_NUMBER,
	WL_MEANS_TEXT,
	WL_MEANS_ARRAY,
	WL_MEANS_CODE,	 /* an address in a function */
	WL_MEANS_STRING, /* the address of a constant string */
};

struct wl_type_field {
	const char *name;
	uint32_t offset, size;
	uint32_t element_size;
	enum wl_placement placement;
	enum wl_meaning meaning;
	bool is_signed;
};

struct wl_record {
	struct wl_decoder *decoder;
	const struct wl_type *type;
	const uint8_t *data;
	size_t size;
	bool swap;
};

enum wl_copy {
	WL_COPY_END,
	WL_COPY_INT,
	WL_COPY_TID,
	WL_COPY_CPU,
	WL_COPY_WORD,
	WL_COPY_COMM,
	WL_COPY_TASK, /* a name, an id and a priority in a row: this step and the next two */
	WL_COPY_STATE,
	WL_COPY_ANY, /* slow, and right for every field */
};

/* How one field of a row is taken from the records of a type. */
struct wl_fill_step {
	uint16_t copy; /* enum wl_copy */
	uint16_t member;
	uint32_t offset;
	const struct wl_type_field *from; /* NULL if the type lacks it */
	const struct wl_row_field *to;
};

/* Returns 0, so that it can be the decoder's last call. */
typedef int (*wl_fill_fn)(const struct wl_record *record, struct wl_event *event);

struct wl_type {
	const char *name;
	const char *text; /* the format's field lines */
	const struct wl_event_row *row;

	/* The rest is filled by wl_type_parse(). */
	bool parsed;
	struct wl_type_field *fields;
	size_t field_count;
	size_t min_size;
	bool has_flags;
	size_t copied_size; /* a shorter record takes WL_COPY_ANY for each step */
	struct wl_fill_step steps[WL_ROW_FIELDS + 1];
	wl_fill_fn fill; /* where it has a row */
};

/* How the traced kernel spells sched_switch's prev_state: a letter for each bit, or 0. */
struct wl_task_states {
	char letters[32];
	uint64_t known;
	char common[512]; /* by value, once it has been met: its letter, or '+' for preempted */
};

struct wl_decoder {
	struct wl_trace *trace;
	struct wl_layout layout;
	struct wl_arena arena;
	size_t format_bytes;
	regex_t shape; /* of a field's line */
	bool has_shape;
	struct wl_map strings; /* by address */
	struct wl_task_states states;
	struct wl_record last;
	uint64_t stack[WL_MAX_STACK_DEPTH];
	struct wl_user_frame user_frames[WL_MAX_STACK_DEPTH];
	char user_text[4096];
	char rooms[WL_ROW_FIELDS][WL_STRING_SIZE];
	char text[4096]; /* for a field that has to be put together */
	uint8_t kinds[WL_EVENT_IDS];
	struct wl_type *types[WL_EVENT_IDS];
};

/* @record is at least as long as its type's @min_size. A signed field is sign-extended. */
static inline uint64_t wl_field_number(const struct wl_record *record,
				       const struct wl_type_field *field)
{
	uint64_t number = wl_load(record->data + field->offset, field->size, record->swap);
	uint64_t sign = UINT64_C(1) << ((8 * field->size - 1) & 63);

	return field->is_signed ? (number ^ sign) - sign : number;
}

#endif
