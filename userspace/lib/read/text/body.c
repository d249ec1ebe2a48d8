// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/text/body.h"

#include <stdio.h>

#include "read/text/notes.h"
#include "read/text/payload.h"
#include "read/text/short.h"

#define GRAPH_INDENT 2
#define MAX_NOTE_TRIES 12
/* trace-cmd pads "function:" to its column, and then indents by the depth that it infers. */
#define TRACE_CMD_PADDING 13
#define TRACE_CMD_INDENT 3

static bool is_symbol(char c)
{
	return is_word(c) || c == '.' || c == '$';
}

static bool is_event_name(char c)
{
	return is_symbol(c) || c == ':' || c == '-' || c == '/' || c == '=';
}

static bool set_type(struct wl_text_record *record, struct wl_text_types *types, struct span name)
{
	if (span_empty(name) || span_length(name) > WL_MAX_TYPE_CHARS)
		return false;
	record->type = wl_text_type(types, name);
	if (!record->type) {
		record->out_of_memory = true;
		return false;
	}
	record->event.kind = record->type->kind;
	record->event.name = record->type->name;
	return true;
}

static bool set_call(struct wl_text_record *record, struct wl_text_types *types,
		     struct span function, struct span parent)
{
	record->split = true;
	record->event.call.ip = wl_text_symbol(record, function);
	record->event.call.parent_ip = span_is(parent, "0") ? 0 : wl_text_symbol(record, parent);
	record->event.call.depth = -1;
	return !span_empty(function) && set_type(record, types, span_of("function_call"));
}

/* "vfs_read <-ksys_read", or "vfs_read" alone. Either may have an offset, module and address. */
static bool parse_call(struct wl_text_record *record, struct wl_text_types *types, struct span text)
{
	struct span function, rest = text, name = take_while(&rest, is_symbol);

	if (span_empty(name))
		return false;
	if (take_until(&text, " <-", &function)) {
		/* The func-args option adds the arguments. */
		if (span_starts(rest, "("))
			function = name;
		take(&text, "- ");
		return !span_empty(text) &&
		       set_call(record, types, function, wl_before_arrow(text));
	}
	/* One word is also what is left of any line that is cut short. */
	if (record->line.unterminated || !(span_empty(rest) || span_starts(rest, "+0x") ||
					   span_starts(rest, " [") || span_starts(rest, " <")))
		return false;
	return set_call(record, types, text, (struct span){ 0 });
}

/* tracefs prints "sys_futex(uaddr: 7f00, op: 80)" and "sys_futex -> 0x0". */
static bool parse_system_call(struct wl_text_record *record, struct wl_text_types *types,
			      struct span text)
{
	char name[WL_MAX_TYPE_CHARS + 1];
	struct span call;
	bool entering;

	if (!take(&text, "sys_"))
		return false;
	call = take_while(&text, is_word);
	entering = take(&text, "(");
	if (entering ? !drop(&text, ")") : !take(&text, " -> "))
		return false;
	snprintf(name, sizeof(name), "sys_%s_%.*s", entering ? "enter" : "exit",
		 (int)span_length(call), call.at);
	record->body = text;
	return set_type(record, types, span_of(name)) && wl_text_decode(record);
}

/* The function of a closing brace, where a comment gives it: "name" or "name = 0x0". */
static struct span returning_function(struct span text)
{
	struct span name = { 0 };

	if (take(&text, " /* "))
		name = take_while(&text, is_symbol);
	return span_starts(text, "=") ? (struct span){ 0 } : name;
}

/* Takes the duration column, "+ 12.345 us |", and the indentation. Returns the depth. */
static int take_graph_depth(struct span *text, uint64_t *duration_ns)
{
	struct span rest = *text, column;
	const char *start;

	*duration_ns = 0;
	if (take_until(&rest, "|", &column) && !span_find(column, "/*")) {
		*text = rest;
		column = trimmed(column);
		if (drop(&column, " us"))
			wl_span_time(drop_while(&column, is_not_space), NS_PER_US, duration_ns);
	}
	take(text, "  ");
	start = text->at;
	take_spaces(text);
	return (int)(text->at - start) / GRAPH_INDENT;
}

/* "name() {", "name();" or "}". Newer tools add arguments, and the caller in a comment. */
static bool parse_graph_call(struct wl_text_record *record, struct wl_text_types *types,
			     struct span text, int depth, uint64_t duration_ns)
{
	struct span function;

	if (take(&text, "}")) {
		record->split = true;
		record->event.call.ip = wl_text_symbol(record, returning_function(text));
		record->event.call.depth = depth;
		return set_type(record, types, span_of("funcgraph_exit"));
	}
	if (!take_until(&text, "(", &function) ||
	    !set_call(record, types, function, (struct span){ 0 }))
		return false;
	record->event.call.depth = depth;
	if (span_find(text, ") {") || span_find(text, "*/ {"))
		return true;
	record->leaf_ns = duration_ns;
	return span_find(text, ");") || span_find(text, "*/;");
}

