// SPDX-License-Identifier: GPL-2.0-or-later
#include "render/event_line.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

#define PIECE_BYTES 1024
#define SECONDS_COLUMNS 6
#define TASK_COLUMNS 22
/* No count is this large: such a number is an address or a mask. */
#define SMALLEST_HEX (UINT64_C(1) << 62)

void event_lines_flush(struct event_lines *lines)
{
	if (!lines->failed && fwrite(lines->buffer, 1, lines->used, stdout) != lines->used)
		lines->failed = true;
	lines->used = 0;
}

static inline char *room(struct event_lines *lines, size_t size)
{
	if (unlikely(lines->used + size > sizeof(lines->buffer)))
		event_lines_flush(lines);
	return lines->buffer + lines->used;
}

static inline void put_bytes(struct event_lines *lines, const char *bytes, size_t size)
{
	memcpy(room(lines, size), bytes, size);
	lines->used += size;
}

static inline void put(struct event_lines *lines, const char *literal)
{
	put_bytes(lines, literal, strlen(literal));
}

/* Returns how many bytes it wrote. */
static size_t put_escaped(struct event_lines *lines, const char *text, size_t length)
{
	size_t total = 0;

	while (length) {
		size_t piece = WL_MIN(length, PIECE_BYTES), size;
		char *out;

		/* Keep a UTF-8 sequence in one piece. */
		while (piece < length && piece < PIECE_BYTES + 3 && (text[piece] & 0xc0) == 0x80)
			piece++;
		out = room(lines, WL_ESCAPED_SIZE(piece));
		size = lines->json ? wl_escape_json(out, text, piece) :
				     wl_escape_terminal(out, text, piece);
		lines->used += size;
		total += size;
		text += piece;
		length -= piece;
	}
	return total;
}

static size_t put_text(struct event_lines *lines, const char *text, size_t length)
{
	put_bytes(lines, "\"", lines->json);
	length = put_escaped(lines, text, length);
	put_bytes(lines, "\"", lines->json);
	return lines->json ? length + 2 : length;
}

static size_t put_string(struct event_lines *lines, const char *text)
{
	return put_text(lines, text, strlen(text));
}

/* For a name that lasts as long as the trace. The same few come over and over. */
static inline size_t put_name(struct event_lines *lines, const char *name)
{
	struct spelling *known =
		&lines->spellings[wl_hash_mix(0, (uintptr_t)name) % ARRAY_SIZE(lines->spellings)];
	size_t length;

	if (likely(known->name == name)) {
		memcpy(room(lines, sizeof(known->text)), known->text, sizeof(known->text));
		lines->used += known->length;
		return known->length;
	}
	length = put_string(lines, name);
	/* Unless a flush has just taken part of it. */
	if (length <= sizeof(known->text) && length <= lines->used) {
		memcpy(known->text, lines->buffer + lines->used - length, length);
		known->length = length;
		known->name = name;
	}
	return length;
}

/* Exactly three digits. */
static inline void write_triple(char *out, uint32_t number)
{
	out[0] = (char)('0' + number / 100);
	out[1] = (char)('0' + number / 10 % 10);
	out[2] = (char)('0' + number % 10);
}

/* At least @width characters, filled on the left. Returns how many. */
static inline size_t put_padded(struct event_lines *lines, uint64_t number, size_t width, char fill)
{
	const size_t max_digits = 20;
	char *out = room(lines, max_digits);
	size_t digits = 1;

	for (uint64_t power = 10; digits < max_digits && number >= power; power *= 10)
		digits++;
	width = WL_MAX(width, digits);
	memset(out, fill, max_digits);
	for (out += width; digits--; number /= 10)
		*--out = (char)('0' + number % 10);
	lines->used += width;
	return width;
}

static size_t put_signed(struct event_lines *lines, int64_t number)
{
	if (number < 0)
		put(lines, "-");
	return (number < 0) +
	       put_padded(lines, number < 0 ? -(uint64_t)number : (uint64_t)number, 0, 0);
}

