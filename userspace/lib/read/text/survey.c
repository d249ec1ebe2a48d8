// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/text/survey.h"

#include <errno.h>
#include <inttypes.h>

#include "read/refuse.h"
#include "read/text/gather.h"
#include "read/text/header.h"

struct cpu {
	bool has_events, wrapped;
	uint64_t first_ns, last_ns;
	size_t open_gap; /* 1 + the index of the gap that its next event ends, or 0 */
	int named_tid;	 /* the task whose name was noted last */
	int graph_tid;
};

struct tally {
	uint64_t count, first_line;
};

struct surveyor {
	struct wl_survey *survey;
	struct wl_trace *trace;
	const char *name;
	struct wl_error *error;
	uint64_t line_number, events, latest_ns;
	bool wrapped, in_page, has_ticks, has_untimed, has_indents;
	struct tally foreign; /* lines that are no part of a trace */
	struct tally broken;  /* lines that were events */
	struct tally pending; /* broken ones since the last event: the file may just end there */
	bool pending_is_binary;
	bool interrupted; /* since the last event, lines were cut out or another trace began */
	bool in_wakeup;	  /* between a wakeup tracer's own two lines */
	bool has_switches;
	const char *foreign_format, *undecoded_mail; /* as the other lines suggest */
	struct cpu cpus[WL_MAX_CPUS];
};

static int refuse(const struct surveyor *s, const char *what, int limit, const char *advice)
{
	return wl_fail(s->error, E2BIG, "%s: line %" PRIu64 ": more %s than the limit of %d; %s",
		       s->name, s->line_number, what, limit, advice);
}

static int note_cpus(struct surveyor *s, int64_t count)
{
	if (count > WL_MAX_CPUS)
		return refuse(s, "CPUs", WL_MAX_CPUS, "check that line");
	s->survey->cpus = WL_MAX(s->survey->cpus, (int)count);
	return 0;
}

static void count_lines(struct tally *tally, uint64_t count, uint64_t first_line)
{
	if (!tally->count)
		tally->first_line = first_line;
	tally->count += count;
}

static int add_gap(struct surveyor *s, struct wl_loss_gap gap)
{
	int ret = wl_gaps_add(&s->survey->gaps, gap);

	if (ret == -E2BIG)
		return refuse(s, "gaps", WL_MAX_GAPS, "record again with a larger buffer");
	return ret;
}

/* The gap runs from the CPU's last event to its next. Before its first, the buffer only wrapped. */
static int note_loss(struct surveyor *s, int number, uint64_t count)
{
	int ret = note_cpus(s, (int64_t)number + 1);
	struct cpu *cpu;

	if (ret)
		return ret;
	cpu = &s->cpus[number];
	if (!cpu->has_events) {
		cpu->wrapped = true;
		return 0;
	}
	if (cpu->open_gap) {
		uint64_t *sum = &s->survey->gaps.list.items[cpu->open_gap - 1].count;

		if (__builtin_add_overflow(*sum, count, sum))
			*sum = WL_UNKNOWN;
		return 0;
	}
	ret = add_gap(s, (struct wl_loss_gap){ cpu->last_ns, WL_UNKNOWN, count, number });
	cpu->open_gap = s->survey->gaps.list.count;
	return ret;
}

/* Systrace writes "<1234>" where tracefs writes "<...>". */
static bool is_placeholder(struct span comm)
{
	return span_empty(comm) || (span_starts(comm, "<") && span_ends(comm, ">"));
}

static int note_name(struct surveyor *s, const struct wl_columns *columns)
{
	struct cpu *cpu = &s->cpus[columns->cpu];

	if (columns->tid <= 0 || columns->tid == cpu->named_tid)
		return 0;
	if (WL_MAX(s->trace->comms.count, s->trace->pids.count) > WL_MAX_TASKS)
		return refuse(s, "tasks", WL_MAX_TASKS, "split the file");
	if (columns->pid > 0 && wl_trace_set_process(s->trace, columns->tid, columns->pid))
		return -ENOMEM;
	if (is_placeholder(columns->comm))
		return 0;
	cpu->named_tid = columns->tid;
	if (columns->comm_may_be_cut && wl_trace_comm(s->trace, columns->tid))
		return 0;
	return wl_trace_set_comm(s->trace, columns->tid, columns->comm.at,
				 span_length(columns->comm));
}

