// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/perfetto/event.h"

#include <errno.h>
#include <stdio.h>

#include "base/text.h"
#include "kernel/flags.h"

enum {
	GENERIC_NAME = 1,
	GENERIC_FIELD = 2,
	VALUE_NAME = 1,
	VALUE_SIGNED = 4,
};

/* A field of a payload, whichever way its type names it. */
struct value {
	struct pb_field field;
	struct pb name; /* empty if only its number is known */
	enum pf_meaning meaning;
	const struct wl_row_field *to;
};

void pf_forget_cpu(struct pf_decoder *decoder, int cpu)
{
	decoder->running[cpu] = (struct wl_event_task){ .tid = WL_NO_TID, .prio = WL_NO_PRIO };
}

static bool next_generic_value(const struct pf_type *type, struct pb *payload, struct value *value)
{
	struct pb_field outer, inner;

	do
		if (!pb_next(payload, &outer))
			return false;
	while (outer.id != GENERIC_FIELD);
	*value = (struct value){ .name = pb_over(outer.bytes.at, 0) };
	while (pb_next(&outer.bytes, &inner)) {
		if (inner.id == VALUE_NAME)
			value->name = inner.bytes;
		else
			value->field = inner;
	}
	value->meaning = value->field.id == VALUE_SIGNED ? PF_SIGNED : PF_UNSIGNED;
	value->to = pf_row_field(type->row, value->name);
	return true;
}

/* Leaves out the name, unless the payload has it. */
static inline bool next_value(const struct pf_decoder *decoder, struct pb *payload,
			      struct value *value)
{
	static const struct pf_field unknown;
	const struct pf_type *type = decoder->type;
	const struct pf_field *field;

	if (unlikely(decoder->item.type == PF_GENERIC))
		return next_generic_value(type, payload, value);
	if (!pb_next(payload, &value->field))
		return false;
	field = value->field.id < type->field_count ? &type->fields[value->field.id] : &unknown;
	value->meaning = field->meaning;
	value->to = field->to;
	return true;
}

static uint64_t number_of(const struct pf_decoder *decoder, const struct value *value)
{
	if (value->meaning != PF_SYMBOL)
		return value->field.number;
	return pf_symbol(&decoder->index->symbols, decoder->item.generation, value->field.number);
}

/* Returns whether the payload has all that the row needs. */
static bool fill(struct pf_decoder *decoder, const struct wl_event_row *row)
{
	struct wl_event *event = &decoder->event;
	struct pb payload = decoder->payload;
	unsigned int seen = 0;
	struct value value;

	wl_event_begin(event, row);
	while (next_value(decoder, &payload, &value)) {
		const struct wl_row_field *to = value.to;

		if (!to || wl_value_is_text(to->value) != value.field.has_bytes)
			continue;
		seen |= 1U << (to - row->fields);
		if (value.field.has_bytes)
			wl_store_text(event, to, (const char *)value.field.bytes.at,
				      pb_size(value.field.bytes), decoder->rooms[to - row->fields]);
		else if (to->value != WL_VALUE_FUNCTION_OFFSET)
			wl_store_number(event, to, number_of(decoder, &value));
	}
	wl_for_each_row_field(field, row) {
		if (seen & 1U << (field - row->fields))
			continue;
		/* A trace that was converted from text may not know priorities. */
		if (field->needed && field->value != WL_VALUE_PRIO &&
		    field->value != WL_VALUE_STRING)
			return false;
		wl_store_absent(event, field);
	}
	wl_event_finish(event, row);
	return true;
}

static void fill_compact(struct pf_decoder *decoder)
{
	const struct pf_item *item = &decoder->item;
	struct wl_event_task *running = &decoder->running[item->cpu], *task;
	struct wl_event *event = &decoder->event;

	event->kind = decoder->type->kind;
	event->tid = running->tid;
	if (item->form == PF_COMPACT_SWITCH) {
		event->sched_switch.prev = *running;
		wl_set_prev_state(event, item->state_or_cpu);
		task = &event->sched_switch.next;
	} else {
		/* Without the preempt count, the flags tell only where the waker was. */
		event->flags = wl_model_flags[item->flags] & WL_CONTEXT_FLAGS;
		event->wakeup.target_cpu =
			item->state_or_cpu < WL_MAX_CPUS ? (int)item->state_or_cpu : -1;
		task = &event->wakeup.task;
	}
	task->tid = WL_MAX(item->pid, WL_NO_TID);
	task->prio = item->prio;
	wl_copy_text(task->comm, sizeof(task->comm), (const char *)decoder->payload.at, item->size);
}

