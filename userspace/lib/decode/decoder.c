// SPDX-License-Identifier: LGPL-2.1-or-later
#include "decode/decoder.h"

#include <errno.h>
#include <stdio.h>

#include "base/text.h"
#include "decode/fields.h"
#include "decode/task_state.h"
#include "decode/type.h"
#include "kernel/flags.h"

/* A distribution's kernel has about 2 MB of formats. */
#define MAX_FORMAT_BYTES ((size_t)64 << 20)

struct wl_decoder *wl_decoder_new(struct wl_trace *trace, struct wl_layout layout)
{
	struct wl_decoder *decoder = calloc(1, sizeof(*decoder));

	if (!decoder)
		return NULL;
	decoder->trace = trace;
	decoder->layout = layout;
	memset(decoder->kinds, WL_NO_FORMAT, sizeof(decoder->kinds));
	return decoder;
}

void wl_decoder_free(struct wl_decoder *decoder)
{
	if (!decoder)
		return;
	if (decoder->has_shape)
		regfree(&decoder->shape);
	wl_arena_free(&decoder->arena);
	wl_map_free(&decoder->strings);
	free(decoder);
}

struct wl_layout wl_decoder_layout(const struct wl_decoder *decoder)
{
	return decoder->layout;
}

void wl_decoder_set_layout(struct wl_decoder *decoder, struct wl_layout layout)
{
	decoder->layout = layout;
}

static int add_type(struct wl_decoder *decoder, unsigned int id, const char *name, const char *text,
		    size_t length)
{
	const char *print = memmem(text, length, "\nprint fmt:", strlen("\nprint fmt:"));
	struct wl_type *type = wl_arena_zalloc(&decoder->arena, sizeof(*type));
	bool is_switch = !strcmp(name, "sched:sched_switch");

	if (!type)
		return -ENOMEM;
	type->name = wl_intern_string(&decoder->trace->strings, name);
	type->text = wl_arena_string(&decoder->arena, text,
				     print && !is_switch ? (size_t)(print - text) : length);
	if (!type->name || !type->text)
		return -ENOMEM;
	if (is_switch)
		wl_task_states_parse(&decoder->states, type->text);
	type->row = wl_event_row(name);
	decoder->types[id] = type;
	decoder->kinds[id] = type->row ? type->row->kind : WL_OTHER;
	return 0;
}

int wl_decoder_add_format(struct wl_decoder *decoder, const char *system, const char *text,
			  size_t length)
{
	char head[320], name[512], *id_line, *end;
	unsigned long id;

	wl_copy_text(head, sizeof(head), text, length);
	id_line = strstr(head, "\nID: ");
	if (!wl_starts_with(head, "name: ") || !id_line)
		return -EINVAL;
	id = strtoul(id_line + strlen("\nID: "), &end, 10);
	if (*end != '\n' || id >= WL_EVENT_IDS)
		return -EINVAL;
	if (decoder->types[id])
		return 0;
	decoder->format_bytes += length;
	if (decoder->format_bytes > MAX_FORMAT_BYTES)
		return -E2BIG;
	*id_line = '\0';
	snprintf(name, sizeof(name), "%.128s:%s", system, head + strlen("name: "));
	return add_type(decoder, id, name, text, length);
}

int wl_decoder_parse_all(struct wl_decoder *decoder)
{
	for (size_t id = 0; id < WL_EVENT_IDS; id++) {
		struct wl_type *type = decoder->types[id];

		if (type && !type->parsed && wl_type_parse(decoder, type))
			return -ENOMEM;
	}
	return 0;
}

/* A line is: 0xffffffff81e00000 : "Rescheduling interrupts" */
static int add_string(struct wl_decoder *decoder, const char *line, size_t length)
{
	char *text = decoder->text, *first, *last, *copy;

	wl_copy_text(text, sizeof(decoder->text), line, length);
	first = strchr(text, '"');
	last = strrchr(text, '"');
	if (first == last)
		return 0;
	copy = wl_arena_string(&decoder->arena, first + 1, last - first - 1);
	return copy ? wl_map_put(&decoder->strings, strtoull(text, NULL, 16), copy) : -ENOMEM;
}

