// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/text/types.h"

#include <fnmatch.h>
#include <stdio.h>

#include "base/text.h"
#include "decode/decoder.h"

/* The first row whose glob matches the name counts. */
static const struct row {
	const char *glob, *system;
} rows[] = {
	{ "function_call", "function" },
	{ "funcgraph_exit", "ftrace" },
	{ "kernel_stack", "ftrace" },
	{ "user_stack", "ftrace" },
	{ "print", "ftrace" },
	{ "bprint", "ftrace" },
	{ "bputs", "ftrace" },
	{ "sched_*", "sched" },
	{ "task_newtask", "task" },
	{ "task_rename", "task" },
	{ "irq_handler_*", "irq" },
	{ "softirq_*", "irq" },
	{ "tasklet_*", "irq" },
	{ "local_timer_e*", "irq_vectors" },
	{ "reschedule_e*", "irq_vectors" },
	{ "call_function_*", "irq_vectors" },
	{ "irq_work_e*", "irq_vectors" },
	{ "x86_platform_ipi_e*", "irq_vectors" },
	{ "*_apic_e*", "irq_vectors" },
	{ "vector_*", "irq_vectors" },
	{ "ipi_*", "ipi" },
	{ "nmi_handler", "nmi" },
	{ "hrtimer_*", "timer" },
	{ "itimer_*", "timer" },
	{ "timer_*", "timer" },
	{ "tick_stop", "timer" },
	{ "cpu_idle*", "power" },
	{ "cpu_frequency*", "power" },
	{ "clock_*", "power" },
	{ "suspend_resume", "power" },
	{ "irq_*able", "preemptirq" },
	{ "preempt_*able", "preemptirq" },
	{ "sys_enter_*", "syscalls" },
	{ "sys_exit_*", "syscalls" },
	{ "sys_enter", "raw_syscalls" },
	{ "sys_exit", "raw_syscalls" },
	{ "workqueue_*", "workqueue" },
	{ "signal_*", "signal" },
	{ "block_*", "block" },
	{ "binder_*", "binder" },
	{ "rcu_*", "rcu" },
	{ "contention_*", "lock" },
	{ "page_fault_*", "exceptions" },
	{ "*", "unknown" },
};

/* Names that stand for another. */
static const char *usual_name(const char *name)
{
	if (!strcmp(name, "function") || !strcmp(name, "funcgraph_entry"))
		return "function_call";
	return strcmp(name, "tracing_mark_write") ? name : "print";
}

static struct wl_text_type *add_type(struct wl_text_types *types, const char *full_name)
{
	struct wl_text_type *type = wl_arena_zalloc(&types->arena, sizeof(*type));
	struct span vector = span_of(full_name);

	if (!type || wl_map_put(&types->by_name, (uintptr_t)full_name, type))
		return NULL;
	type->name = full_name;
	type->kind = wl_kind_of(full_name);
	if (!take(&vector, "irq_vectors:") || !(drop(&vector, "_entry") || drop(&vector, "_exit")))
		return type;
	type->vector = wl_intern(types->strings, vector.at, span_length(vector));
	return type->vector ? type : NULL;
}

static struct wl_text_type *classify(struct wl_text_types *types, const char *spelling)
{
	const char *colon = strchr(spelling, ':');
	const char *name = usual_name(colon ? colon + 1 : spelling);
	char text[WL_MAX_TYPE_CHARS + 32];
	const struct row *row = rows;
	struct wl_text_type *type;
	const char *full_name;

	while (fnmatch(row->glob, name, 0))
		row++;
	if (colon && !wl_starts_with(spelling, "ftrace:"))
		snprintf(text, sizeof(text), "%s", spelling);
	else
		snprintf(text, sizeof(text), "%s:%s", row->system, name);
	full_name = wl_intern_string(types->strings, text);
	if (!full_name)
		return NULL;
	type = wl_map_get(&types->by_name, (uintptr_t)full_name);
	return type ? type : add_type(types, full_name);
}

struct wl_text_type *wl_text_type(struct wl_text_types *types, struct span spelling)
{
	const char *key = wl_intern(types->strings, spelling.at, span_length(spelling));
	struct wl_text_type *type = wl_map_get(&types->by_spelling, (uintptr_t)key);

	if (type || !key)
		return type;
	type = classify(types, key);
	return type && !wl_map_put(&types->by_spelling, (uintptr_t)key, type) ? type : NULL;
}

void wl_text_types_free(struct wl_text_types *types)
{
	wl_map_free(&types->by_spelling);
	wl_map_free(&types->by_name);
	wl_arena_free(&types->arena);
}
