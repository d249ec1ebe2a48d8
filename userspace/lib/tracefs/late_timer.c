// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * A filter cannot compare two fields, so histograms do the sum. One keeps each timer's expiry. The
 * next subtracts that from the time at which the timer runs, both on the timer's own clock, and
 * fires NAME_expiry. The third passes on the first late timer of each interrupt as NAME_late, which
 * takes the stack. Neither synthetic event is recorded.
 */
#include "tracefs/late_timer.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "kernel/flags.h"
#include "tracefs/remove.h"

/* A stack takes some 10 us, and a healthy machine's interrupts come within a few tens. */
#define LATE_NS (100 * NS_PER_US)
#define LEAST_LATE_NS (20 * NS_PER_US)
/* The kernel fills a table in one go, which without preemption is a delay of its own. */
#define TIMERS "512"
#define LEAST_TABLE_SIZE 128

#define FLAG(flag) "common_flags & " WL_FLAG_TEXT(flag)

/* A task's timers are armed in its own context. Those of the tick and the scheduler are pinned. */
#define EXPIRIES "hist:keys=hrtimer:due_ns=expires:size=" TIMERS
#define ARMED_BY_TASK " if !(mode & 2) && !(" FLAG(WL_TRACE_HARDIRQ) ")"
/* The idle loop owns no section, and a timer that runs in a thread has interrupted nothing. */
#define LATENESS                                                      \
	"hist:keys=hrtimer:by_ns=now-$due_ns,now_ns=now:size=" TIMERS \
	":onmatch(timer.hrtimer_start).trace(%s_expiry,$by_ns,$now_ns)"
#define INTERRUPTS_WORK \
	" if " FLAG(WL_TRACE_HARDIRQ) " && (common_pid != 0 || " FLAG(WL_TRACE_SOFTIRQ) ")"

static bool is_possible(const struct wl_instance *instance)
{
	return wl_instance_has(instance, "events/timer/hrtimer_start/hist") &&
	       wl_instance_has(NULL, "synthetic_events") &&
	       wl_event_field_offset("timer/hrtimer_start", "mode");
}

static int write_tables(const struct wl_instance *instance, const char *command,
			struct wl_error *error)
{
	return wl_event_write(instance, "timer/hrtimer_start", "trigger", error, EXPIRIES "%s" ARMED_BY_TASK, command) ?:
		       wl_event_write(instance, "timer/hrtimer_expire_entry", "trigger", error,
				      LATENESS "%s" INTERRUPTS_WORK, instance->name, command);
}

int wl_late_timer_arm(const struct wl_instance *instance, uint64_t threshold_ns,
		      struct wl_error *error)
{
	uint64_t late_ns = threshold_ns ? WL_MIN(threshold_ns / 2, LATE_NS) : LATE_NS;
	long cpus = sysconf(_SC_NPROCESSORS_CONF);
	const char *name = instance->name;
	char expiry[64], late[64];
	int ret;

	if (!is_possible(instance))
		return 0;
	snprintf(expiry, sizeof(expiry), "synthetic/%s_expiry", name);
	snprintf(late, sizeof(late), "synthetic/%s_late", name);
	ret = wl_instance_write(NULL, "dynamic_events", error,
				"s:%s_expiry s64 " WL_LATE_FIELD "; s64 now\n"
				"s:%s_late s64 " WL_LATE_FIELD "\n",
				name, name);
	if (!ret)
		ret = wl_event_write(instance, late, "trigger", error,
				     "stacktrace if " WL_LATE_FIELD " > 0");
	/* All the timers of one interrupt have the same `now`. */
	if (!ret)
		ret = wl_event_write(instance, expiry, "trigger", error,
				     "hist:keys=common_cpu:batch=now,first_ns=" WL_LATE_FIELD
				     ":size=%ld:onchange($batch).trace(%s_late,$first_ns) "
				     "if " WL_LATE_FIELD " > %" PRIu64,
				     WL_MAX(cpus, LEAST_TABLE_SIZE), name,
				     WL_MAX(late_ns, LEAST_LATE_NS));
	return ret ?: write_tables(instance, "", error);
}

void wl_late_timer_renew(const struct wl_instance *instance)
{
	struct wl_error ignored;

	if (is_possible(instance))
		write_tables(instance, ":clear", &ignored);
}
