// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/text/columns.h"

#include "read/text/notes.h"

/* TASK_COMM_LEN less the NUL: a colon this early in a line may be part of the task's name. */
#define COMM_CHARS 15
#define LATENCY_COMM_CHARS 8
#define GRAPH_TASK_CHARS 13
#define MAX_COLUMNS_CHARS 512

static bool is_time(char c)
{
	return is_digit(c) || c == '.' || c == ',';
}

static bool is_one_of(char c, const char *set)
{
	for (; *set; set++)
		if (c == *set)
			return true;
	return false;
}

/*
 * See trace_print_lat_fmt(). Older PREEMPT_RT patches add a column, for lazy rescheduling, third.
 * libtraceevent prints the lazy flag by its old meaning, as 'X'. Xenomai's Dovetail prints '*' or
 * '#' where the hardware's interrupts are off, and '~' on its own, out-of-band stage.
 */
static bool parse_flags(struct span text, struct wl_columns *columns)
{
	size_t length = span_length(text);
	const char *context;
	uint64_t depth = 0;

	if (length < 4 || length > 8 || !is_one_of(text.at[0], ".dDbX*#"))
		return false;
	context = text.at + (length > 5 ? 3 : 2);
	if (!is_one_of(*context, ".hHsZz~") ||
	    (context[1] != '.' && !wl_span_hex((struct span){ context + 1, context + 2 }, &depth)))
		return false;
	columns->preempt_count = depth;
	columns->flags = WL_HAS_FLAGS | (is_one_of(text.at[0], "dD*#") ? WL_IN_IRQS_OFF : 0) |
			 (is_one_of(text.at[1], "NnBb") ? WL_NEED_RESCHED : 0) |
			 (text.at[0] == 'X' || is_one_of(text.at[1], "lLbB") ||
					  (length > 5 && text.at[2] == 'L') ?
				  WL_NEED_RESCHED_LAZY :
				  0) |
			 (is_one_of(*context, "hHZ") ? WL_IN_HARDIRQ : 0) |
			 (is_one_of(*context, "sH") ? WL_IN_SOFTIRQ : 0) |
			 (is_one_of(*context, "zZ") ? WL_IN_NMI : 0);
	return true;
}

static bool drop_time(struct span *head, struct wl_columns *columns, bool *ticks)
{
	struct span rest = *head, time;
	uint64_t unit_ns = NS_PER_S;

	/* The latency layout marks a long wait for the next line. */
	if (!span_empty(rest) && is_one_of(rest.end[-1], " +!#*@$"))
		rest.end--;
	if (drop(&rest, "us")) {
		unit_ns = NS_PER_US;
		*head = rest;
	}
	time = drop_while(head, is_time);
	*ticks = unit_ns == NS_PER_S && !span_find(time, ".") &&
		 wl_span_decimal(time, &columns->ts_ns);
	return (*ticks || wl_span_time(time, unit_ns, &columns->ts_ns)) && drop_spaces(head);
}

/* "[000] d..2.", "[000]" or "0d..2." */
static bool drop_cpu(struct span *head, struct wl_columns *columns)
{
	struct span rest = *head;

	/* trace-cmd 3.3 with -R prints "[000]-0x25": the flags, but no preempt count. */
	if (span_starts(drop_while(&rest, is_word), "0x") && drop(&rest, "-") &&
	    span_ends(rest, "]"))
		*head = rest;
	if (!span_ends(*head, "]")) {
		struct span flags = drop_while(head, is_not_space);
		struct span cpu = take_while(&flags, is_digit);

		/* "trace-cmd report -l -R" prints "0-0x25": half of the flags, which is too little.
		 */
		if (!(span_starts(flags, "-0x") || parse_flags(flags, columns)) ||
		    !drop_spaces(head))
			return false;
		if (!span_empty(cpu)) {
			columns->layout = WL_LAYOUT_LATENCY;
			return wl_span_int(cpu, &columns->cpu);
		}
	}
	return drop(head, "]") && wl_span_int(drop_while(head, is_digit), &columns->cpu) &&
	       drop(head, "[") && drop_spaces(head);
}

static bool is_tgid(char c)
{
	return is_digit(c) || c == ' ' || c == '-';
}

/* trace-cmd puts "instance: " before a name that it has padded to the column's width. */
static void take_instance(struct wl_columns *columns, size_t comm_chars)
{
	if (span_length(columns->comm) > comm_chars &&
	    take_until(&columns->comm, ": ", &columns->instance))
		take_spaces(&columns->comm);
	columns->comm_may_be_cut = span_length(columns->comm) == LATENCY_COMM_CHARS &&
				   columns->layout == WL_LAYOUT_LATENCY;
}

