// SPDX-License-Identifier: LGPL-2.1-or-later
/* From an event's fields to the model's event, and to typed fields. */
#include "base/text.h"
#include "decode/decoder.h"
#include "read/text/record.h"

/* PWR_EVENT_EXIT */
#define IDLE_EXIT UINT32_MAX

uint64_t wl_text_symbol(struct wl_text_record *record, struct span name)
{
	uint64_t address;

	if (span_empty(name))
		return 0;
	address = wl_symbols_address(record->trace->symbols, name.at, span_length(name));
	record->out_of_memory |= !address;
	return address;
}

static bool is_system_call(const struct wl_text_record *record)
{
	return wl_starts_with(record->event.name, "syscalls:");
}

/* "perf_event_nmi_handler() delta_ns: 1200 handled: 1" */
static bool split_nmi(struct wl_text_record *record)
{
	struct span body = record->body, handler;

	if (!take_until(&body, "() delta_ns: ", &handler))
		return false;
	wl_text_fields_add(&record->fields, "handler", handler);
	wl_text_fields_add(&record->fields, "delta_ns", take_while(&body, is_digit));
	if (take(&body, " handled: "))
		wl_text_fields_add(&record->fields, "handled", body);
	return true;
}

static void split(struct wl_text_record *record)
{
	struct wl_text_fields *fields = &record->fields;
	struct span body = record->body;

	if (record->split)
		return;
	record->split = true;
	if (record->event.kind == WL_MARKER)
		wl_text_fields_add(fields, "buf", body);
	else if (is_system_call(record) && span_starts(body, "0x"))
		wl_text_fields_add(fields, "ret", body);
	else if (is_system_call(record) && !span_find(body, "="))
		wl_text_fields_split_arguments(fields, body);
	else if (wl_starts_with(record->event.name, "ipi:ipi_e") && take(&body, "(") &&
		 drop(&body, ")"))
		wl_text_fields_add(fields, "reason", body);
	else if (!(record->event.kind == WL_NMI && split_nmi(record)) &&
		 !wl_text_split_short(record))
		wl_text_fields_split(fields, record->body);
}

static void set_irq_name(struct wl_text_record *record, struct span name)
{
	if (!name.at)
		return;
	wl_copy_text(record->irq_name, sizeof(record->irq_name), name.at, span_length(name));
	record->event.irq.name = record->irq_name;
}

static bool decode_irq(struct wl_text_record *record)
{
	const struct wl_text_fields *fields = &record->fields;
	struct wl_event *event = &record->event;

	if (record->type->vector) {
		event->irq.name = record->type->vector;
		return wl_span_int(wl_text_field(fields, "vector"), &event->irq.number);
	}
	if (wl_starts_with(event->name, "ipi:")) {
		set_irq_name(record, wl_text_field(fields, "reason"));
		event->irq.number = -1;
		return event->irq.name;
	}
	set_irq_name(record, wl_text_field(fields, "name"));
	return wl_span_int(wl_text_field(fields, "irq"), &event->irq.number);
}

static bool decode_softirq(struct wl_text_record *record)
{
	struct wl_event *event = &record->event;

	if (!wl_span_int(wl_text_field(&record->fields, "vec"), &event->irq.number))
		return false;
	event->irq.name = wl_softirq_name(event->irq.number);
	set_irq_name(record, wl_text_field(&record->fields, "action"));
	return true;
}

/* trace-cmd prints a timer's function as "hrtimer_wakeup/0x0". */
static struct span without_offset(struct span function)
{
	const char *slash = span_find(function, "/");

	return (struct span){ function.at, slash ? slash : function.end };
}

static bool decode_timer(struct wl_text_record *record)
{
	struct wl_text_fields *fields = &record->fields;
	struct wl_event *event = &record->event;
	struct span id = fields->count ? fields->items[0].value : (struct span){ 0 };
	bool is_tasklet = wl_starts_with(event->name, "irq:");

	if (span_empty(id))
		return false;
	/* A static timer's address may be printed as its symbol, and any as "(____ptrval____)". */
	if (!wl_span_hex(id, &event->timer.id))
		event->timer.id = wl_hash_bytes(id.at, span_length(id));
	if (is_tasklet)
		wl_text_field_rename(fields, "function", "func");
	event->timer.function = wl_text_symbol(
		record, without_offset(wl_text_field(fields, is_tasklet ? "func" : "function")));
	if (event->kind == WL_TIMER_START) {
		bool whole =
			wl_span_decimal(wl_text_field(fields, "expires"), &event->timer.expires_ns);

		if (!wl_span_decimal(wl_text_field(fields, "softexpires"),
				     &event->timer.softexpires_ns))
			event->timer.softexpires_ns = event->timer.expires_ns;
		return whole;
	}
	if (event->kind == WL_TIMER_ENTRY)
		return wl_span_decimal(wl_text_field(fields, "now"), &event->timer.now_ns);
	return true;
}

