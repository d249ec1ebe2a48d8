// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/text/types.h"

#include <fnmatch.h>
#include <stdio.h>

#include "base/text.h"

#define VECTOR(name)                                     \
	{ name "_entry", "irq_vectors", WL_IRQ_ENTRY },  \
	{                                                \
		name "_exit", "irq_vectors", WL_IRQ_EXIT \
	}

/* The first row whose glob matches the name counts. */
static const struct row {
	const char *glob, *system;
	enum wl_kind kind;
} rows[] = {
	{ "function_call", "function", WL_CALL },
	{ "funcgraph_exit", "ftrace", WL_RETURN },
	{ "kernel_stack", "ftrace", WL_STACK },
	{ "user_stack", "ftrace", WL_OTHER },
	{ "print", "ftrace", WL_MARKER },
	{ "bprint", "ftrace", WL_OTHER },
	{ "bputs", "ftrace", WL_OTHER },
	{ "sched_switch", "sched", WL_SWITCH },
	{ "sched_waking", "sched", WL_WAKING },
	{ "sched_wakeup", "sched", WL_WAKEUP },
	{ "sched_wakeup_new", "sched", WL_WAKEUP_NEW },
	{ "sched_migrate_task", "sched", WL_MIGRATE },
	{ "sched_process_fork", "sched", WL_FORK },
	{ "sched_process_exec", "sched", WL_RENAME },
	{ "sched_pi_setprio", "sched", WL_SET_PRIO },
	{ "sched_stat_sleep", "sched", WL_SLEEP_STAT },
	{ "sched_stat_blocked", "sched", WL_SLEEP_STAT },
	{ "sched_stat_iowait", "sched", WL_SLEEP_STAT },
	{ "sched_*", "sched", WL_OTHER },
	{ "task_newtask", "task", WL_FORK },
	{ "task_rename", "task", WL_RENAME },
	{ "irq_handler_entry", "irq", WL_IRQ_ENTRY },
	{ "irq_handler_exit", "irq", WL_IRQ_EXIT },
	{ "softirq_entry", "irq", WL_SOFTIRQ_ENTRY },
	{ "softirq_exit", "irq", WL_SOFTIRQ_EXIT },
	{ "softirq_raise", "irq", WL_OTHER },
	{ "tasklet_entry", "irq", WL_CALLBACK_ENTRY },
	{ "tasklet_exit", "irq", WL_CALLBACK_EXIT },
	VECTOR("local_timer"),
	VECTOR("reschedule"),
	VECTOR("call_function"),
	VECTOR("call_function_single"),
	VECTOR("irq_work"),
	VECTOR("x86_platform_ipi"),
	VECTOR("*_apic"),
	{ "vector_*", "irq_vectors", WL_OTHER },
	{ "ipi_entry", "ipi", WL_IRQ_ENTRY },
	{ "ipi_exit", "ipi", WL_IRQ_EXIT },
	{ "ipi_*", "ipi", WL_OTHER },
	{ "nmi_handler", "nmi", WL_NMI },
	{ "hrtimer_start", "timer", WL_TIMER_START },
	{ "hrtimer_expire_entry", "timer", WL_TIMER_ENTRY },
	{ "hrtimer_expire_exit", "timer", WL_TIMER_EXIT },
	{ "timer_expire_entry", "timer", WL_CALLBACK_ENTRY },
	{ "timer_expire_exit", "timer", WL_CALLBACK_EXIT },
	{ "hrtimer_*", "timer", WL_OTHER },
	{ "itimer_*", "timer", WL_OTHER },
	{ "timer_*", "timer", WL_OTHER },
	{ "tick_stop", "timer", WL_OTHER },
	{ "cpu_idle", "power", WL_IDLE },
	{ "cpu_idle_miss", "power", WL_OTHER },
	{ "cpu_frequency*", "power", WL_OTHER },
	{ "clock_*", "power", WL_OTHER },
	{ "suspend_resume", "power", WL_OTHER },
	{ "irq_disable", "preemptirq", WL_IRQS_OFF },
	{ "irq_enable", "preemptirq", WL_IRQS_ON },
	{ "preempt_*able", "preemptirq", WL_OTHER },
	{ "sys_enter_futex*", "syscalls", WL_FUTEX_ENTRY },
	{ "sys_exit_futex*", "syscalls", WL_FUTEX_EXIT },
	{ "sys_enter_*", "syscalls", WL_OTHER },
	{ "sys_exit_*", "syscalls", WL_OTHER },
	{ "sys_enter", "raw_syscalls", WL_OTHER },
	{ "sys_exit", "raw_syscalls", WL_OTHER },
	{ "workqueue_*", "workqueue", WL_OTHER },
	{ "signal_*", "signal", WL_OTHER },
	{ "block_*", "block", WL_OTHER },
	{ "binder_*", "binder", WL_OTHER },
	{ "rcu_*", "rcu", WL_OTHER },
	{ "contention_*", "lock", WL_OTHER },
	{ "page_fault_*", "exceptions", WL_OTHER },
	{ "*", "unknown", WL_OTHER },
};

/* Names that stand for another. */
static const char *usual_name(const char *name)
{
	if (!strcmp(name, "function") || !strcmp(name, "funcgraph_entry"))
		return "function_call";
	return strcmp(name, "tracing_mark_write") ? name : "print";
}

static struct wl_text_type *add_type(struct wl_text_types *types, const char *full_name,
				     enum wl_kind kind)
{
	struct wl_text_type *type = wl_arena_zalloc(&types->arena, sizeof(*type));
	struct span vector = span_of(full_name);

	if (!type || wl_map_put(&types->by_name, (uintptr_t)full_name, type))
		return NULL;
	type->name = full_name;
	type->kind = kind;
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
	enum wl_kind kind;

	while (fnmatch(row->glob, name, 0))
		row++;
	snprintf(text, sizeof(text), "%s:%s", row->system, name);
	kind = row->kind;
	/* A probe may have any name, in a system of its own. */
	if (colon && strcmp(text, spelling) != 0 && !wl_starts_with(spelling, "ftrace:")) {
		snprintf(text, sizeof(text), "%s", spelling);
		kind = WL_OTHER;
	}
	full_name = wl_intern_string(types->strings, text);
	if (!full_name)
		return NULL;
	type = wl_map_get(&types->by_name, (uintptr_t)full_name);
	return type ? type : add_type(types, full_name, kind);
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
