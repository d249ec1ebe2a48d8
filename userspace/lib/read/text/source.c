// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * A text trace as a source. A pass merges four things that are each in time order: the lines as
 * they stand, the lines that stand too late, the gaps, and the returns of function_graph's leaves.
 */
#include <errno.h>

#include "read/format.h"
#include "read/text/gather.h"
#include "read/text/payload.h"
#include "read/text/survey.h"

/* How many levels of trace-cmd's indentation are followed. */
#define MAX_INDENT 64

struct cursor {
	struct wl_lines lines;
	struct wl_text_record record;
	bool loaded; /* @record is an event that has yet to be yielded */
};

struct cpu {
	int graph_tid;
	uint64_t indented[MAX_INDENT]; /* the last call at each level */
};

struct text_source {
	struct wl_source source;
	struct wl_input input;
	struct wl_text_types types;
	struct wl_survey survey;
	struct cpu *cpus;
	struct cursor main, late;
	uint64_t latest_ns; /* of @main */
	size_t next_late;
	WL_VEC(struct wl_event) returns; /* one per CPU at most */
	struct wl_event made;		 /* a gap or a return */
};

static struct text_source *text_of(struct wl_source *source)
{
	return container_of(source, struct text_source, source);
}

static int text_start(struct wl_source *source, const struct wl_query *query,
		      struct wl_error *error)
{
	struct text_source *text = text_of(source);

	/* Finding out what a line is takes most of the work of decoding it: all are yielded. */
	(void)query;
	(void)error;
	wl_lines_seek(&text->main.lines, 0);
	text->main.loaded = text->late.loaded = false;
	text->latest_ns = text->next_late = text->survey.gaps.next = text->returns.count = 0;
	for (int cpu = 0; cpu < source->cpus; cpu++)
		text->cpus[cpu] = (struct cpu){ .graph_tid = text->survey.first_tids[cpu] };
	source->events = source->bytes_done = 0;
	return 0;
}

/* The survey has checked the CPUs, but the file may have been rewritten since. */
static bool is_event(const struct text_source *text, const struct wl_text_record *record)
{
	return record->class == WL_TEXT_EVENT && record->event.cpu < text->source.cpus;
}

static bool is_copy(const struct wl_text_record *record)
{
	return record->type->origin && record->type->origin != record->origin;
}

/* Adds what a line leaves to the lines before it. */
static void complete(struct text_source *text, struct wl_text_record *record)
{
	struct wl_event *event = &record->event;
	struct cpu *cpu = &text->cpus[event->cpu];

	if (record->columns.layout == WL_LAYOUT_GRAPH && event->tid == WL_NO_TID)
		event->tid =
			event->kind == WL_SWITCH ? event->sched_switch.prev.tid : cpu->graph_tid;
	if (record->indent >= 0 && record->indent < MAX_INDENT) {
		cpu->indented[record->indent] = event->call.ip;
		if (record->indent)
			event->call.parent_ip = cpu->indented[record->indent - 1];
	}
}

static int load_main(struct text_source *text, struct wl_error *error)
{
	struct wl_text_record *record = &text->main.record;
	struct wl_columns from, to;

	while (!text->main.loaded) {
		int ret = wl_text_read_record(record, &text->main.lines, &text->types, error);

		if (ret <= 0)
			return ret;
		if (record->class == WL_TEXT_NO_COLUMNS &&
		    wl_columns_parse_switch(record->line.text, &from, &to) &&
		    to.cpu < text->source.cpus)
			text->cpus[to.cpu].graph_tid = to.tid;
		if (!is_event(text, record))
			continue;
		complete(text, record);
		text->main.loaded = record->event.ts_ns >= text->latest_ns && !is_copy(record);
		text->latest_ns = WL_MAX(text->latest_ns, record->event.ts_ns);
	}
	text->source.bytes_done = record->line.offset;
	return 0;
}

static int load_late(struct text_source *text, struct wl_error *error)
{
	struct wl_text_record *record = &text->late.record;

	while (!text->late.loaded && text->next_late < text->survey.late.count) {
		const struct wl_late_line *late = &text->survey.late.items[text->next_late++];
		int ret;

		wl_lines_seek(&text->late.lines, late->offset);
		ret = wl_text_read_record(record, &text->late.lines, &text->types, error);
		if (ret <= 0)
			return ret;
		record->event.ts_ns = late->ts_ns;
		record->event.tid = late->tid;
		text->late.loaded = is_event(text, record) && !is_copy(record);
	}
	return 0;
}

/* NULL at the end. Of equal times, the main cursor's stood first in the file. */
static struct cursor *earlier_cursor(struct text_source *text)
{
	if (text->late.loaded &&
	    (!text->main.loaded || text->late.record.event.ts_ns < text->main.record.event.ts_ns))
		return &text->late;
	return text->main.loaded ? &text->main : NULL;
}