/* Of two copies of an event, the top-level buffer's wins, and a tracer's own line loses. */
static void note_origin(struct surveyor *s, const struct wl_text_record *record)
{
	struct wl_text_type *type = record->type;

	if (likely(type->origin == record->origin) || type->kind == WL_STACK ||
	    type->kind == WL_MARKER)
		return;
	if (type->origin && type->origin != wl_origin_tracer && record->origin != wl_origin_tracer)
		wl_note(&s->trace->warnings, "%s: several instances have %s; only one is read",
			s->name, type->name);
	if (!type->origin || type->origin == wl_origin_tracer || record->origin == wl_origin_top)
		type->origin = record->origin;
}

static int note_late(struct surveyor *s, const struct wl_text_record *record)
{
	const struct wl_event *event = &record->event;
	struct wl_late_line *late;

	if (s->survey->late.count == WL_MAX_MOVED_LINES)
		return refuse(s, "lines out of time order", WL_MAX_MOVED_LINES,
			      "give the parts that were joined as separate files");
	late = wl_vec_add(&s->survey->late);
	if (!late)
		return -ENOMEM;
	*late = (struct wl_late_line){ event->ts_ns, record->line.offset, event->tid };
	if (record->columns.layout == WL_LAYOUT_GRAPH && event->tid == WL_NO_TID)
		late->tid = s->cpus[event->cpu].graph_tid;
	return 0;
}

/* Events follow the broken lines, so something is missing between here and the event before. */
static int note_damage(struct surveyor *s, const struct wl_event *event)
{
	struct tally pending = s->pending;

	s->pending.count = 0;
	s->pending_is_binary = false;
	count_lines(s->events ? &s->broken : &s->foreign, pending.count, pending.first_line);
	if (!s->events)
		return 0;
	return add_gap(s, (struct wl_loss_gap){ WL_MIN(s->latest_ns, event->ts_ns),
						WL_MAX(s->latest_ns, event->ts_ns), WL_UNKNOWN,
						event->cpu });
}

static int note_event(struct surveyor *s, const struct wl_text_record *record)
{
	const struct wl_event *event = &record->event;
	struct cpu *cpu = &s->cpus[event->cpu];
	int ret = note_name(s, &record->columns);

	if (!ret && s->pending.count)
		ret = note_damage(s, event);
	/* Where time goes back, the parts are those of different CPUs, and nothing is missing. */
	if (!ret && s->interrupted && event->ts_ns > s->latest_ns)
		ret = add_gap(s, (struct wl_loss_gap){ s->latest_ns, event->ts_ns, WL_UNKNOWN,
						       event->cpu });
	s->interrupted = false;
	if (!ret && event->ts_ns < s->latest_ns)
		ret = note_late(s, record);
	if (cpu->open_gap) {
		struct wl_loss_gap *gap = &s->survey->gaps.list.items[cpu->open_gap - 1];

		gap->until_ns = WL_MAX(gap->from_ns, event->ts_ns);
		cpu->open_gap = 0;
	}
	if (!cpu->has_events || event->ts_ns < cpu->first_ns)
		cpu->first_ns = event->ts_ns;
	cpu->has_events = true;
	cpu->last_ns = event->ts_ns;
	s->latest_ns = WL_MAX(s->latest_ns, event->ts_ns);
	s->has_indents |= record->indent >= 0;
	s->has_switches |= event->kind == WL_SWITCH;
	if (record->origin == wl_origin_tracer)
		s->in_wakeup = event->kind == WL_WAKEUP;
	s->events++;
	note_origin(s, record);
	return ret;
}

static int add_fact(struct surveyor *s, const char *key, struct span value)
{
	const char *text;

	if (span_empty(value) || wl_trace_fact(s->trace, key))
		return 0;
	text = wl_intern(&s->trace->strings, value.at, span_length(value));
	return text ? wl_trace_add_fact(s->trace, key, text) : -ENOMEM;
}

