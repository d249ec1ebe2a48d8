// SPDX-License-Identifier: LGPL-2.1-or-later
#include "state/late.h"

#include <errno.h>

#include "kernel/softirqs.h"
#include "state/counted.h"
#include "state/thresholds.h"

/* The watcher drops a task that has been late for this long, though it goes on waiting. */
#define TIMEOUT_NS NS_PER_S

static void leave_gate(struct wl_tracker *tracker, struct wl_task *task)
{
	struct wl_extras *extras = task->extras;
	struct wl_cpu *cpu = extras->is_late ? tracker->cpus[extras->late_cpu] : NULL;

	extras->is_late = false;
	if (cpu && cpu->late_tasks && !--cpu->late_tasks)
		tracker->gate_shut = extras->late_cpu;
}

static int enter_gate(struct wl_tracker *tracker, struct wl_task *task, int number)
{
	struct wl_cpu *cpu = wl_tracker_cpu(tracker, number);

	if (!cpu)
		return -ENOMEM;
	if (!cpu->late_tasks++)
		tracker->gate_opened = number;
	leave_gate(tracker, task);
	task->extras->is_late = true;
	task->extras->late_cpu = (short)number;
	if (tracker->gated && tracker->gate_opened == number)
		*cpu = (struct wl_cpu){ .idle = cpu->idle, .late_tasks = cpu->late_tasks };
	return 0;
}

/* The events of one wait give its start a little differently, as each reads two clocks. */
static bool goes_on(const struct wl_tracker *tracker, const struct wl_task *task, uint64_t due_ns)
{
	return (task->state == WL_RUNNABLE || task->state == WL_SLEEPING) &&
	       task->since_ns >= tracker->whole_from_ns &&
	       due_ns <= task->wait.due_ns + WL_SCHEDULER_NS &&
	       task->wait.due_ns <= due_ns + WL_SCHEDULER_NS;
}

static void follow_move(struct wl_wait *wait, uint64_t ts_ns, int cpu)
{
	if (!wait->move_count)
		wait->moves[wait->move_count++] = (struct wl_move){ wait->runnable_ns, (short)cpu };
	else if (wait->moves[wait->move_count - 1].cpu != cpu)
		wl_wait_add_move(wait, ts_ns, cpu);
	/* A task is given its CPU just after it is woken. */
	if (wait->move_count == 2 && wait->moves[1].ts_ns - wait->runnable_ns <= WL_BRIEF_NS)
		wait->moves[--wait->move_count - 1].cpu = (short)cpu;
	wait->wakeup_cpu = wait->moves[0].cpu;
}

/* Brings the task's wait up to @now_ns. */
static void update_wait(struct wl_tracker *tracker, struct wl_task *task,
			const struct wl_event *event, uint64_t now_ns)
{
	uint64_t due_ns = now_ns - WL_MIN(event->late.delay_ns, now_ns);
	struct wl_wait *wait = &task->wait;
	int cpu = event->late.cpu;

	if (!goes_on(tracker, task, due_ns))
		*wait = (struct wl_wait){ .out_ns = WL_UNKNOWN,
					  .busy_from_ns = WL_UNKNOWN,
					  .last_turn_ns = WL_UNKNOWN,
					  .waker = WL_NO_TID,
					  .link = WL_NO_TID,
					  .waker_priority = WL_NO_PRIORITY,
					  .timer_prio = WL_NO_PRIO,
					  .waking_cpu = (short)cpu };
	wait->chain_ns = wait->due_ns = task->since_ns = due_ns;
	wait->waking_ns = wait->runnable_ns =
		due_ns + WL_MIN(event->late.timer_ns, now_ns - due_ns);
	wait->by_timer = event->late.cause == WL_LATE_TIMER;
	wait->preempted = event->late.cause == WL_LATE_PREEMPTED;
	wait->prio = task->priority.now;
	wait->base_prio = task->priority.base;
	task->running_on = (short)cpu;
	task->extras->alarm.due_ns = 0;
	task->state = WL_RUNNABLE;
	if (event->late.step != WL_LATE_RAN && event->late.timer_ns >= event->late.delay_ns) {
		task->state = WL_SLEEPING;
		task->extras->alarm.due_ns = wait->out_ns = due_ns;
		wait->out_state = 'S';
		return;
	}
	wait->out_ns = wait->preempted ? due_ns : WL_UNKNOWN;
	follow_move(wait, now_ns, cpu);
	wait->moves[0].ts_ns = wait->runnable_ns;
}