static const struct pf_type *type_of(struct pf_decoder *decoder)
{
	struct pf_types *types = &decoder->index->types;
	const struct pf_item *item = &decoder->item;

	if (item->form != PF_WHOLE)
		return pf_type(types, item->form == PF_COMPACT_SWITCH ? PF_SWITCH : PF_WAKING);
	if (item->type == PF_GENERIC)
		return pf_generic_type(types, pb_find(decoder->payload, GENERIC_NAME).bytes);
	return pf_type(types, item->type);
}

int pf_decode(struct pf_decoder *decoder, const struct pf_item *item, const uint8_t *base,
	      uint64_t kinds)
{
	struct wl_event *event = &decoder->event;
	const struct pf_type *type;

	decoder->item = *item;
	decoder->payload = pb_over(base + item->at, item->size);
	type = decoder->type = type_of(decoder);
	if (!type)
		return -ENOMEM;
	if (type->kind != WL_SWITCH && !(kinds & WL_KIND(type->kind)))
		return 0;
	event->ts_ns = WL_MAX(event->ts_ns, item->ts_ns);
	event->cpu = item->cpu;
	event->tid = WL_MAX(item->pid, WL_NO_TID);
	event->flags = 0;
	event->name = type->name;
	if (item->form != PF_WHOLE)
		fill_compact(decoder);
	else if (!type->row || !fill(decoder, type->row))
		event->kind = WL_OTHER;
	if (event->kind == WL_SWITCH)
		decoder->running[item->cpu] = event->sched_switch.next;
	return 1;
}

static void emit_task(const struct wl_event_task *task, const char *prefix, wl_field_fn emit,
		      void *context)
{
	char name[16];

	snprintf(name, sizeof(name), "%scomm", prefix);
	emit(&(struct wl_field){ name, WL_FIELD_TEXT, 0, task->comm, strlen(task->comm) }, context);
	snprintf(name, sizeof(name), "%spid", prefix);
	emit(&(struct wl_field){ .name = name, .number = task->tid }, context);
	snprintf(name, sizeof(name), "%sprio", prefix);
	if (task->prio != WL_NO_PRIO)
		emit(&(struct wl_field){ .name = name, .number = task->prio }, context);
}

static void emit_compact(const struct pf_decoder *decoder, wl_field_fn emit, void *context)
{
	const struct wl_event *event = &decoder->event;
	struct wl_field other = { .name = "target_cpu", .number = decoder->item.state_or_cpu };

	if (decoder->item.form == PF_COMPACT_WAKING) {
		emit_task(&event->wakeup.task, "", emit, context);
		emit(&other, context);
		return;
	}
	other.name = "prev_state";
	emit_task(&event->sched_switch.prev, "prev_", emit, context);
	emit(&other, context);
	emit_task(&event->sched_switch.next, "next_", emit, context);
}

static void name_value(const struct pf_decoder *decoder, const struct value *value, char *name,
		       size_t size)
{
	const struct pf_type *type = decoder->type;
	uint32_t id = value->field.id;

	if (decoder->item.type == PF_GENERIC)
		wl_copy_text(name, size, (const char *)value->name.at, pb_size(value->name));
	else if (id < type->field_count && type->fields[id].name)
		snprintf(name, size, "%s", type->fields[id].name);
	else
		snprintf(name, size, "field_%u", id);
}

void pf_emit_fields(struct pf_decoder *decoder, wl_field_fn emit, void *context)
{
	struct wl_symbols *symbols = decoder->index->types.trace->symbols;
	struct pb payload = decoder->payload;
	struct value value = { 0 };
	char name[64];

	if (decoder->item.form != PF_WHOLE) {
		emit_compact(decoder, emit, context);
		return;
	}
	while (next_value(decoder, &payload, &value)) {
		struct wl_field field = {
			.name = name,
			.type = value.meaning == PF_SIGNED ? WL_FIELD_SIGNED : WL_FIELD_UNSIGNED,
			.number = number_of(decoder, &value),
		};
		const struct wl_symbol *symbol = value.meaning == PF_SYMBOL && field.number ?
							 wl_symbols_find(symbols, field.number) :
							 NULL;

		if (symbol)
			value.field.bytes = pb_over(symbol->name, strlen(symbol->name));
		if (symbol || value.field.has_bytes) {
			field.type = WL_FIELD_TEXT;
			field.text = (const char *)value.field.bytes.at;
			field.length = pb_size(value.field.bytes);
		}
		name_value(decoder, &value, name, sizeof(name));
		emit(&field, context);
	}
}
