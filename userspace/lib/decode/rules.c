// SPDX-License-Identifier: LGPL-2.1-or-later
/* What the events that the analysis knows mean: one small function and one row for each. */
#include <fnmatch.h>

#include "base/text.h"
#include "decode/type.h"
#include "decode/user_stack.h"

#define TASK_COMM_LEN 16

static uint64_t number_or(const struct wl_record *record, int slot, uint64_t absent)
{
	const struct wl_type_field *field = record->type->slots[slot];

	if (!field || field->offset + field->size > record->size)
		return absent;
	return wl_field_number(record, field);
}

static uint64_t number(const struct wl_record *record, int slot)
{
	return number_or(record, slot, 0);
}

static const char *text(const struct wl_record *record, int slot, size_t *length)
{
	const struct wl_type_field *field = record->type->slots[slot];

	*length = 0;
	return field ? wl_field_text(record, field, length) : "";
}

static int cpu_number(const struct wl_record *record, int slot)
{
	uint64_t cpu = number_or(record, slot, WL_UNKNOWN);

	return cpu < WL_MAX_CPUS ? (int)cpu : -1;
}

/* A number that is used as an int, and nearly always is one. */
static inline int int_or(const struct wl_record *record, int slot, int absent)
{
	const struct wl_type_field *field = record->type->slots[slot];

	if (likely(field && field->size == 4 && field->offset + 4 <= record->size))
		return (int)wl_load(record->data + field->offset, 4, record->swap);
	return (int)number_or(record, slot, (uint64_t)absent);
}

static inline void read_comm(const struct wl_record *record, int slot, char comm[WL_COMM_SIZE])
{
	const struct wl_type_field *field = record->type->slots[slot];
	const char *name;
	size_t length;

	/* Copying the kernel's whole array is cheaper than finding the name's end. */
	if (likely(field && field->placement == WL_PLACED_FIXED && field->size == TASK_COMM_LEN &&
		   field->offset + TASK_COMM_LEN <= record->size)) {
		memcpy(comm, record->data + field->offset, TASK_COMM_LEN);
		comm[TASK_COMM_LEN] = '\0';
		return;
	}
	name = text(record, slot, &length);
	wl_copy_text(comm, WL_COMM_SIZE, name, length);
}

/* The slots from @first on are the id, the name and the priority. */
static void read_task(const struct wl_record *record, int first, struct wl_event_task *task)
{
	int tid = int_or(record, first, 0);

	task->tid = tid < 0 ? WL_NO_TID : tid;
	task->prio = int_or(record, first + 2, WL_NO_PRIO);
	read_comm(record, first + 1, task->comm);
}

static void fill_call(const struct wl_record *record, struct wl_event *event)
{
	event->call.ip = number(record, 0);
	event->call.parent_ip = number(record, 1);
	event->call.depth = -1;
	event->name = "function:function_call";
}

/* Depths start below 0 for tasks that were in a call when tracing began. */
static void fill_return(const struct wl_record *record, struct wl_event *event)
{
	int depth = (int)number(record, 1);

	event->call.ip = number(record, 0);
	event->call.parent_ip = 0;
	event->call.depth = WL_MAX(depth, 0);
}

static void fill_graph_entry(const struct wl_record *record, struct wl_event *event)
{
	fill_return(record, event);
	event->name = "function:function_call";
}

/* The array is declared with 8 entries, but is as long as the record. Old kernels end it by -1. */
static void fill_stack(const struct wl_record *record, struct wl_event *event)
{
	size_t width = record->decoder->layout.long_size, at = record->type->slots[0]->offset;
	uint64_t limit = number(record, 1), end_mark = width == 8 ? UINT64_MAX : UINT32_MAX;
	uint64_t *ips = record->decoder->stack;
	unsigned int depth = 0;

	if (!limit || limit > WL_MAX_STACK_DEPTH)
		limit = WL_MAX_STACK_DEPTH;
	for (; depth < limit && at + width <= record->size; at += width, depth++) {
		ips[depth] = wl_load(record->data + at, width, record->swap);
		if (!ips[depth] || ips[depth] == end_mark)
			break;
	}
	event->stack = (struct wl_stack){ ips, depth };
}