static int end_wait(struct wl_tracker *tracker, struct wl_task *task, const struct wl_event *event)
{
	struct wl_cpu *cpu = wl_tracker_cpu(tracker, event->cpu);
	struct wl_wait *wait = &task->wait;
	uint64_t end_ns = event->ts_ns;

	if (!cpu)
		return -ENOMEM;
	/* It follows the switch, if the gate was open for that. */
	if (cpu->task == task && end_ns - cpu->since_ns <= WL_SCHEDULER_NS)
		end_ns = cpu->since_ns;
	update_wait(tracker, task, event, end_ns);
	wait->end_ns = end_ns;
	wait->cpu = (short)event->cpu;
	wait->refill_ns = wl_last_refill(&tracker->timers, wait->prio);
	task->state = WL_UNSEEN;
	return tracker->on_wait ? tracker->on_wait(task, wait, tracker->context) : 0;
}

static void see_priority(struct wl_task *task, int prio)
{
	wl_priority_see(&task->priority, prio);
	if (task->first_prio == WL_NO_PRIO)
		task->first_prio = prio;
}

/* The kernel has followed the forks that the trace lacks. */
static void mark_watched(const struct wl_tracker *tracker, struct wl_task *task)
{
	if (tracker->selection && tracker->selection->descends)
		task->selected = task->descendant = true;
}

int wl_late_feed(struct wl_tracker *tracker, const struct wl_event *event)
{
	struct wl_cpu *cpu = wl_tracker_cpu(tracker, event->cpu);
	struct wl_task *task = cpu ? wl_tracker_named(tracker, cpu, &event->late.task) : NULL;
	enum wl_late_step step = event->late.step;

	tracker->gate_opened = tracker->gate_shut = -1;
	if (!task || !wl_tracker_extras(tracker, task))
		return -ENOMEM;
	if (task->id.tid <= 0 || event->late.cpu < 0)
		return 0;
	tracker->gated |= !tracker->knows_gate;
	if (step != WL_LATE_STILL)
		leave_gate(tracker, task);
	else if (enter_gate(tracker, task, event->late.cpu))
		return -ENOMEM;
	if (!tracker->gated)
		return 0;

	see_priority(task, event->late.task.prio);
	mark_watched(tracker, task);
	if (step == WL_LATE_RAN)
		return end_wait(tracker, task, event);
	if (step == WL_LATE_STILL)
		update_wait(tracker, task, event, event->ts_ns);
	else if (event->late.delay_ns < TIMEOUT_NS)
		task->state = WL_UNSEEN;
	return 0;
}

int wl_late_see_sample(struct wl_tracker *tracker, struct wl_cpu *cpu, const struct wl_event *event)
{
	struct wl_event_task current = event->sample.task;
	struct wl_task *task;

	current.tid = event->tid;
	if (current.tid == WL_NO_TID)
		return 0;
	task = wl_tracker_named(tracker, cpu, &current);
	if (task)
		see_priority(task, current.prio);
	return task ? 0 : -ENOMEM;
}

static const char *frame_name(const struct wl_tracker *tracker, const struct wl_stack *stack,
			      unsigned int index)
{
	const struct wl_function *function = wl_function_at(tracker->functions, stack->ips[index]);

	return function ? function->name : "";
}

static const char *hardirq_on(const struct wl_tracker *tracker, const struct wl_stack *stack)
{
	for (unsigned int i = 1; i < stack->depth; i++)
		if (wl_plays(wl_function_at(tracker->functions, stack->ips[i]), WL_ROLE_DISPATCH))
			return frame_name(tracker, stack, i - 1);
	return "interrupt";
}

static const char *softirq_on(const struct wl_tracker *tracker, const struct wl_stack *stack)
{
	const char *name = NULL;

	for (unsigned int i = stack->depth; i-- && !name;)
		name = wl_softirq_of_handler(frame_name(tracker, stack, i));
	return name ?: "softirq";
}

void wl_late_see_stack(struct wl_tracker *tracker, struct wl_cpu *cpu, const struct wl_event *event)
{
	struct wl_pool *strings = &tracker->trace->strings;

	if (event->flags & WL_IN_HARDIRQ && !cpu->hardirq)
		cpu->hardirq = wl_intern_string(strings, hardirq_on(tracker, &event->stack));
	if (event->flags & WL_IN_SOFTIRQ && !cpu->softirq)
		cpu->softirq = wl_intern_string(strings, softirq_on(tracker, &event->stack));
}

int wl_late_finish(struct wl_tracker *tracker)
{
	struct wl_cpu *cpu = wl_tracker_cpu(tracker, 0);
	struct wl_counted counted;

	if (!tracker->knows_gate)
		wl_note(&tracker->trace->warnings,
			"the trace has the watcher's events, so only the waits that it found late "
			"are counted");
	wl_vec_for_each(fact, &tracker->trace->facts) {
		struct wl_task *task;

		if (!wl_counted_parse(fact, &counted) || counted.task.tid == WL_NO_TID)
			continue;
		task = cpu ? wl_tracker_named(tracker, cpu, &counted.task) : NULL;
		if (!task)
			return -ENOMEM;
		mark_watched(tracker, task);
	}
	return 0;
}