/* "sh-7", "sh-7 (  7)", and perf's "sh 7", "sh 7/8" and ":-1 -1" */
static bool parse_task(struct span head, struct wl_columns *columns)
{
	int unnamed;

	if (drop(&head, ")")) {
		wl_span_int(trimmed(drop_while(&head, is_tgid)), &columns->pid);
		if (!drop(&head, "("))
			return false;
		drop_spaces(&head);
	}
	if (!wl_span_int(drop_while(&head, is_digit), &columns->tid))
		return false;
	if (columns->tid == 1 && span_starts(head, ":-1 ")) {
		columns->layout = WL_LAYOUT_PERF;
		columns->tid = WL_NO_TID;
		return true;
	}
	if (drop(&head, "-")) {
		columns->comm = wl_after_arrow(head);
		take_instance(columns, columns->layout == WL_LAYOUT_LATENCY ? LATENCY_COMM_CHARS :
									      COMM_CHARS);
		return true;
	}
	if (drop(&head, "/"))
		wl_span_int(drop_while(&head, is_digit), &columns->pid);
	columns->layout = WL_LAYOUT_PERF;
	/* ":7" stands for a name that perf does not know. */
	if (!span_starts(head, ":") ||
	    !wl_span_int(trimmed((struct span){ head.at + 1, head.end }), &unnamed))
		columns->comm = trimmed(head);
	return span_empty(head) || drop_spaces(&head);
}

/* Read from the right, since a task's name may look like any of the other columns. */
static bool parse_head(struct span head, struct wl_columns *columns)
{
	bool ticks;

	*columns = (struct wl_columns){ .layout = WL_LAYOUT_FTRACE };
	if (!drop_time(&head, columns, &ticks) || !drop_cpu(&head, columns) ||
	    !parse_task(head, columns))
		return false;
	if (ticks)
		columns->layout = WL_LAYOUT_TICKS;
	return true;
}

static bool parse_graph_task(struct span text, struct wl_columns *columns)
{
	struct span task = trimmed(text);
	bool may_be_cut = span_length(task) >= GRAPH_TASK_CHARS;
	int tid;

	if (!wl_span_int(drop_while(&task, is_digit), &tid) || !drop(&task, "-"))
		return false;
	columns->tid = tid;
	columns->comm = task;
	/* print_graph_proc() keeps 7 characters of the name. */
	columns->comm_may_be_cut = may_be_cut || span_length(task) == 7;
	return true;
}

static bool take_graph_cpu(struct span *line, struct wl_columns *columns)
{
	take_spaces(line);
	return wl_span_int(take_while(line, is_digit), &columns->cpu) && take(line, ")");
}

static bool take_graph_time(struct span *line, struct wl_columns *columns)
{
	struct span rest = *line, time = take_while(&rest, is_time);
	bool relative = take(&rest, " us");

	if (!take(&rest, " |") ||
	    !wl_span_time(time, relative ? NS_PER_US : NS_PER_S, &columns->ts_ns))
		return false;
	*line = rest;
	return true;
}

static bool parse_graph(struct span line, struct wl_columns *columns)
{
	struct span rest, column;

	*columns = (struct wl_columns){ .tid = WL_NO_TID };
	if (!take_graph_time(&line, columns) || !take_graph_cpu(&line, columns))
		return false;
	columns->layout = WL_LAYOUT_GRAPH;
	rest = line;
	if (take_until(&rest, " | ", &column) && !span_find(column, "/*") &&
	    parse_graph_task(column, columns))
		line = rest;
	rest = line;
	if (take_until(&rest, " | ", &column) && parse_flags(trimmed(column), columns))
		line = rest;
	columns->body = line;
	return true;
}

enum wl_text_layout wl_columns_parse(struct span line, struct wl_columns *columns)
{
	struct span rest = { line.at, line.at + WL_MIN(span_length(line), MAX_COLUMNS_CHARS) };

	if (!span_empty(line) && is_digit(*line.at) && parse_graph(line, columns))
		return columns->layout;
	rest.at += WL_MIN(span_length(rest), COMM_CHARS);
	while (take_until(&rest, ":", NULL)) {
		if (parse_head((struct span){ line.at, rest.at - 1 }, columns)) {
			columns->body = (struct span){ rest.at, line.end };
			take_spaces(&columns->body);
			return columns->layout;
		}
	}
	columns->layout = WL_LAYOUT_NONE;
	if (take_graph_cpu(&line, columns) && span_find(line, " |  "))
		columns->layout = WL_LAYOUT_UNTIMED;
	return columns->layout;
}

bool wl_columns_parse_switch(struct span line, struct wl_columns *from, struct wl_columns *to)
{
	struct span before;

	*from = (struct wl_columns){ .layout = WL_LAYOUT_GRAPH };
	if (!take_graph_cpu(&line, from))
		return false;
	*to = *from;
	return take_until(&line, " => ", &before) && parse_graph_task(before, from) &&
	       parse_graph_task(line, to);
}