static void fill_user_stack(const struct wl_record *record, struct wl_event *event)
{
	struct wl_decoder *decoder = record->decoder;
	size_t length;
	const char *frames = text(record, 0, &length);

	wl_copy_text(decoder->user_text, sizeof(decoder->user_text), frames, length);
	event->user_stack.frames = decoder->user_frames;
	event->user_stack.depth =
		wl_user_stack_decode(decoder->user_text, decoder->user_frames, WL_MAX_STACK_DEPTH);
}

static void fill_marker(const struct wl_record *record, struct wl_event *event)
{
	event->marker.text = text(record, 0, &event->marker.length);
	if (event->marker.length && event->marker.text[event->marker.length - 1] == '\n')
		event->marker.length--;
}

static void fill_switch(const struct wl_record *record, struct wl_event *event)
{
	read_task(record, 0, &event->sched_switch.prev);
	read_task(record, 3, &event->sched_switch.next);
	event->sched_switch.prev_state = wl_task_state(&record->decoder->states, number(record, 6),
						       &event->sched_switch.preempted);
}

/* Before 4.3 the event also fired, without success, for a task that was awake. */
static void fill_wakeup(const struct wl_record *record, struct wl_event *event)
{
	read_task(record, 0, &event->wakeup.task);
	event->wakeup.target_cpu = cpu_number(record, 3);
	if (!number_or(record, 4, 1))
		event->kind = WL_OTHER;
}

static void fill_task(const struct wl_record *record, struct wl_event *event)
{
	read_task(record, 0, &event->task);
}

/* Newer kernels leave the pid out of task_rename. */
static void fill_rename(const struct wl_record *record, struct wl_event *event)
{
	read_task(record, 0, &event->task);
	if (!record->type->slots[0])
		event->task.tid = event->tid;
}

static void fill_exec(const struct wl_record *record, struct wl_event *event)
{
	const size_t kernel_comm_size = 16;
	size_t length;
	const char *path = text(record, 1, &length), *slash = memrchr(path, '/', length);
	const char *name = slash ? slash + 1 : path;

	read_task(record, 0, &event->task);
	wl_copy_text(event->task.comm, kernel_comm_size, name, length - (name - path));
}

static void fill_sleep_stat(const struct wl_record *record, struct wl_event *event)
{
	read_task(record, 0, &event->sleep_stat.task);
	event->sleep_stat.task.prio = WL_NO_PRIO;
	event->sleep_stat.delay_ns = number(record, 2);
	event->sleep_stat.state = strcmp(event->name, "sched:sched_stat_sleep") ? 'D' : 'S';
	event->sleep_stat.iowait = !strcmp(event->name, "sched:sched_stat_iowait");
}

static void fill_irq(const struct wl_record *record, struct wl_event *event)
{
	struct wl_decoder *decoder = record->decoder;
	size_t length;
	const char *name = text(record, 1, &length);

	wl_copy_text(decoder->text, sizeof(decoder->text), name, length);
	event->irq.name = length ? decoder->text : NULL;
	event->irq.number = (int)number(record, 0);
}

static void fill_vector(const struct wl_record *record, struct wl_event *event)
{
	event->irq.name = record->type->label;
	event->irq.number = (int)number(record, 0);
}

static void fill_ipi(const struct wl_record *record, struct wl_event *event)
{
	const char *reason = wl_map_get(&record->decoder->strings, number(record, 0));

	event->irq.name = reason ? reason : "IPI";
	event->irq.number = -1;
}

const char *wl_softirq_name(uint64_t vector)
{
	static const char *const names[] = { "HI",	 "TIMER",   "NET_TX", "NET_RX",	 "BLOCK",
					     "IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU" };

	return vector < ARRAY_SIZE(names) ? names[vector] : "softirq";
}

static void fill_softirq(const struct wl_record *record, struct wl_event *event)
{
	event->irq.name = wl_softirq_name(number(record, 0));
	event->irq.number = (int)number(record, 0);
}

static void fill_nmi(const struct wl_record *record, struct wl_event *event)
{
	event->nmi.handler = number(record, 0);
	event->nmi.duration_ns = number(record, 1);
}