static int note_header(struct surveyor *s, const struct wl_text_header *header)
{
	int ret = note_cpus(s, header->cpus);

	if (header->starts_trace) {
		s->in_page = false;
		if (!s->events)
			s->foreign.count = s->pending.count = 0;
	}
	/* A wakeup tracer keeps one wait, so nothing that is cut out of it can have ended that. */
	if (header->elides && s->in_wakeup)
		wl_note(&s->trace->warnings,
			"%s: lines were cut out of the wait, so its functions are less certain",
			s->name);
	else
		s->interrupted |= s->events && (header->starts_trace || header->elides);
	s->in_wakeup &= !header->starts_trace;
	s->wrapped |= header->wrapped;
	if (header->clock)
		s->survey->clock = header->clock;
	if (!ret && header->preemption)
		ret = add_fact(s, WL_FACT_PREEMPTION, span_of(header->preemption));
	if (!ret)
		ret = add_fact(s, WL_FACT_TRACER, header->tracer);
	return ret ? ret : add_fact(s, WL_FACT_KERNEL, header->kernel);
}

static int note_graph_switch(struct surveyor *s, const struct wl_columns *from,
			     const struct wl_columns *to)
{
	int ret = note_cpus(s, (int64_t)from->cpu + 1);

	if (ret)
		return ret;
	if (s->survey->first_tids[from->cpu] == WL_NO_TID)
		s->survey->first_tids[from->cpu] = from->tid;
	s->cpus[from->cpu].graph_tid = to->tid;
	ret = note_name(s, from);
	return ret ? ret : note_name(s, to);
}

static bool is_binary(const struct wl_line *line)
{
	return line->too_long || memchr(line->text.at, '\0', span_length(line->text));
}

static void note_unreadable(struct surveyor *s, const struct wl_text_record *record)
{
	struct span text = record->line.text;
	bool binary = is_binary(&record->line);
	bool was_event = binary || (record->class == WL_TEXT_BROKEN && record->type) ||
			 span_find(text, "sched_switch:") || span_find(text, "next_pid=") ||
			 span_find(text, "target_cpu=");

	/* The rest of a systrace page is its viewer. */
	if (span_starts(text, "</script>") || span_starts(text, "<!DOCTYPE") ||
	    span_starts(text, "<html"))
		s->in_page = true;
	if (s->in_page)
		return;
	s->pending_is_binary |= binary;
	if (!s->events && !s->foreign_format)
		s->foreign_format = wl_foreign_format(text.at, span_length(text));
	if (!s->undecoded_mail)
		s->undecoded_mail = wl_undecoded_mail(text.at, span_length(text));
	s->has_ticks |= record->columns.layout == WL_LAYOUT_TICKS;
	s->has_untimed |= record->columns.layout == WL_LAYOUT_UNTIMED;
	count_lines(was_event ? &s->pending : &s->foreign, record->line_count, s->line_number);
}

static int note_record(struct surveyor *s, const struct wl_text_record *record)
{
	struct span text = record->line.text;
	struct wl_text_header header;
	struct wl_columns from, to;
	uint64_t count;
	int cpu, ret;

	if (record->class == WL_TEXT_EVENT) {
		ret = note_cpus(s, (int64_t)record->event.cpu + 1);
		return ret ? ret : note_event(s, record);
	}
	if (record->class == WL_TEXT_PERF_LOST)
		return note_loss(s, record->event.cpu, record->event.lost.count);
	if (record->class == WL_TEXT_NO_EVENT)
		return 0;
	if (record->class == WL_TEXT_NO_COLUMNS && !record->line.too_long) {
		if (wl_text_parse_loss(text, &cpu, &count))
			return note_loss(s, cpu, count);
		if (wl_columns_parse_switch(text, &from, &to))
			return note_graph_switch(s, &from, &to);
		if (wl_text_parse_header(text, &header))
			return note_header(s, &header);
	}
	note_unreadable(s, record);
	return 0;
}

