// SPDX-License-Identifier: LGPL-2.1-or-later
/* The events that name tasks, in the spellings of the kernel, trace-cmd and perf. */
#include "base/text.h"
#include "read/text/record.h"

/* By bit, since Linux 4.14. The next bit means "preempted". */
static const char states[] = "SDTtXZPI";
#define PREEMPTED_BIT 0x100
/* Before Linux 4.14. The bit for "preempted" was above all of these, and moved as they grew. */
#define OLD_DEAD 0x40
#define OLD_PARKED 0x200
#define OLD_IDLE 0x402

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

static void set_comm(struct wl_event_task *task, struct span comm)
{
	if (comm.at)
		wl_copy_text(task->comm, sizeof(task->comm), comm.at, span_length(comm));
}

static bool read_task(const struct wl_text_fields *fields, const char *const names[3],
		      struct wl_event_task *task)
{
	set_comm(task, wl_text_field(fields, names[0]));
	if (!wl_span_int(wl_text_field(fields, names[2]), &task->prio))
		task->prio = WL_NO_PRIO;
	return wl_span_int(wl_text_field(fields, names[1]), &task->tid) && task->tid >= 0;
}

/* A raw state comes without the kernel's version, but the common values never clashed. */
static char state_of_bits(uint64_t bits)
{
	if (bits == OLD_IDLE)
		return 'I';
	if (bits == OLD_PARKED)
		return 'P';
	if (bits == OLD_DEAD)
		return 'X';
	return (char)(bits % PREEMPTED_BIT ? states[__builtin_ctzll(bits)] : 'R');
}

/* Old kernels print "x" and "D|N". trace-cmd uses their letters for all, and so "W" for "I". */
static char state_of_letters(struct span text)
{
	if (*text.at == 'x')
		return 'X';
	if (span_is(text, "W") || span_is(text, "D|N"))
		return 'I';
	return (char)(*text.at && (*text.at == 'R' || strchr(states, *text.at)) ? *text.at : '?');
}

uint64_t wl_text_state_bits(const struct wl_event *event)
{
	const char *state = strchr(states, event->sched_switch.prev_state);

	if (state)
		return UINT64_C(1) << (state - states);
	return event->sched_switch.preempted ? PREEMPTED_BIT : 0;
}

static bool decode_switch(const struct wl_text_fields *fields, struct wl_event *event)
{
	struct span state = wl_text_field(fields, "prev_state");
	uint64_t bits;

	if (span_empty(state))
		return false;
	if (span_starts(state, "0x") ? wl_span_hex(state, &bits) : wl_span_decimal(state, &bits)) {
		event->sched_switch.prev_state = state_of_bits(bits);
		event->sched_switch.preempted = bits && event->sched_switch.prev_state == 'R';
	} else {
		event->sched_switch.prev_state = state_of_letters(state);
		event->sched_switch.preempted = span_is(state, "R+");
	}
	/* The last field shows that the id before it is whole. */
	return read_task(fields, prev_names, &event->sched_switch.prev) &&
	       read_task(fields, next_names, &event->sched_switch.next) &&
	       event->sched_switch.next.prio != WL_NO_PRIO;
}

static bool decode_wakeup(const struct wl_text_fields *fields, struct wl_event *event)
{
	struct span cpu =
		wl_text_field(fields, event->kind == WL_MIGRATE ? "dest_cpu" : "target_cpu");
	int *target_cpu = &event->wakeup.target_cpu;

	/* Old kernels also trace the attempt to wake a task that is awake. */
	if (span_is(wl_text_field(fields, "success"), "0"))
		event->kind = WL_OTHER;
	*target_cpu = -1;
	if (cpu.at &&
	    (!wl_span_int(cpu, target_cpu) || *target_cpu < 0 || *target_cpu >= WL_MAX_CPUS))
		return false;
	return read_task(fields, task_names, &event->wakeup.task) &&
	       event->wakeup.task.prio != WL_NO_PRIO;
}

static bool decode_fork(struct wl_text_fields *fields, struct wl_event *event)
{
	static const char *const child_names[] = { "child_comm", "child_pid", "" };

	if (!strcmp(event->name, "task:task_newtask"))
		return read_task(fields, task_names, &event->task);
	wl_text_field_rename(fields, "comm", "parent_comm");
	wl_text_field_rename(fields, "pid", "parent_pid");
	return read_task(fields, child_names, &event->task);
}

static bool is_not_slash(char c)
{
	return c != '/';
}

/* Since Linux 6.13 task_rename has no pid. */
static bool decode_rename(const struct wl_text_fields *fields, struct wl_event *event)
{
	struct span comm = wl_text_field(fields, "filename");

	if (comm.at) {
		comm = drop_while(&comm, is_not_slash);
		comm.end = comm.at + WL_MIN(span_length(comm), 15);
	} else {
		comm = wl_text_field(fields, "newcomm");
	}
	if (!read_task(fields, task_names, &event->task))
		event->task.tid = event->tid;
	set_comm(&event->task, comm);
	return comm.at;
}

static bool decode_sleep_stat(const struct wl_text_fields *fields, struct wl_event *event)
{
	event->sleep_stat.state = span_ends(span_of(event->name), "_sleep") ? 'S' : 'D';
	event->sleep_stat.iowait = span_ends(span_of(event->name), "_iowait");
	return read_task(fields, task_names, &event->sleep_stat.task) &&
	       wl_span_decimal(wl_text_field(fields, "delay"), &event->sleep_stat.delay_ns);
}

bool wl_text_decode_tasks(struct wl_text_record *record)
{
	static const char *const new_prio_names[] = { "comm", "pid", "newprio" };
	struct wl_text_fields *fields = &record->fields;
	struct wl_event *event = &record->event;

	switch (event->kind) {
	case WL_SWITCH:
		return decode_switch(fields, event);
	case WL_FORK:
		return decode_fork(fields, event);
	case WL_RENAME:
		return decode_rename(fields, event);
	case WL_SET_PRIO:
		return read_task(fields, new_prio_names, &event->task) &&
		       event->task.prio != WL_NO_PRIO;
	case WL_SLEEP_STAT:
		return decode_sleep_stat(fields, event);
	default:
		return decode_wakeup(fields, event);
	}
}