static void fill_timer(const struct wl_record *record, struct wl_event *event)
{
	event->timer.id = number(record, 0);
	event->timer.function = number(record, 1);
	event->timer.expires_ns = event->kind == WL_TIMER_START ? number(record, 2) : 0;
	event->timer.softexpires_ns = number_or(record, 3, event->timer.expires_ns);
	event->timer.now_ns = event->kind == WL_TIMER_ENTRY ? number(record, 2) : 0;
}

static void fill_idle(const struct wl_record *record, struct wl_event *event)
{
	event->idle.entering = (uint32_t)number(record, 0) != UINT32_MAX;
	event->idle.state = (int)number(record, 0);
}

static void fill_futex(const struct wl_record *record, struct wl_event *event)
{
	event->futex.op = record->type->slots[0] ? (int)(number(record, 0) & 0x7f) : -1;
	event->futex.has_timeout = number(record, 1);
}

static void fill_blocked_reason(const struct wl_record *record, struct wl_event *event)
{
	event->blocked_reason.tid = int_or(record, 0, 0);
	event->blocked_reason.caller = number(record, 1);
	event->blocked_reason.iowait = number(record, 2);
}

static void fill_fault(const struct wl_record *record, struct wl_event *event)
{
	event->page_fault.address = number(record, 0);
}

/* The event holds an offset from _stext. */
static void fill_irqs(const struct wl_record *record, struct wl_event *event)
{
	uint64_t start = wl_symbols_text_start(record->decoder->trace->symbols);

	event->irqs.ip = start ? start + number(record, 0) : 0;
}

#define WAKEUP_FIELDS "pid", "?comm", "?prio", "?target_cpu", "?success"

