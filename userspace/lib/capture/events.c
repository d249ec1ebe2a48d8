// SPDX-License-Identifier: LGPL-2.1-or-later
#include "capture/events.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "capture/facts.h"

/* Each is taken where the kernel has it. */
static const char *const events[] = {
	"sched/sched_switch",
	"sched/sched_waking",
	"sched/sched_wakeup",
	"sched/sched_wakeup_new",
	"sched/sched_migrate_task",
	"sched/sched_process_fork",
	"sched/sched_pi_setprio",
	"task/task_rename",
	"irq/irq_handler_entry",
	"irq/irq_handler_exit",
	"irq/softirq_entry",
	"irq/softirq_exit",
	"irq/tasklet_entry",
	"irq/tasklet_exit",
	"irq_vectors/local_timer_entry",
	"irq_vectors/local_timer_exit",
	"irq_vectors/reschedule_entry",
	"irq_vectors/reschedule_exit",
	"irq_vectors/call_function_entry",
	"irq_vectors/call_function_exit",
	"irq_vectors/call_function_single_entry",
	"irq_vectors/call_function_single_exit",
	"irq_vectors/irq_work_entry",
	"irq_vectors/irq_work_exit",
	"ipi/ipi_entry",
	"ipi/ipi_exit",
	"nmi/nmi_handler",
	"timer/hrtimer_start",
	"timer/hrtimer_expire_entry",
	"timer/hrtimer_expire_exit",
	"timer/timer_expire_entry",
	"timer/timer_expire_exit",
	"power/cpu_idle",
};

/* An interrupt that finds a reschedule already due has landed in whatever holds it up. */
static const char *const overdue_events[] = {
	"irq_vectors/local_timer_entry",
	"irq/irq_handler_entry",
};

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

/* In common_flags, 0x4 is a reschedule due, 0x10 a softirq and 0x80 softirqs held off. */
#define RESCHEDULE_DUE "common_flags & 0x4"
#define IN_SOFTIRQ "common_flags & 0x10"
#define NOT_IDLE "common_pid != 0"
#define NOT_PREEMPTIBLE "(common_preempt_count & 0xf || common_flags & 0x80)"

static int take_stack(struct wl_session *session, const char *event, const char *condition,
		      struct wl_error *error)
{
	if (!wl_event_exists(&session->instance, event))
		return 0;
	return wl_event_write(&session->instance, event, "trigger", error, "stacktrace if %s",
			      condition);
}

/* Without full preemption, all kernel code keeps the CPU. */
static const char *asking_condition(void)
{
	const char *model = wl_preemption_model();

	if (model && strcmp(model, "none") && strcmp(model, "voluntary"))
		return RESCHEDULE_DUE " && (" IN_SOFTIRQ " || (" NOT_IDLE " && " NOT_PREEMPTIBLE
				      "))";
	return RESCHEDULE_DUE " && (" IN_SOFTIRQ " || " NOT_IDLE ")";
}

static int enable_stacks(struct wl_session *session, struct wl_error *error)
{
	const char *asking = asking_condition();
	int ret = 0;

	for (size_t i = 0; !ret && i < ARRAY_SIZE(overdue_events); i++)
		ret = take_stack(session, overdue_events[i], RESCHEDULE_DUE, error);
	for (size_t i = 0; !ret && i < ARRAY_SIZE(asking_events); i++)
		ret = take_stack(session, asking_events[i], asking, error);
	if (!ret && session->options.sleep_stacks)
		ret = take_stack(session, "sched/sched_switch", "prev_state & 0xff", error);
	if (!ret && session->options.waker_stacks)
		ret = take_stack(session, "sched/sched_waking", "pid != 0", error);
	return ret;
}

int wl_enable_events(struct wl_session *session, struct wl_error *error)
{
	const struct wl_instance *instance = &session->instance;

	if (!wl_event_exists(instance, events[0]))
		return wl_fail(error, ENOENT,
			       "this kernel has no sched_switch event; see `whylate check`");
	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		int ret = wl_event_exists(instance, events[i]) ?
				  wl_event_write(instance, events[i], "enable", error, "1") :
				  0;

		if (ret)
			return ret;
	}
	return enable_stacks(session, error);
}
