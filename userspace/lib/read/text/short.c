// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/text/short.h"

#include "read/text/notes.h"

static bool is_signed_digit(char c)
{
	return is_digit(c) || c == '-';
}

/* "sh:7 [120]" */
static bool split_short_task(struct wl_text_fields *fields, struct span text,
			     const char *const names[3])
{
	struct span prio, tid;

	if (!drop(&text, "]"))
		return false;
	prio = drop_while(&text, is_signed_digit);
	if (!drop(&text, " ["))
		return false;
	tid = drop_while(&text, is_digit);
	if (!drop(&text, ":"))
		return false;
	wl_text_fields_add(fields, names[0], text);
	wl_text_fields_add(fields, names[1], tid);
	wl_text_fields_add(fields, names[2], prio);
	return true;
}

static const char *const task_names[] = { "comm", "pid", "prio" };
static const char *const prev_names[] = { "prev_comm", "prev_pid", "prev_prio" };
static const char *const next_names[] = { "next_comm", "next_pid", "next_prio" };

/* Either name may hold an arrow too. */
static bool split_short_switch(struct wl_text_fields *fields, struct span body)
{
	struct span next = body;

	while (take_until(&next, " ==> ", NULL)) {
		struct span prev = { body.at, next.at - strlen(" ==> ") };
		struct span state = drop_while(&prev, is_not_space);

		/* Linux 2.6.32: "task sh:7 [120] (S) ==> cat:8 [120]" */
		if (span_starts(state, "(") && drop(&state, ")") && take(&prev, "task "))
			state.at++;
		if (drop(&prev, " ") && split_short_task(fields, prev, prev_names)) {
			wl_text_fields_add(fields, "prev_state", state);
			return split_short_task(fields, next, next_names);
		}
	}
	return false;
}

/* "sh:7 [120] success=1 CPU:000", or in Linux 2.6.32 "task sh:7 [120] success=1 [000]" */
static bool split_short_wakeup(struct wl_text_fields *fields, struct span text)
{
	bool old = span_ends(text, "]") && take(&text, "task ") && drop(&text, "]");
	struct span cpu = drop_while(&text, is_digit);

	if (!drop(&text, old ? " [" : " CPU:"))
		return false;
	drop(&text, " success=1");
	if (drop(&text, " success=0"))
		wl_text_fields_add(fields, "success", span_of("0"));
	/* The plugin of perf 6.1 and older looks for that field in kernels that have none. */
	drop(&text, "<CANT FIND FIELD success>");
	if (!split_short_task(fields, text, task_names))
		return false;
	wl_text_fields_add(fields, "target_cpu", cpu);
	return true;
}

bool wl_text_split_short(struct wl_text_record *record)
{
	enum wl_kind kind = record->event.kind;

	if (kind == WL_SWITCH && span_ends(record->body, "]"))
		return split_short_switch(&record->fields, record->body);
	return (kind == WL_WAKING || kind == WL_WAKEUP || kind == WL_WAKEUP_NEW) &&
	       split_short_wakeup(&record->fields, record->body);
}

struct tracer_task {
	struct span tid, prio, state;
};

/* "82: 89:R ". The priority is on the kernel's scale, in an unsigned byte. */
static bool take_tracer_task(struct span *text, struct tracer_task *task)
{
	task->tid = take_while(text, is_digit);
	if (span_empty(task->tid) || !take(text, ":"))
		return false;
	take_spaces(text);
	task->prio = take_while(text, is_signed_digit);
	if (span_is(task->prio, "255"))
		task->prio = span_of("-1");
	if (!take(text, ":"))
		return false;
	task->state = take_while(text, is_not_space);
	take_spaces(text);
	return true;
}

static void add_tracer_task(struct wl_text_fields *fields, const char *const names[3],
			    struct span comm, const struct tracer_task *task)
{
	if (!span_is(comm, "<...>"))
		wl_text_fields_add(fields, names[0], comm);
	wl_text_fields_add(fields, names[1], task->tid);
	wl_text_fields_add(fields, names[2], task->prio);
}

const char *wl_text_split_tracer(struct wl_text_record *record, struct span body)
{
	struct wl_text_fields *fields = &record->fields;
	struct tracer_task prev, next;
	struct span cpu;
	bool is_switch;

	if (!take_tracer_task(&body, &prev))
		return NULL;
	is_switch = take(&body, "==> [");
	if ((!is_switch && !take(&body, "+ [")) || !take_until(&body, "]", &cpu) ||
	    !take_spaces(&body) || !take_tracer_task(&body, &next))
		return NULL;
	record->split = true;
	body = wl_before_arrow(body);
	if (!is_switch) {
		add_tracer_task(fields, task_names, body, &next);
		wl_text_fields_add(fields, "target_cpu", cpu);
		return "sched_wakeup";
	}
	add_tracer_task(fields, prev_names, record->columns.comm, &prev);
	wl_text_fields_add(fields, "prev_state", prev.state);
	add_tracer_task(fields, next_names, body, &next);
	return "sched_switch";
}
