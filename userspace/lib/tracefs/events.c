// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tracefs/events.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "kernel/events.h"
#include "kernel/flags.h"
#include "proc/system.h"
#include "tracefs/late_timer.h"
#include "tracefs/watcher.h"

/*
 * Ticks are far apart, so the interrupt that asks for the reschedule takes a stack too, if the
 * code under it will not give way. Another CPU asks before it sends its interrupt.
 */
static const char *const asking_events[] = {
	"irq_vectors/local_timer_exit",
	"irq_vectors/reschedule_entry",
	"irq_vectors/call_function_single_exit",
	"irq_vectors/irq_work_exit",
	"irq/irq_handler_exit",
	"ipi/ipi_exit",
};

#define FLAG(flag) "common_flags & " WL_FLAG_TEXT(flag)
#define DUE_NOW FLAG(WL_TRACE_NEED_RESCHED)
#define DUE_LAZILY FLAG(WL_TRACE_NEED_RESCHED_LAZY)
#define DUE "(" DUE_NOW " || " DUE_LAZILY ")"
#define IN_SOFTIRQ FLAG(WL_TRACE_SOFTIRQ)
#define NOT_IDLE "common_pid != 0"
#define NOT_PREEMPTIBLE                                                             \
	"(common_preempt_count & " WL_FLAG_TEXT(WL_TRACE_PREEMPT_MASK) " || " FLAG( \
		WL_TRACE_BH_OFF) ")"

/* Without full preemption, all kernel code keeps the CPU. So it does after a lazy request. */
#define ANY_CODE_STAYS DUE " && (" IN_SOFTIRQ " || " NOT_IDLE ")"
#define SOME_CODE_STAYS \
	DUE " && (" IN_SOFTIRQ " || (" NOT_IDLE " && (" NOT_PREEMPTIBLE " || !(" DUE_NOW "))))"

/*
 * An interrupt that finds a reschedule already due has landed in whatever holds it up. One of the
 * timer's is also a sample of where a running task is.
 */
static const struct {
	const char *event, *or_at_work;
} overdue_events[] = {
	{ "irq_vectors/local_timer_entry", DUE " || " NOT_IDLE },
	{ "irq/irq_handler_entry", DUE " || (" NOT_IDLE " && name ~ \"*timer\")" },
};

static int take_stack(const struct wl_instance *instance, const char *event, const char *condition,
		      struct wl_error *error)
{
	if (!wl_event_exists(instance, event))
		return 0;
	return wl_event_write(instance, event, "trigger", error, "stacktrace if %s", condition);
}

/* On x86, Hyper-V's timer has a vector of its own, without events. Its callbacks stand in. */
static bool tick_has_no_events(const struct wl_instance *instance)
{
	char name[64];

	wl_read_line("/sys/devices/system/clockevents/clockevent0/current_device", name,
		     sizeof(name));
	return wl_starts_with(name, "Hyper-V") &&
	       wl_event_exists(instance, overdue_events[0].event);
}

static int enable_stacks(const struct wl_instance *instance, const struct wl_trace_options *options,
			 const char *preemption, struct wl_error *error)
{
	bool preempts = preemption && strcmp(preemption, "none") != 0 &&
			strcmp(preemption, "voluntary") != 0;
	const char *asking = preempts ? SOME_CODE_STAYS : ANY_CODE_STAYS;
	int ret = 0;

	for (size_t i = 0; !ret && i < ARRAY_SIZE(overdue_events); i++)
		ret = take_stack(instance, overdue_events[i].event,
				 options->work ? overdue_events[i].or_at_work : DUE, error);
	for (size_t i = 0; !ret && i < ARRAY_SIZE(asking_events); i++)
		ret = take_stack(instance, asking_events[i], asking, error);
	if (!ret && tick_has_no_events(instance))
		ret = wl_event_write(instance, "timer/hrtimer_expire_exit", "trigger", error,
				     "stacktrace if " FLAG(WL_TRACE_HARDIRQ) " && %s",
				     options->work ? NOT_IDLE : asking);
	if (!ret && options->sleep_stacks)
		ret = take_stack(instance, "sched/sched_switch",
				 "prev_state & " WL_FLAG_TEXT(WL_STATE_ASLEEP_MASK), error);
	if (!ret && options->waker_stacks)
		ret = take_stack(instance, "sched/sched_waking", "pid != 0", error);
	return ret ?: wl_late_timer_arm(instance, options->threshold_ns, error);
}

static bool is_wanted(const struct wl_event_row *row, const struct wl_trace_options *options)
{
	return row->recorded == WL_RECORDED_ALWAYS ||
	       (row->recorded == WL_RECORDED_FOR_LATE && options->detail == WL_DETAIL_LATE) ||
	       (row->recorded == WL_RECORDED_FOR_RESTS && options->rests) ||
	       (row->recorded == WL_RECORDED_FOR_WORK && options->work);
}

int wl_enable_events(const struct wl_instance *instance, const struct wl_trace_options *options,
		     const char *preemption, struct wl_error *error)
{
	int ret = 0;

	if (!wl_event_exists(instance, "sched/sched_switch"))
		return wl_fail(error, ENOENT,
			       "this kernel has no sched_switch event; see `whylate check`");
	for (size_t i = 0; !ret && i < wl_event_row_count; i++) {
		const struct wl_event_row *row = &wl_event_rows[i];

		if (!is_wanted(row, options) || !wl_event_exists(instance, row->name))
			continue;
		if (row->filter)
			ret = wl_event_write(instance, row->name, "filter", error, "%s",
					     row->filter);
		ret = ret ?: wl_event_write(instance, row->name, "enable", error, "1");
	}
	/* The watcher takes stacks itself, and a trigger would make a shut gate dearer. */
	if (wl_gates_events(options))
		return ret;
	return ret ?: enable_stacks(instance, options, preemption, error);
}
