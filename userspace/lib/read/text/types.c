// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/text/types.h"

#include <fnmatch.h>
#include <stdio.h>

#include "base/text.h"

/* The systems of common events that the analysis does not know. The first match counts. */
static const struct guess {
	const char *glob, *system;
} guesses[] = {
	{ "user_stack", "ftrace" },
	{ "bprint", "ftrace" },
	{ "bputs", "ftrace" },
	{ "sched_*", "sched" },
	{ "softirq_*", "irq" },
	{ "vector_*", "irq_vectors" },
	{ "ipi_*", "ipi" },
	{ "hrtimer_*", "timer" },
	{ "itimer_*", "timer" },
	{ "timer_*", "timer" },
	{ "tick_stop", "timer" },
	{ "cpu_idle*", "power" },
	{ "cpu_frequency*", "power" },
	{ "clock_*", "power" },
	{ "suspend_resume", "power" },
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
	if (!strcmp(name, "function") || !strcmp(name, "funcgraph_entry") ||
	    !strcmp(name, "fgraph_retaddr_entry"))
		return "function_call";
	return strcmp(name, "tracing_mark_write") ? name : "print";
}

static struct wl_text_type *add_type(struct wl_text_types *types, const char *full_name)
{
	struct wl_text_type *type = wl_arena_zalloc(&types->arena, sizeof(*type));

	if (!type || wl_map_put(&types->by_name, (uintptr_t)full_name, type))
		return NULL;
	type->name = full_name;
	type->row = wl_event_row(full_name);
	type->kind = type->row ? type->row->kind : WL_OTHER;
	type->is_system_call = wl_starts_with(full_name, "syscalls:");
	return type;
}

/* "user_stack" is the kernel's event of that name, not the one of our recordings. */
static void add_system(char *out, size_t size, const char *name)
{
	const struct wl_event_row *row = wl_event_row(name);
	const struct guess *guess = guesses;

	if (row && row->kind != WL_USER_STACK) {
		snprintf(out, size, "%s", row->name);
		return;
	}
	while (fnmatch(guess->glob, name, 0))
		guess++;
	snprintf(out, size, "%s:%s", guess->system, name);
}

static struct wl_text_type *classify(struct wl_text_types *types, const char *spelling)
{
	const char *colon = strchr(spelling, ':');
	const char *name = usual_name(colon ? colon + 1 : spelling);
	char text[WL_MAX_TYPE_CHARS + 32];
	struct wl_text_type *type;
	const char *full_name;

	if (colon && !wl_starts_with(spelling, "ftrace:"))
		snprintf(text, sizeof(text), "%s", spelling);
	else
		add_system(text, sizeof(text), name);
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