static void put_unsigned(struct event_lines *lines, uint64_t number)
{
	if (lines->json || number < SMALLEST_HEX)
		put_padded(lines, number, 0, 0);
	else
		lines->used += sprintf(room(lines, 24), "0x%" PRIx64, number);
}

static void put_seconds(struct event_lines *lines, uint64_t ns, size_t width)
{
	uint32_t fraction = ns % NS_PER_S;
	char *out;

	put_padded(lines, ns / NS_PER_S, width, ' ');
	out = room(lines, 10);
	out[0] = '.';
	write_triple(out + 1, fraction / 1000000);
	write_triple(out + 4, fraction / 1000 % 1000);
	write_triple(out + 7, fraction % 1000);
	lines->used += 10;
}

static void put_function(struct event_lines *lines, uint64_t address)
{
	const struct wl_symbol *symbol =
		address ? wl_symbols_get(lines->trace->symbols, address) : NULL;

	if (symbol)
		put_name(lines, symbol->name);
	else
		put(lines, lines->json ? "null" : "?");
}

static void put_key(struct event_lines *lines, const char *name)
{
	if (!lines->json)
		put(lines, " ");
	else if (!lines->first_field)
		put(lines, ",");
	lines->first_field = false;
	put_string(lines, name);
	put_bytes(lines, lines->json ? ":" : "=", 1);
}

static void put_field(const struct wl_field *field, void *context)
{
	struct event_lines *lines = context;
	const struct wl_event *event = lines->event;

	put_key(lines, field->name);
	if (event->kind == WL_SWITCH && !lines->json && !strcmp(field->name, "prev_state")) {
		put_bytes(lines, &event->sched_switch.prev_state, 1);
		put_bytes(lines, "+", event->sched_switch.preempted);
	} else if (field->type == WL_FIELD_TEXT) {
		/* A marker's own newline is no part of what it says. */
		bool trim = event->kind == WL_MARKER && field->length &&
			    field->text[field->length - 1] == '\n';

		put_text(lines, field->text, field->length - trim);
	} else if (field->type == WL_FIELD_SIGNED) {
		put_signed(lines, (int64_t)field->number);
	} else {
		put_unsigned(lines, field->number);
	}
}

/* Innermost first, as the kernel prints one. */
static void put_stack(struct event_lines *lines, const char *key, const struct wl_event *event,
		      bool user)
{
	unsigned int depth = user ? event->user_stack.depth : event->stack.depth;

	put_key(lines, key);
	put(lines, "[");
	for (unsigned int i = 0; i < depth; i++) {
		if (i)
			put(lines, lines->json ? "," : " <- ");
		if (user)
			put_string(lines, event->user_stack.frames[i].function);
		else
			put_function(lines, event->stack.ips[i]);
	}
	put(lines, "]");
}

static void put_call(struct event_lines *lines, const struct wl_event *event)
{
	bool has_parent = event->kind == WL_CALL && (lines->json || event->call.parent_ip);

	if (lines->json)
		put_key(lines, "function");
	else
		put(lines, " ");
	put_function(lines, event->call.ip);
	if (has_parent && lines->json)
		put(lines, ",\"parent\":");
	else if (has_parent)
		put(lines, " <- ");
	if (has_parent)
		put_function(lines, event->call.parent_ip);
	if (event->call.depth >= 0) {
		put_key(lines, "depth");
		put_signed(lines, event->call.depth);
	}
}

static void put_lost(struct event_lines *lines, const struct wl_event *event)
{
	const char *unknown = lines->json ? "null" : "unknown";

	put_key(lines, "count");
	if (event->lost.count == WL_UNKNOWN)
		put(lines, unknown);
	else
		put_unsigned(lines, event->lost.count);
	put_key(lines, lines->json ? "until_ns" : "until");
	if (event->lost.until_ns == WL_UNKNOWN)
		put(lines, lines->json ? "null" : "end");
	else if (lines->json)
		put_unsigned(lines, event->lost.until_ns);
	else
		put_seconds(lines, event->lost.until_ns, 0);
}

