// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernel/systems.h"

#include <fnmatch.h>
#include <stdio.h>

#include "kernel/events.h"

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

/* "user_stack" is the kernel's event of that name, not the one of our recordings. */
void wl_add_system(char *out, size_t size, const char *name)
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