/* After "function:", "funcgraph_entry:" and the like. @text starts with its padding. */
static bool parse_named_call(struct wl_text_record *record, struct wl_text_types *types,
			     struct span text)
{
	size_t padding = span_length(text) - span_length(record->body);
	struct wl_text_fields *fields = &record->fields;
	uint64_t duration_ns;
	int depth;

	if (span_starts(record->body, "ip=")) {
		wl_text_fields_split(fields, record->body);
		return set_call(record, types, wl_text_field(fields, "ip"),
				wl_text_field(fields, "parent_ip"));
	}
	if (span_starts(record->body, "func=")) {
		wl_text_fields_split(fields, record->body);
		record->split = true;
		record->event.call.ip = wl_text_symbol(record, wl_text_field(fields, "func"));
		return wl_span_int(wl_text_field(fields, "depth"), &record->event.call.depth);
	}
	if (span_find(text, "|")) {
		depth = take_graph_depth(&text, &duration_ns);
		return parse_graph_call(record, types, text, depth, duration_ns);
	}
	/* What "trace-cmd report -N" and perf make of a graph: "--> name (3)", "<-- name (3)". */
	text = record->body;
	if (take(&text, "--> ") || take(&text, "<-- ")) {
		record->split = true;
		record->event.call.ip = wl_text_symbol(record, take_while(&text, is_not_space));
		return drop(&text, ")") &&
		       wl_span_int(drop_while(&text, is_digit), &record->event.call.depth);
	}
	if (!parse_call(record, types, text))
		return false;
	if (!record->event.call.parent_ip && padding >= TRACE_CMD_PADDING &&
	    (padding - TRACE_CMD_PADDING) % TRACE_CMD_INDENT == 0)
		record->indent = (int)(padding - TRACE_CMD_PADDING) / TRACE_CMD_INDENT;
	return true;
}

/* trace-cmd prints the writer's address first: "tracing_mark_write: text", "ip=... buf=text". */
static struct span marker_text(struct span name, struct span body)
{
	if (!span_is(name, "tracing_mark_write"))
		take_until(&body, span_starts(body, "ip=") ? " buf=" : ": ", NULL);
	return body;
}

static bool take_event_name(struct span *text, struct span *name)
{
	struct span rest = *text;

	*name = take_while(&rest, is_event_name);
	/* The sym-offset option applies to the writer of a marker too. */
	if (span_starts(rest, "+0x")) {
		if (!span_ends(take_while(&rest, is_not_space), ":"))
			return false;
	} else if (!drop(name, ":")) {
		return false;
	}
	*text = rest;
	return true;
}

static bool parse_event(struct wl_text_record *record, struct wl_text_types *types,
			struct span text)
{
	const char *tracer_event;
	struct span name;

	record->body = text;
	if (span_starts(text, "<stack trace"))
		return set_type(record, types, span_of("kernel_stack")) && wl_text_decode(record);
	if (span_starts(text, "<user stack trace"))
		return set_type(record, types, span_of("user_stack"));
	if (span_starts(text, "#") && span_find(text, " timer_latency "))
		return set_type(record, types, span_of("timerlat")) && wl_text_decode(record);
	tracer_event = wl_text_split_tracer(record, text);
	if (tracer_event) {
		record->origin = wl_origin_tracer;
		return set_type(record, types, span_of(tracer_event)) && wl_text_decode(record);
	}
	if (!take_event_name(&text, &name))
		return parse_system_call(record, types, text) ||
		       (record->columns.layout != WL_LAYOUT_GRAPH &&
			parse_call(record, types, text));
	if (!set_type(record, types, name))
		return false;
	record->body = trimmed(text);
	if (WL_KIND(record->event.kind) & WL_CALL_KINDS)
		return parse_named_call(record, types, text);
	if (record->event.kind == WL_MARKER)
		record->body = marker_text(name, record->body);
	return wl_text_decode(record);
}

static enum wl_text_record_class verdict(bool parsed)
{
	return parsed ? WL_TEXT_EVENT : WL_TEXT_BROKEN;
}

/* function_graph prints other events as comments, and a marker as a comment without a name. */
static enum wl_text_record_class parse_graph(struct wl_text_record *record,
					     struct wl_text_types *types, struct span text)
{
	uint64_t duration_ns;
	struct span rest, name;
	int depth;