static const struct wl_rule rules[] = {
	{ "function:function_call", WL_CALL, fill_call, { "ip", "?parent_ip" } },
	{ "ftrace:function", WL_CALL, fill_call, { "ip", "?parent_ip" } },
	{ "ftrace:funcgraph_entry", WL_CALL, fill_graph_entry, { "func", "depth" } },
	{ "ftrace:fgraph_retaddr_entry", WL_CALL, fill_graph_entry, { "func", "depth" } },
	{ "ftrace:funcgraph_exit", WL_RETURN, fill_return, { "func", "depth" } },
	{ "ftrace:kernel_stack", WL_STACK, fill_stack, { "caller", "?size" } },
	{ "whylate:user_stack", WL_USER_STACK, fill_user_stack, { "frames" } },
	{ "ftrace:print", WL_MARKER, fill_marker, { "buf" } },
	{ "sched:sched_switch",
	  WL_SWITCH,
	  fill_switch,
	  { "prev_pid", "?prev_comm", "?prev_prio", "next_pid", "?next_comm", "?next_prio",
	    "prev_state" } },
	{ "sched:sched_waking", WL_WAKING, fill_wakeup, { WAKEUP_FIELDS } },
	{ "sched:sched_wakeup", WL_WAKEUP, fill_wakeup, { WAKEUP_FIELDS } },
	{ "sched:sched_wakeup_new", WL_WAKEUP_NEW, fill_wakeup, { WAKEUP_FIELDS } },
	{ "sched:sched_migrate_task",
	  WL_MIGRATE,
	  fill_wakeup,
	  { "pid", "?comm", "?prio", "dest_cpu" } },
	{ "sched:sched_process_fork", WL_FORK, fill_task, { "child_pid", "?child_comm" } },
	{ "task:task_newtask", WL_FORK, fill_task, { "pid", "?comm" } },
	{ "task:task_rename", WL_RENAME, fill_rename, { "?pid", "newcomm" } },
	{ "sched:sched_process_exec", WL_RENAME, fill_exec, { "pid", "filename" } },
	{ "sched:sched_pi_setprio", WL_SET_PRIO, fill_task, { "pid", "?comm", "newprio" } },
	{ "sched:sched_stat_sleep", WL_SLEEP_STAT, fill_sleep_stat, { "pid", "?comm", "delay" } },
	{ "sched:sched_stat_blocked", WL_SLEEP_STAT, fill_sleep_stat, { "pid", "?comm", "delay" } },
	{ "sched:sched_stat_iowait", WL_SLEEP_STAT, fill_sleep_stat, { "pid", "?comm", "delay" } },
	{ "irq:irq_handler_entry", WL_IRQ_ENTRY, fill_irq, { "irq", "?name" } },
	{ "irq:irq_handler_exit", WL_IRQ_EXIT, fill_irq, { "irq" } },
	{ "irq_vectors:*_entry", WL_IRQ_ENTRY, fill_vector, { "vector" } },
	{ "irq_vectors:*_exit", WL_IRQ_EXIT, fill_vector, { "vector" } },
	{ "ipi:ipi_entry", WL_IRQ_ENTRY, fill_ipi, { "?reason" } },
	{ "ipi:ipi_exit", WL_IRQ_EXIT, fill_ipi, { "?reason" } },
	{ "nmi:nmi_handler", WL_NMI, fill_nmi, { "handler", "delta_ns" } },
	{ "irq:softirq_entry", WL_SOFTIRQ_ENTRY, fill_softirq, { "vec" } },
	{ "irq:softirq_exit", WL_SOFTIRQ_EXIT, fill_softirq, { "vec" } },
	{ "timer:hrtimer_start",
	  WL_TIMER_START,
	  fill_timer,
	  { "hrtimer", "?function", "expires", "?softexpires" } },
	{ "timer:hrtimer_cancel", WL_TIMER_CANCEL, fill_timer, { "hrtimer" } },
	{ "timer:hrtimer_expire_entry",
	  WL_TIMER_ENTRY,
	  fill_timer,
	  { "hrtimer", "?function", "now" } },
	{ "timer:hrtimer_expire_exit", WL_TIMER_EXIT, fill_timer, { "hrtimer" } },
	{ "timer:timer_expire_entry", WL_CALLBACK_ENTRY, fill_timer, { "timer", "?function" } },
	{ "timer:timer_expire_exit", WL_CALLBACK_EXIT, fill_timer, { "timer" } },
	{ "irq:tasklet_entry", WL_CALLBACK_ENTRY, fill_timer, { "?tasklet", "?func" } },
	{ "irq:tasklet_exit", WL_CALLBACK_EXIT, fill_timer, { "?tasklet", "?func" } },
	{ "power:cpu_idle", WL_IDLE, fill_idle, { "state" } },
	{ "preemptirq:irq_disable", WL_IRQS_OFF, fill_irqs, { "caller_offs" } },
	{ "preemptirq:irq_enable", WL_IRQS_ON, fill_irqs, { "caller_offs" } },
	{ "sched:sched_blocked_reason",
	  WL_BLOCKED_REASON,
	  fill_blocked_reason,
	  { "pid", "?caller", "?io_wait" } },
	{ "exceptions:page_fault_user", WL_PAGE_FAULT, fill_fault, { "?address" } },
	{ "syscalls:sys_enter_sched_yield", WL_YIELD, NULL, { NULL } },
	{ "syscalls:sys_enter_futex", WL_FUTEX_ENTRY, fill_futex, { "?op", "?utime" } },
	{ "syscalls:sys_enter_futex_time32", WL_FUTEX_ENTRY, fill_futex, { "?op", "?utime" } },
	{ "syscalls:sys_enter_futex_wait*", WL_FUTEX_ENTRY, fill_futex, { "?op", "?utime" } },
	{ "syscalls:sys_exit_futex", WL_FUTEX_EXIT, NULL, { NULL } },
	{ "syscalls:sys_exit_futex_time32", WL_FUTEX_EXIT, NULL, { NULL } },
	{ "syscalls:sys_exit_futex_wait*", WL_FUTEX_EXIT, NULL, { NULL } },
};

const struct wl_rule *wl_rule_for(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		if (rules[i].name[0] == name[0] && !fnmatch(rules[i].name, name, 0))
			return &rules[i];
	return NULL;
}

enum wl_kind wl_kind_of(const char *name)
{
	const struct wl_rule *rule = wl_rule_for(name);

	return rule ? rule->kind : WL_OTHER;
}