static void put_fields(struct event_lines *lines, const struct wl_event *event)
{
	struct wl_source *source = lines->trace->source;

	lines->event = event;
	lines->first_field = true;
	if (WL_KIND(event->kind) & WL_CALL_KINDS)
		put_call(lines, event);
	else if (event->kind == WL_LOST)
		put_lost(lines, event);
	else if (event->kind == WL_STACK)
		put_stack(lines, "caller", event, false);
	else if (event->kind != WL_USER_STACK)
		source->ops->fields(source, event, put_field, lines);
	lines->first_field = false;
}

/* Interrupts off, reschedule due, context and preempt count, in the letters of tracefs. */
static void put_flags(struct event_lines *lines, const struct wl_event *event)
{
	unsigned int flags = event->flags;
	char text[] = "....  ";

	if (flags & WL_IN_IRQS_OFF)
		text[0] = 'd';
	if (flags & WL_NEED_RESCHED)
		text[1] = 'N';
	if (flags & WL_IN_NMI)
		text[2] = 'z';
	else if (flags & WL_IN_HARDIRQ)
		text[2] = 'h';
	else if (flags & WL_IN_SOFTIRQ)
		text[2] = 's';
	if (event->preempt_count)
		text[3] = "0123456789abcdef"[event->preempt_count & 0xf];
	put_bytes(lines, flags & WL_HAS_FLAGS ? text : "     ", 5);
}

static void put_text_head(struct event_lines *lines, const struct wl_event *event,
			  const struct wl_task_id *task)
{
	size_t width = 0;

	put_seconds(lines, event->ts_ns, SECONDS_COLUMNS);
	put(lines, " [");
	put_padded(lines, event->cpu, 3, '0');
	put(lines, "] ");
	if (task->tid != WL_NO_TID) {
		width = put_name(lines, task->comm) + strlen("[]");
		put(lines, "[");
		width += put_signed(lines, task->tid);
		if (task->ns_tid) {
			put(lines, "/");
			width += 1 + put_signed(lines, task->ns_tid);
		}
		put(lines, "]");
	}
	memset(room(lines, TASK_COLUMNS + 1), ' ', TASK_COLUMNS + 1);
	lines->used += TASK_COLUMNS + 1 - WL_MIN(width, TASK_COLUMNS);
	put_flags(lines, event);
}

static void put_json_head(struct event_lines *lines, const struct wl_event *event,
			  const struct wl_task_id *task)
{
	put(lines, "{\"ts_ns\":");
	put_unsigned(lines, event->ts_ns);
	put(lines, ",\"cpu\":");
	put_signed(lines, event->cpu);
	if (event->kind != WL_LOST) {
		put(lines, ",\"tid\":");
		put_signed(lines, task->tid);
		if (task->ns_tid) {
			put(lines, ",\"ns_tid\":");
			put_signed(lines, task->ns_tid);
		}
		put(lines, ",\"comm\":");
		put_name(lines, task->comm);
	}
	put(lines, ",\"event\":");
}

const char *event_name(const struct wl_event *event)
{
	if (event->kind == WL_CALL)
		return CALL_EVENT;
	return event->kind == WL_LOST ? "lost" : event->name;
}

void event_lines_add(struct event_lines *lines, const struct wl_event *event,
		     const struct wl_task_id *task, bool late)
{
	if (lines->json)
		put_json_head(lines, event, task);
	else
		put_text_head(lines, event, task);
	put_name(lines, event_name(event));
	if (lines->json)
		put(lines, ",\"fields\":{");
	put_fields(lines, event);
	put_bytes(lines, "}", lines->json);
	if (event->stack.depth && event->kind != WL_STACK)
		put_stack(lines, "stack", event, false);
	if (event->user_stack.depth)
		put_stack(lines, "user_stack", event, true);
	if (late)
		put(lines, lines->json ? ",\"late\":true" : " (late)");
	put_bytes(lines, "}", lines->json);
	put(lines, "\n");
}