static bool decode_idle(struct wl_text_record *record)
{
	struct span text = wl_text_field(&record->fields, "state");
	uint64_t state = IDLE_EXIT;

	if (!span_is(text, "-1") && !wl_span_decimal(text, &state))
		return false;
	record->event.idle.entering = (uint32_t)state != IDLE_EXIT;
	record->event.idle.state = (int)state;
	return wl_text_field(&record->fields, "cpu_id").at;
}

bool wl_text_decode(struct wl_text_record *record)
{
	const struct wl_text_fields *fields = &record->fields;
	struct wl_event *event = &record->event;

	switch (event->kind) {
	case WL_OTHER:
	case WL_YIELD:
	case WL_PAGE_FAULT:
	case WL_FUTEX_EXIT:
		return true;
	case WL_STACK:
		record->split = true;
		return true;
	case WL_MARKER:
		event->marker.text = record->body.at;
		event->marker.length = span_length(record->body);
		return true;
	default:
		split(record);
	}
	switch (event->kind) {
	case WL_IRQ_ENTRY:
	case WL_IRQ_EXIT:
		return decode_irq(record);
	case WL_SOFTIRQ_ENTRY:
	case WL_SOFTIRQ_EXIT:
		return decode_softirq(record);
	case WL_NMI:
		event->nmi.handler = wl_text_symbol(record, wl_text_field(fields, "handler"));
		return wl_span_decimal(wl_text_field(fields, "delta_ns"), &event->nmi.duration_ns);
	case WL_TIMER_START:
	case WL_TIMER_CANCEL:
	case WL_TIMER_ENTRY:
	case WL_TIMER_EXIT:
	case WL_CALLBACK_ENTRY:
	case WL_CALLBACK_EXIT:
		return decode_timer(record);
	case WL_FUTEX_ENTRY: {
		uint64_t number;

		event->futex.op = wl_span_hex(wl_text_field(fields, "op"), &number) ?
					  (int)(number & 0x7f) :
					  -1;
		event->futex.has_timeout =
			wl_span_hex(wl_text_field(fields, "utime"), &number) && number;
		return true;
	}
	case WL_BLOCKED_REASON:
		event->blocked_reason.caller =
			wl_text_symbol(record, wl_text_field(fields, "caller"));
		event->blocked_reason.iowait = span_is(wl_text_field(fields, "iowait"), "1");
		return wl_span_int(wl_text_field(fields, "pid"), &event->blocked_reason.tid);
	case WL_IDLE:
		return decode_idle(record);
	case WL_IRQS_OFF:
	case WL_IRQS_ON:
		event->irqs.ip = wl_text_symbol(record, wl_text_field(fields, "caller"));
		return true;
	default:
		return wl_text_decode_tasks(record);
	}
}

/* Where the kernel prints a number as a word, or in hexadecimal without saying so. */
static bool stored_number(const struct wl_text_record *record, const struct wl_text_field *field,
			  uint64_t *number)
{
	const struct wl_event *event = &record->event;

	if (event->kind == WL_SWITCH && span_is(field->name, "prev_state")) {
		*number = wl_text_state_bits(event);
		return !is_digit(*field->value.at) && event->sched_switch.prev_state != '?';
	}
	if (event->kind == WL_IRQ_EXIT && span_is(field->name, "ret")) {
		*number = span_is(field->value, "handled");
		return span_ends(field->value, "handled");
	}
	return is_system_call(record) && wl_span_hex(field->value, number);
}

/* "trace-cmd report -R" prints some functions as addresses, which --kallsyms may know. */
static struct span function_name(struct wl_text_record *record, struct span printed)
{
	const struct wl_symbol *symbol = NULL;
	uint64_t address;

	if (span_starts(printed, "0x") && wl_span_hex(printed, &address))
		symbol = wl_symbols_find(record->trace->symbols, address);
	return symbol ? span_of(symbol->name) : printed;
}

void wl_text_emit_fields(struct wl_text_record *record, wl_field_fn emit, void *context)
{
	split(record);
	for (size_t i = 0; i < record->fields.count; i++) {
		struct wl_text_field field = record->fields.items[i];
		char name[64];
		struct wl_field stored = { .name = name, .type = WL_FIELD_UNSIGNED };

		/* A softirq's name is printed, but not stored. */
		if (span_is(field.name, "action") && wl_starts_with(record->event.name, "irq:"))
			continue;
		if (span_is(field.name, "function"))
			field.value = function_name(record, without_offset(field.value));
		if (!stored_number(record, &field, &stored.number)) {
			wl_text_field_emit(&field, emit, context);
			continue;
		}
		wl_copy_text(name, sizeof(name), field.name.at, span_length(field.name));
		if (span_is(field.name, "ret"))
			stored.type = WL_FIELD_SIGNED;
		emit(&stored, context);
	}
}