	if (span_starts(trimmed(text), "==========>") || span_starts(trimmed(text), "<=========="))
		return WL_TEXT_NO_EVENT;
	depth = take_graph_depth(&text, &duration_ns);
	if (!take(&text, "/*"))
		return verdict(parse_graph_call(record, types, text, depth, duration_ns));
	if (!drop(&text, "*/") && !span_find(text, "stack trace>"))
		return WL_TEXT_BROKEN;
	rest = text = trimmed(text);
	if (parse_event(record, types, text))
		return WL_TEXT_EVENT;
	record->body = text;
	return verdict(!take_event_name(&rest, &name) &&
		       set_type(record, types, span_of("print")) && wl_text_decode(record));
}

static enum wl_text_record_class parse_perf(struct wl_text_record *record,
					    struct wl_text_types *types, struct span text)
{
	if (take(&text, "PERF_RECORD_LOST lost ")) {
		if (!wl_span_decimal(text, &record->event.lost.count))
			record->event.lost.count = WL_UNKNOWN;
		return WL_TEXT_PERF_LOST;
	}
	if (span_starts(text, "PERF_RECORD_"))
		return WL_TEXT_NO_EVENT;
	/* The sample's period. */
	take_while(&text, is_digit);
	take_spaces(&text);
	if (!parse_event(record, types, text))
		return WL_TEXT_BROKEN;
	/* perf's own ids are those of its pid namespace, and -1 for a task that has exited. */
	if (record->event.kind == WL_SWITCH)
		record->event.tid = record->event.sched_switch.prev.tid;
	return WL_TEXT_EVENT;
}

static bool recall(struct wl_text_record *record, const struct wl_known_call *call,
		   struct span text)
{
	if (!call->type || call->length != span_length(text) ||
	    memcmp(call->text, text.at, call->length) != 0)
		return false;
	record->type = call->type;
	record->split = true;
	record->event.kind = WL_CALL;
	record->event.name = call->type->name;
	record->event.call.ip = call->ip;
	record->event.call.parent_ip = call->parent_ip;
	record->event.call.depth = -1;
	return true;
}

static enum wl_text_record_class parse_ftrace(struct wl_text_record *record,
					      struct wl_text_types *types, struct span text)
{
	size_t length = span_length(text);
	struct wl_known_call *call =
		&types->calls[wl_hash_bytes(text.at, length) % ARRAY_SIZE(types->calls)];
	const struct wl_event *event = &record->event;

	if (recall(record, call, text))
		return WL_TEXT_EVENT;
	/* A wakeup tracer's caller, without frame pointers. */
	if (span_is(text, "0"))
		return WL_TEXT_NO_EVENT;
	if (!parse_event(record, types, text))
		return WL_TEXT_BROKEN;
	if (event->kind == WL_CALL && event->call.parent_ip && length <= sizeof(call->text)) {
		*call = (struct wl_known_call){ .ip = event->call.ip,
						.parent_ip = event->call.parent_ip,
						.type = record->type,
						.length = length };
		memcpy(call->text, text.at, length);
	}
	return WL_TEXT_EVENT;
}

static void parse_text(struct wl_text_record *record, struct wl_text_types *types, struct span text)
{
	record->body = text;
	record->type = NULL;
	record->split = false;
	record->fields.count = 0;
	record->leaf_ns = WL_UNKNOWN;
	record->indent = -1;
	if (record->columns.layout == WL_LAYOUT_GRAPH)
		record->class = parse_graph(record, types, text);
	else if (record->columns.layout == WL_LAYOUT_PERF)
		record->class = parse_perf(record, types, text);
	else
		record->class = parse_ftrace(record, types, text);
}

/* Two lines that have run together are damage: the second is no note. */
static bool parse_before_note(struct wl_text_record *record, struct wl_text_types *types,
			      struct span text)
{
	struct span rest = text;
	struct wl_columns columns;
	const char *note;

	/* Up to the event's name, wide spaces are only padding. */
	take_until(&rest, record->columns.layout == WL_LAYOUT_GRAPH ? "/* " : ":", NULL);
	take_spaces(&rest);
	for (int i = 0; i < MAX_NOTE_TRIES && (note = wl_next_note(&rest)); i++) {
		parse_text(record, types, (struct span){ text.at, note });
		if (record->class == WL_TEXT_EVENT)
			return !wl_columns_parse((struct span){ note, text.end }, &columns);
	}
	return false;
}

void wl_text_parse_body(struct wl_text_record *record, struct wl_text_types *types)
{
	struct span text = wl_without_annotations(record->columns.body);

	parse_text(record, types, text);
	if (likely(record->class != WL_TEXT_BROKEN) ||
	    (!record->type && record->columns.layout != WL_LAYOUT_GRAPH))
		return;
	if (!parse_before_note(record, types, text))
		parse_text(record, types, text);
}
