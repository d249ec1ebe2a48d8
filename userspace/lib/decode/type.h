/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The inside of the decoder: event types, their fields, and the rules that give them meaning. */
#ifndef WL_DECODE_TYPE_H
#define WL_DECODE_TYPE_H

#include "decode/decoder.h"
#include "model/limits.h"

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

#define WL_RULE_FIELDS 7

struct wl_record {
	struct wl_decoder *decoder;
	const struct wl_type *type;
	const uint8_t *data;
	size_t size;
	bool swap;
};

struct wl_rule {
	const char *name; /* a glob of "system:event" */
	enum wl_kind kind;
	void (*fill)(const struct wl_record *record, struct wl_event *event);
	/* What @fill reads, by position. A name that starts with '?' may be absent. */
	const char *fields[WL_RULE_FIELDS];
};

struct wl_type {
	const char *name;
	const char *text; /* the format's field lines */
	const struct wl_rule *rule;

	/* The rest is filled by wl_type_parse(). */
	bool parsed;
	struct wl_type_field *fields;
	size_t field_count;
	size_t min_size;
	bool has_flags;
	const char *label; /* "local_timer" for irq_vectors:local_timer_entry */
	const struct wl_type_field *slots[WL_RULE_FIELDS]; /* those of @rule */
};

/* How the traced kernel spells sched_switch's prev_state: a letter for each bit, or 0. */
struct wl_task_states {
	char letters[32];
	uint64_t known;
};

struct wl_decoder {
	struct wl_trace *trace;
	struct wl_layout layout;
	struct wl_arena arena;
	size_t format_bytes;
	struct wl_map strings; /* by address */
	struct wl_task_states states;
	struct wl_record last;
	uint64_t stack[WL_MAX_STACK_DEPTH];
	struct wl_user_frame user_frames[WL_MAX_STACK_DEPTH];
	char user_text[4096];
	char text[4096]; /* for a name or a field that has to be put together */
	uint8_t kinds[WL_EVENT_IDS];
	struct wl_type *types[WL_EVENT_IDS];
};

/* Returns 0 or -ENOMEM. A format that makes no sense gives a type without fields. */
int wl_type_parse(struct wl_decoder *decoder, struct wl_type *type);
const struct wl_rule *wl_rule_for(const char *name);

void wl_task_states_parse(struct wl_task_states *states, const char *print_format);
char wl_task_state(const struct wl_task_states *states, uint64_t bits, bool *preempted);

/* @record is at least as long as its type's @min_size. A signed field is sign-extended. */
static inline uint64_t wl_field_number(const struct wl_record *record,
				       const struct wl_type_field *field)
{
	uint64_t number = wl_load(record->data + field->offset, field->size, record->swap);
	uint64_t sign = UINT64_C(1) << ((8 * field->size - 1) & 63);

	return field->is_signed ? (number ^ sign) - sign : number;
}

/* These cut the field to what @record holds. Text also ends at its first NUL. */
const uint8_t *wl_field_bytes(const struct wl_record *record, const struct wl_type_field *field,
			      size_t *size);
const char *wl_field_text(const struct wl_record *record, const struct wl_type_field *field,
			  size_t *length);

#endif