int wl_decoder_add_strings(struct wl_decoder *decoder, const char *text, size_t length)
{
	int ret = 0;

	while (length && !ret) {
		const char *newline = memchr(text, '\n', length);
		size_t line = newline ? (size_t)(newline - text) + 1 : length;

		ret = add_string(decoder, text, line);
		text += line;
		length -= line;
	}
	return ret;
}

const uint8_t *wl_decoder_kinds(const struct wl_decoder *decoder)
{
	return decoder->kinds;
}

const char *wl_decoder_name(const struct wl_decoder *decoder, uint64_t id)
{
	return id < WL_EVENT_IDS && decoder->types[id] ? decoder->types[id]->name : NULL;
}

size_t wl_decoder_call_offset(struct wl_decoder *decoder, unsigned int id)
{
	struct wl_type *type = decoder->types[id];

	if (!type || (!type->parsed && wl_type_parse(decoder, type)) || !type->row)
		return 0;
	return WL_KIND(type->row->kind) & WL_CALL_KINDS ? type->steps[0].offset : 0;
}

uint64_t wl_record_call_ip(struct wl_decoder *decoder, const void *record, size_t size)
{
	bool swap = wl_layout_swaps(decoder->layout);
	size_t offset = size < WL_RECORD_MIN_BYTES ?
				0 :
				wl_decoder_call_offset(decoder, wl_record_id(record, swap));

	if (!offset || offset + decoder->layout.long_size > size)
		return 0;
	return wl_load((const uint8_t *)record + offset, decoder->layout.long_size, swap);
}

static inline int decode_as(struct wl_decoder *decoder, const struct wl_type *type,
			    const uint8_t *bytes, size_t size, bool swap, struct wl_event *event)
{
	decoder->last = (struct wl_record){ decoder, type, bytes, size, swap };
	event->kind = WL_OTHER;
	event->name = type->name;
	event->tid = (int)wl_load(bytes + 4, 4, swap);
	event->tid = WL_MAX(event->tid, WL_NO_TID);
	event->flags = type->has_flags ? wl_model_flags[bytes[2]] : 0;
	event->preempt_count = bytes[3] & WL_TRACE_PREEMPT_MASK;
	event->comm = NULL;
	event->stack = (struct wl_stack){ 0 };
	event->user_stack = (struct wl_user_stack){ 0 };
	event->raw = bytes;
	return type->row ? type->fill(&decoder->last, event) : 0;
}

static __attribute__((noinline)) int decode_any(struct wl_decoder *decoder, const void *record,
						size_t size, struct wl_event *event)
{
	bool swap = wl_layout_swaps(decoder->layout);
	struct wl_type *type =
		size < WL_RECORD_MIN_BYTES ? NULL : decoder->types[wl_record_id(record, swap)];

	decoder->last.type = NULL;
	if (type && !type->parsed && wl_type_parse(decoder, type))
		return -ENOMEM;
	if (!type || size < type->min_size)
		return -EBADMSG;
	return decode_as(decoder, type, record, size, swap, event);
}

/* The usual case calls nothing before its end, and so saves no registers. */
int wl_decode(struct wl_decoder *decoder, const void *record, size_t size, struct wl_event *event)
{
	const struct wl_type *type =
		size < WL_RECORD_MIN_BYTES || wl_layout_swaps(decoder->layout) ?
			NULL :
			decoder->types[wl_record_id(record, false)];

	if (unlikely(!type || !type->parsed || size < type->min_size))
		return decode_any(decoder, record, size, event);
	return decode_as(decoder, type, record, size, false, event);
}

void wl_decode_fields(struct wl_decoder *decoder, wl_field_fn emit, void *context)
{
	wl_record_fields(&decoder->last, emit, context);
}