/*
 * The first return that is due before @next, which may be NULL. Timestamps are rounded and
 * durations are not, so a return may have to move up to the next event of its CPU.
 */
static struct wl_event *due_return(struct text_source *text, const struct wl_event *next)
{
	struct wl_event *first = NULL;

	wl_vec_for_each(event, &text->returns) {
		if (next && event->cpu == next->cpu)
			event->ts_ns = WL_MIN(event->ts_ns, next->ts_ns);
		if ((!next || event->ts_ns <= next->ts_ns) &&
		    (!first || event->ts_ns < first->ts_ns))
			first = event;
	}
	return first;
}

static int add_return(struct text_source *text, const struct wl_text_record *record)
{
	struct wl_event *event = wl_vec_add(&text->returns);

	if (!event)
		return -ENOMEM;
	*event = record->event;
	event->kind = WL_RETURN;
	event->name = "ftrace:funcgraph_exit";
	event->ts_ns += record->leaf_ns;
	event->comm = NULL;
	event->raw = NULL;
	event->stack.depth = event->user_stack.depth = 0;
	return 0;
}

static int text_next(struct wl_source *source, const struct wl_event **event,
		     struct wl_error *error)
{
	struct text_source *text = text_of(source);
	struct wl_event *next, *leaf;
	struct cursor *cursor;
	int ret = load_main(text, error);

	if (ret || (ret = load_late(text, error)))
		return ret;
	cursor = earlier_cursor(text);
	next = cursor ? &cursor->record.event : NULL;
	leaf = due_return(text, next);
	*event = &text->made;
	if (wl_gaps_take(&text->survey.gaps,
			 leaf ? leaf->ts_ns :
			 next ? next->ts_ns :
				WL_UNKNOWN,
			 &text->made))
		return 1;
	if (leaf) {
		text->made = *leaf;
		*leaf = text->returns.items[--text->returns.count];
	} else if (cursor) {
		if (cursor->record.leaf_ns != WL_UNKNOWN && add_return(text, &cursor->record))
			return wl_fail_memory(error);
		cursor->loaded = false;
		*event = next;
	} else {
		return 0;
	}
	source->events++;
	return 1;
}

static void text_fields(struct wl_source *source, const struct wl_event *event, wl_field_fn emit,
			void *context)
{
	(void)source;
	if (event->raw)
		wl_text_emit_fields((struct wl_text_record *)event->raw, emit, context);
}

static void free_text(struct text_source *text)
{
	wl_text_types_free(&text->types);
	wl_survey_free(&text->survey);
	wl_vec_free(&text->returns);
	free(text->cpus);
	free(text);
}

static void text_close(struct wl_source *source)
{
	wl_input_close(&text_of(source)->input);
	free_text(text_of(source));
}

/* Anything may stand above a trace, so all that is mostly text is given a try. */
static bool text_probe(const void *head, size_t size)
{
	const unsigned char *bytes = head;
	size_t controls = 0;

	size = WL_MIN(size, 256);
	for (size_t i = 0; i < size; i++)
		controls += bytes[i] < '\t';
	return controls <= size / 64;
}

bool wl_text_is_trace(const void *head, size_t size)
{
	struct span text = { head, (const char *)head + size }, line;
	struct wl_columns columns;

	if (span_find(text, "# tracer: ") || span_find(text, "TRACE:\n") ||
	    span_find(text, "<title>Android System Trace"))
		return true;
	while (take_until(&text, "\n", &line))
		if (wl_columns_parse(trimmed(line), &columns))
			return true;
	return false;
}

static int text_open(struct wl_trace *trace, const struct wl_input *input,
		     struct wl_source **source, struct wl_error *error)
{
	static const struct wl_source_ops ops = { text_start, text_next, text_fields, text_close };
	struct text_source *text = calloc(1, sizeof(*text));
	int ret;

	if (!text)
		return wl_fail_memory(error);
	text->input = *input;
	text->types.strings = &trace->strings;
	text->main.record.trace = text->late.record.trace = trace;
	wl_lines_init(&text->main.lines, &text->input);
	wl_lines_init(&text->late.lines, &text->input);
	ret = wl_survey_run(&text->survey, &text->main.record, &text->main.lines, &text->types,
			    error);
	if (!ret) {
		text->cpus = calloc(text->survey.cpus, sizeof(*text->cpus));
		ret = text->cpus ? 0 : wl_fail_memory(error);
	}
	if (ret) {
		free_text(text);
		return ret;
	}
	text->source = (struct wl_source){ .ops = &ops,
					   .format = "text",
					   .clock = text->survey.clock,
					   .cpus = text->survey.cpus,
					   .covered_from_ns = text->survey.covered_from_ns,
					   .bytes_total = input->size };
	*source = &text->source;
	return 0;
}

const struct wl_format wl_text_format = { text_probe, text_open };
