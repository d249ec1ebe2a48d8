// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/text/payload.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "kernel/flags.h"
#include "read/text/notes.h"
#include "read/text/short.h"

static bool is_system_call(const struct wl_text_record *record)
{
	return record->type->is_system_call;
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

/* As the event's own format has it, which trace-cmd follows: "seq:12 context:0 timer_latency:932"
 */
static bool split_raw_timerlat(struct wl_text_record *record, struct span body)
{
	static const char *const names[] = { "seqnum", "context", "timer_latency" };

	for (size_t i = 0; i < ARRAY_SIZE(names) && take_until(&body, ":", NULL); i++)
		wl_text_fields_add(&record->fields, names[i], take_while(&body, is_digit));
	return true;
}

/* "#12 context irq timer_latency 932 ns" */
static bool split_timerlat(struct wl_text_record *record)
{
	struct span body = record->body, number, context, latency;

	if (span_starts(body, "seq:"))
		return split_raw_timerlat(record, body);
	if (!take(&body, "#") || !take_until(&body, " context ", &number) ||
	    !take_until(&body, " timer_latency ", &context) || !take_until(&body, " ns", &latency))
		return false;
	context = trimmed(context);
	wl_text_fields_add(&record->fields, "seqnum", trimmed(number));
	wl_text_fields_add(&record->fields, "context",
			   span_of(span_is(context, "irq")    ? "0" :
				   span_is(context, "thread") ? "1" :
								"2"));
	wl_text_fields_add(&record->fields, "timer_latency", trimmed(latency));
	return true;
}

/* "local_timer:236 start 1.000002000 duration 5000 ns". An NMI has no name and no number. */
static bool split_noise(struct wl_text_record *record)
{
	const struct wl_row_field *named = &record->type->row->fields[2];
	struct span body = record->body, duration, start, number;

	if (!drop(&body, " ns"))
		return false;
	duration = drop_while(&body, is_digit);
	if (!drop(&body, " duration "))
		return false;
	start = drop_while(&body, is_not_space);
	if (!drop(&body, "start "))
		return false;
	drop_spaces(&body);
	number = drop_while(&body, is_digit);
	if (named->name && drop(&body, ":")) {
		wl_text_fields_add(&record->fields, named[0].name, body);
		wl_text_fields_add(&record->fields, named[1].name, number);
	}
	wl_text_fields_add(&record->fields, "start", start);
	wl_text_fields_add(&record->fields, "duration", duration);
	return true;
}

/* "work struct=00c0ffee function=f workqueue=events", "work struct 00c0ffee: function f" */
static bool split_work(struct wl_text_record *record)
{
	struct span body = record->body, work;

	if (!take(&body, "work struct") || !(take(&body, "=") || take(&body, " ")))
		return false;
	work = take_while(&body, is_not_space);
	drop(&work, ":");
	wl_text_fields_add(&record->fields, "work", work);
	take_spaces(&body);
	if (take(&body, "function "))
		wl_text_fields_add(&record->fields, "function", body);
	else
		wl_text_fields_split(&record->fields, body);
	return true;
}

/* "254,0 WS () 2048 + 8 [0]" */
static bool split_disk(struct wl_text_record *record)
{
	struct span body = record->body;
	uint64_t major, minor;

	if (!wl_span_decimal(take_while(&body, is_digit), &major) || !take(&body, ",") ||
	    !wl_span_decimal(take_while(&body, is_digit), &minor))
		return false;
	snprintf(record->device, sizeof(record->device), "%" PRIu32,
		 (uint32_t)(major << WL_MINOR_BITS | minor));
	wl_text_fields_add(&record->fields, "dev", span_of(record->device));
	wl_text_fields_add(&record->fields, "text", trimmed(body));
	return true;
}

/* The events that are not printed as "name=value". */
static bool split_prose(struct wl_text_record *record)
{
	switch (record->event.kind) {
	case WL_NMI:
		return split_nmi(record);
	case WL_TIMERLAT:
		return split_timerlat(record);
	case WL_NOISE:
		return split_noise(record);
	case WL_WORK_QUEUED:
	case WL_WORK_ENTRY:
	case WL_WORK_EXIT:
		return split_work(record);
	case WL_DISK_DONE:
		return split_disk(record);
	default:
		return wl_text_split_short(record);
	}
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
	else if (!split_prose(record))
		wl_text_fields_split(fields, record->body);
}

/* trace-cmd prints a timer's function as "hrtimer_wakeup/0x0", or "hrtimer_wakeup (0xffff...)". */
static struct span without_offset(struct span function)
{
	const char *end = span_find(function, "/") ?: span_find(function, " (0x");

	return (struct span){ function.at, end ? end : function.end };
}

/* Old kernels print "x" and "D|N". trace-cmd uses their letters for all, and so "W" for "I". */
static char state_of_letters(struct span text)
{
	if (*text.at == 'x')
		return 'X';
	if (span_is(text, "W") || span_is(text, "D|N"))
		return 'I';
	return (char)(*text.at && strchr("R" WL_STATE_LETTERS, *text.at) ? *text.at : '?');
}

/* trace-cmd prints "FUTEX_WAIT|FUTEX_PRIVATE_FLAG". The flags are of no use here. */
static bool read_futex_op(struct span text, uint64_t *number)
{
	static const char *const ops[] = { "WAIT",	     "WAKE",	    "FD",
					   "REQUEUE",	     "CMP_REQUEUE", "WAKE_OP",
					   "LOCK_PI",	     "UNLOCK_PI",   "TRYLOCK_PI",
					   "WAIT_BITSET",    "WAKE_BITSET", "WAIT_REQUEUE_PI",
					   "CMP_REQUEUE_PI", "LOCK_PI2" };
	struct span op = take_while(&text, is_word);

	for (*number = 0; *number < ARRAY_SIZE(ops); ++*number)
		if (span_is(op, ops[*number]))
			return true;
	return false;
}

/* The arguments of a system call are in hexadecimal, with or without "0x". */
static bool read_number(const struct wl_text_record *record, struct span text, uint64_t *number)
{
	bool negative = take(&text, "-");
	bool is_hex = span_starts(text, "0x") || is_system_call(record);

	if (take(&text, "FUTEX_"))
		return read_futex_op(text, number);
	/* The "fields" option prints "0x1c (28)". */
	if (is_hex && span_ends(text, ")") && take_until(&text, " (", NULL)) {
		text.end--;
		negative = take(&text, "-");
		is_hex = false;
	}

	if (!(is_hex ? wl_span_hex(text, number) : wl_span_decimal(text, number)))
		return false;
	if (negative)
		*number = -*number;
	return true;
}

static bool is_in_range(enum wl_value value, uint64_t number)
{
	switch (value) {
	case WL_VALUE_TID:
		return number <= INT32_MAX;
	case WL_VALUE_CPU:
		return number < WL_MAX_CPUS;
	case WL_VALUE_PRIO:
		return (int64_t)number == (int)number;
	default:
		return true;
	}
}

/* Returns whether @text makes sense as a value of @field. */
static bool store(struct wl_text_record *record, const struct wl_row_field *field, struct span text)
{
	struct wl_event *event = &record->event;
	uint64_t number = 0;

	if (field->value == WL_VALUE_STRING)
		text = wl_before_arrow(text);
	if (wl_value_is_text(field->value)) {
		wl_store_text(event, field, text.at, span_length(text),
			      record->rooms[field - record->type->row->fields]);
		return true;
	}
	if (span_empty(text))
		return false;
	switch (field->value) {
	case WL_VALUE_UNUSED:
		break;
	case WL_VALUE_TIME:
		if (span_find(text, ".") ? !wl_span_time(text, NS_PER_S, &number) :
					   !read_number(record, text, &number))
			return false;
		break;
	case WL_VALUE_POINTER:
		text = take_while(&text, is_not_space);
		/* A static object may be printed as its symbol, and any as "(____ptrval____)". */
		if (!wl_span_hex(text, &number))
			number = wl_hash_bytes(text.at, span_length(text));
		break;
	case WL_VALUE_FUNCTION_OFFSET:
		/* The bare offset, as `trace-cmd report -R` prints it, names nothing. */
		if (read_number(record, text, &number))
			return true;
		/* fall through */
	case WL_VALUE_FUNCTION:
		number = wl_text_symbol(record, without_offset(text));
		break;
	case WL_VALUE_LATE_CAUSE:
		if (!read_number(record, text, &number))
			number = span_is(text, "timer")	  ? WL_LATE_TIMER :
				 span_is(text, "preempt") ? WL_LATE_PREEMPTED :
							    WL_LATE_WOKEN;
		break;
	case WL_VALUE_PREV_STATE:
		if (read_number(record, text, &number))
			break;
		event->sched_switch.prev_state = state_of_letters(text);
		event->sched_switch.preempted = span_is(text, "R+");
		return true;
	default:
		if (!read_number(record, text, &number) || !is_in_range(field->value, number))
			return false;
	}
	wl_store_number(event, field, number);
	return true;
}

/* Tools print some numbers by name. That is no damage, unless it is a task's or a CPU's. */
static bool may_be_a_word(const struct wl_row_field *field, struct span text)
{
	return field->value != WL_VALUE_TID && field->value != WL_VALUE_PRIO &&
	       field->value != WL_VALUE_CPU && !span_find(text, " ");
}

static bool fill(struct wl_text_record *record, const struct wl_event_row *row)
{
	wl_event_begin(&record->event, row);
	wl_for_each_row_field(field, row) {
		struct span text = wl_text_field(&record->fields, field->name);

		if (!text.at && field->printed)
			text = wl_text_field(&record->fields, field->printed);
		if (text.at && store(record, field, text))
			continue;
		if (field->needed || (text.at && !may_be_a_word(field, text)))
			return false;
		wl_store_absent(&record->event, field);
	}
	wl_event_finish(&record->event, row);
	return true;
}

bool wl_text_decode(struct wl_text_record *record)
{
	const struct wl_event_row *row = record->type->row;

	/* A stack stands on the lines that follow. */
	if (record->event.kind == WL_STACK)
		record->split = true;
	if (!row || row->kind == WL_STACK || row->kind == WL_USER_STACK)
		return true;
	split(record);
	return fill(record, row);
}

/* Where the kernel prints a number as a word, or in hexadecimal without saying so. */
static bool stored_number(const struct wl_text_record *record, const struct wl_text_field *field,
			  uint64_t *number)
{
	const struct wl_event *event = &record->event;

	if (event->kind == WL_SWITCH && span_is(field->name, "prev_state")) {
		*number = wl_prev_state_bits(event);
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

/* Where the kernel prints a field under another name than it stores. */
static struct span stored_name(const struct wl_text_record *record, struct span printed)
{
	static const struct {
		const char *event, *printed, *stored;
	} names[] = {
		{ "sched:sched_process_fork", "comm", "parent_comm" },
		{ "sched:sched_process_fork", "pid", "parent_pid" },
		{ "irq:tasklet_", "function", "func" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (span_is(printed, names[i].printed) &&
		    wl_starts_with(record->event.name, names[i].event))
			return span_of(names[i].stored);
	return printed;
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
		field.name = stored_name(record, field.name);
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