static int fail_without_events(const struct surveyor *s)
{
	const char *refusal = s->undecoded_mail		?:
				      s->foreign_format ?:
				      wl_foreign_tracer(wl_trace_fact(s->trace, WL_FACT_TRACER));

	if (refusal)
		return wl_fail(s->error, ENOTSUP, "%s: %s", s->name, refusal);
	if (s->has_ticks)
		return wl_fail(s->error, ENOTSUP,
			       "%s: its clock (counter, uptime or x86-tsc) does not count "
			       "nanoseconds; record again after `echo mono >trace_clock`",
			       s->name);
	if (s->has_untimed)
		return wl_fail(s->error, ENOTSUP,
			       "%s: function_graph text without timestamps; save it again after "
			       "`echo funcgraph-abstime >trace_options`",
			       s->name);
	return wl_fail(
		s->error, ENODATA,
		"%s: not in a format that whylate reads, or without events; give a trace.dat, "
		"a perf.data, a Perfetto trace, or the text of tracefs, `trace-cmd report` or `perf script`, "
		"with sched_switch and sched_wakeup",
		s->name);
}

static void report(struct surveyor *s)
{
	struct wl_notes *warnings = &s->trace->warnings;

	if (s->pending_is_binary)
		count_lines(&s->broken, s->pending.count, s->pending.first_line);
	else if (s->pending.count)
		wl_note(warnings, "%s: cut short at line %" PRIu64 ", which is left out", s->name,
			s->pending.first_line);
	if (s->broken.count)
		wl_note(&s->trace->damage,
			"%s: %" PRIu64 " damaged line%s, from line %" PRIu64
			"; results cover the rest",
			s->name, s->broken.count, s->broken.count == 1 ? "" : "s",
			s->broken.first_line);
	if (s->foreign.count)
		wl_note(warnings,
			"%s: skipped %" PRIu64
			" line%s that could not be parsed, from line %" PRIu64,
			s->name, s->foreign.count, s->foreign.count == 1 ? "" : "s",
			s->foreign.first_line);
	if (s->has_indents)
		wl_note(warnings,
			"%s: plain `trace-cmd report` leaves out some callers; "
			"give the trace.dat, or use `trace-cmd report -N`",
			s->name);
}

static int compare_late(const void *left, const void *right)
{
	const struct wl_late_line *a = left, *b = right;

	return a->ts_ns != b->ts_ns ? WL_ORDER(a->ts_ns, b->ts_ns) : WL_ORDER(a->offset, b->offset);
}

static void conclude(struct surveyor *s)
{
	struct wl_survey *survey = s->survey;

	/* The header does not say which buffers wrapped. */
	for (const struct cpu *cpu = s->cpus; cpu < s->cpus + survey->cpus; cpu++)
		if (cpu->has_events && (cpu->wrapped || s->wrapped))
			survey->covered_from_ns = WL_MAX(survey->covered_from_ns, cpu->first_ns);
	wl_vec_sort(&survey->late, compare_late);
	wl_gaps_sort(&survey->gaps);
	report(s);
}

int wl_survey_run(struct wl_survey *survey, struct wl_text_record *record, struct wl_lines *lines,
		  struct wl_text_types *types, struct wl_error *error)
{
	struct surveyor *s = calloc(1, sizeof(*s));
	int ret = 0;

	if (!s)
		return wl_fail_memory(error);
	s->survey = survey;
	s->trace = record->trace;
	s->name = lines->input->name;
	s->error = error;
	s->line_number = 1;
	for (int cpu = 0; cpu < WL_MAX_CPUS; cpu++)
		survey->first_tids[cpu] = s->cpus[cpu].graph_tid = WL_NO_TID;
	while (!ret && (ret = wl_text_read_record(record, lines, types, error)) > 0) {
		ret = note_record(s, record);
		if (types->by_spelling.count > WL_MAX_TEXT_TYPES)
			ret = refuse(s, "event types", WL_MAX_TEXT_TYPES,
				     "check that it is a trace");
		s->line_number += record->line_count;
	}
	if (!ret && (!s->events || (s->undecoded_mail && !s->has_switches)))
		ret = fail_without_events(s);
	if (!ret)
		conclude(s);
	free(s);
	return ret == -ENOMEM ? wl_fail_memory(error) : ret;
}

void wl_survey_free(struct wl_survey *survey)
{
	wl_vec_free(&survey->late);
	wl_gaps_free(&survey->gaps);
}
