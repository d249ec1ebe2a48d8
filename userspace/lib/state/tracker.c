// SPDX-License-Identifier: LGPL-2.1-or-later
#include "state/tracker.h"

#include <errno.h>
#include <inttypes.h>

#include "model/limits.h"
#include "state/errands.h"
#include "state/late.h"
#include "state/reserve.h"
#include "state/sleep_kind.h"
#include "state/thresholds.h"
#include "state/waker.h"

static void set_state(struct wl_task *task, enum wl_task_state state, uint64_t ts_ns)
{
	task->state = state;
	task->since_ns = ts_ns;
}

/* What was known of a task before a gap in the trace may have changed within it. */
static void forget_if_stale(struct wl_tracker *tracker, struct wl_task *task)
{
	if (likely(task->since_ns >= tracker->whole_from_ns) || task->state == WL_UNSEEN)
		return;

	task->state = WL_UNSEEN;
	task->wait.out_ns = WL_UNKNOWN;
	task->woken_early = false;
	task->chain_ns = 0;
	wl_clear_alarm(task);
}

static inline struct wl_task *find_task(struct wl_tracker *tracker, struct wl_cpu *cpu,
					const struct wl_event_task *named)
{
	struct wl_task *task = wl_tracker_named(tracker, cpu, named);

	if (!task)
		return NULL;
	forget_if_stale(tracker, task);
	if (unlikely(task->first_prio == WL_NO_PRIO))
		task->first_prio = named->prio;
	wl_priority_see(&task->priority, named->prio);
	return task;
}

static int valid_cpu(int number, int otherwise)
{
	return number >= 0 && number < WL_MAX_CPUS ? number : otherwise;
}

static void enqueue(struct wl_tracker *tracker, struct wl_task *task, uint64_t ts_ns, int cpu)
{
	struct wl_wait *wait = &task->wait;

	wait->runnable_ns = ts_ns;
	wait->moves[0] = (struct wl_move){ ts_ns, (short)cpu };
	wait->move_count = 1;
	wait->prio = task->priority.now;
	wait->base_prio = task->priority.base;
	wait->busy_from_ns = WL_MIN(wait->busy_from_ns, wl_busy_from(tracker, cpu));
	set_state(task, WL_RUNNABLE, wait->due_ns);
}

/* The first sign of a wake-up: sched_waking, or sched_wakeup where that stands alone. */
static void begin_wake(struct wl_tracker *tracker, struct wl_cpu *cpu, struct wl_task *task,
		       const struct wl_event *event)
{
	struct wl_wait *wait = &task->wait;

	if (task->state == WL_RUNNABLE && !task->woken_early) {
		/* Only a task that has run can be woken again. */
		tracker->ran_unseen++;
		wait->out_ns = WL_UNKNOWN;
	}
	task->woken_early = false;
	wait->due_ns = wait->waking_ns = event->ts_ns;
	wait->waking_cpu = (short)event->cpu;
	wait->busy_from_ns = wl_busy_from(tracker, event->cpu);
	wait->preempted = false;
	wait->is_first = event->kind == WL_WAKEUP_NEW;
	wl_note_waker(tracker, cpu, task, event);
}

/* Older PREEMPT_RT shows a sleep on a spinlock as R+. The wake-up gives it away. */
static void correct_lock_sleep(struct wl_task *task)
{
	if (task->state != WL_RUNNABLE || !task->wait.preempted || !task->wait.gave_way)
		return;
	task->state = WL_SLEEPING;
	task->wait.preempted = false;
	task->wait.out_state = 'D';
}

static int on_wake(struct wl_tracker *tracker, struct wl_cpu *cpu, const struct wl_event *event)
{
	struct wl_task *task = find_task(tracker, cpu, &event->wakeup.task);
	bool is_waking = event->kind == WL_WAKING;

	if (!task)
		return -ENOMEM;
	tracker->has_wakeup |= event->kind == WL_WAKEUP;
	correct_lock_sleep(task);
	if (!task->id.tid || (task->state == WL_RUNNABLE && task->wait.preempted))
		return 0;
	if (task->state == WL_RUNNING || task->id.tid == event->tid) {
		/* sched_waking can overtake the switch-out; sched_wakeup calls the sleep off. */
		if (is_waking)
			begin_wake(tracker, cpu, task, event);
		task->woken_early = is_waking;
		set_state(task, WL_RUNNING, event->ts_ns);
		return 0;
	}
	if (is_waking || task->state != WL_RUNNABLE || !task->wait.stand_in)
		begin_wake(tracker, cpu, task, event);
	task->woken_early = false;
	task->wait.stand_in = is_waking;
	task->wait.wakeup_cpu = (short)event->cpu;
	enqueue(tracker, task, event->ts_ns, valid_cpu(event->wakeup.target_cpu, -1));
	return 0;
}

static int on_migrate(struct wl_tracker *tracker, struct wl_cpu *cpu, const struct wl_event *event)
{
	struct wl_task *task = find_task(tracker, cpu, &event->wakeup.task);
	int target = valid_cpu(event->wakeup.target_cpu, -1);

	if (!task)
		return -ENOMEM;
	if (task->state != WL_RUNNABLE)
		return 0;
	wl_wait_add_move(&task->wait, event->ts_ns, target);
	task->wait.busy_from_ns = WL_MIN(task->wait.busy_from_ns, wl_busy_from(tracker, target));
	return 0;
}

static bool has_yielded(const struct wl_task *task, const struct wl_event *event)
{
	uint64_t yield_ns = wl_extras_of(task)->yield_ns;

	return yield_ns && task->priority.now == WL_DEADLINE_PRIO &&
	       !event->sched_switch.preempted && event->ts_ns - yield_ns <= WL_YIELD_NS;
}

static bool gives_way(const struct wl_task *task, const struct wl_event *event)
{
	const struct wl_event_task *next = &event->sched_switch.next;
	uint64_t boosting_ns = wl_extras_of(task)->boosting_ns;

	if (!event->sched_switch.preempted)
		return false;
	if (boosting_ns && event->ts_ns - boosting_ns <= WL_SCHEDULER_NS)
		return true;
	return !next->tid && wl_is_real_time(task->priority.now);
}

/* It waits from this moment, and nothing woke it unless sched_waking overtook the switch. */
static void stay_queued(struct wl_tracker *tracker, struct wl_task *task,
			const struct wl_event *event)
{
	struct wl_wait *wait = &task->wait;

	wait->chain_ns = wait->due_ns = wait->waking_ns = event->ts_ns;
	wait->waking_cpu = wait->wakeup_cpu = (short)event->cpu;
	wait->stand_in = !wait->preempted;
	wait->busy_from_ns = WL_UNKNOWN;
	wait->gave_way = gives_way(task, event);
	if (wait->preempted) {
		wait->waker = wait->link = WL_NO_TID;
		wait->woken_by = NULL;
		wait->by_timer = wait->timer_unseen = false;
	}
	enqueue(tracker, task, event->ts_ns, event->cpu);
}

static void switch_out(struct wl_tracker *tracker, struct wl_task *task,
		       const struct wl_event *event)
{
	char state = event->sched_switch.prev_state;
	struct wl_wait *wait = &task->wait;
	bool preempted = state == 'R' || event->sched_switch.preempted;

	if (preempted && unlikely(has_yielded(task, event))) {
		preempted = false;
		state = 'S';
	} else if (task->extras) {
		task->extras->budget_timer = 0;
	}
	tracker->ran_unseen +=
		task->state == WL_RUNNABLE && wait->out_ns != WL_UNKNOWN && !task->woken_early;
	task->woken_early &= task->state == WL_RUNNING && !preempted;
	wait->out_ns = event->ts_ns;
	wait->out_state = state;
	wait->preempted = preempted;
	wait->is_first = false;
	wait->futex = task->entering_futex;
	wait->slept_in = NULL;
	if (task->extras)
		task->extras->yield_ns = 0;
	task->running_on = (short)event->cpu;
	if (state == 'X' || state == 'Z')
		set_state(task, WL_DEAD, event->ts_ns);
	else if (preempted || task->woken_early)
		stay_queued(tracker, task, event);
	else
		set_state(task, WL_SLEEPING, event->ts_ns);
}

/* No wake-up ends the rest of a deadline task that has yielded: its timer queues it again. */
static void end_yield(struct wl_tracker *tracker, struct wl_cpu *cpu, const struct wl_event *event)
{
	const struct wl_callback *callback = wl_enclosing_callback(&cpu->timers, event);
	struct wl_task *task;

	if (!callback || !wl_plays(callback->function, WL_ROLE_DEADLINE_TIMER))
		return;
	task = wl_tracker_task(tracker, callback->armed_by);
	if (!task || task->state != WL_SLEEPING || wl_extras_of(task)->budget_timer != callback->id)
		return;
	begin_wake(tracker, cpu, task, event);
	task->wait.stand_in = false;
	task->wait.wakeup_cpu = (short)event->cpu;
	enqueue(tracker, task, event->ts_ns, -1);
}

static int switch_in(struct wl_tracker *tracker, struct wl_task *task, const struct wl_event *event,
		     uint64_t last_turn_ns)
{
	struct wl_wait *wait = &task->wait;
	bool counts = wl_is_waiting(tracker, task);

	if (task->state != WL_RUNNABLE || !wait->preempted)
		task->entering_futex = WL_NO_FUTEX;
	task->woken_early = false;
	wl_clear_alarm(task);
	task->running_on = (short)event->cpu;
	set_state(task, WL_RUNNING, event->ts_ns);
	if (!counts)
		return 0;
	wait->end_ns = event->ts_ns;
	wait->cpu = (short)event->cpu;
	wait->last_turn_ns = last_turn_ns;
	wait->refill_ns = wl_last_refill(&tracker->timers, wait->prio);
	/* sched_waking names the CPU that the task last ran on, not the one that it is given. */
	if (wait->move_count == 1 && (wait->stand_in || wait->moves[0].cpu < 0))
		wait->moves[0].cpu = (short)event->cpu;
	if (!task->chain_ns || wl_wait_is_rest(wait))
		task->chain_ns = wait->chain_ns;
	return tracker->on_wait ? tracker->on_wait(task, wait, tracker->context) : 0;
}

static int on_switch(struct wl_tracker *tracker, struct wl_cpu *cpu, const struct wl_event *event)
{
	struct wl_task *prev = find_task(tracker, cpu, &event->sched_switch.prev);
	struct wl_task *next = find_task(tracker, cpu, &event->sched_switch.next);
	uint64_t last_turn_ns = cpu->since_ns;

	if (!prev || !next)
		return -ENOMEM;
	if (cpu->reserve.serving || event->sched_switch.prev.prio < WL_FAIR_PRIO)
		wl_follow_reserve(tracker, cpu, event);
	cpu->prev = prev;
	cpu->task = next;
	cpu->since_ns = event->ts_ns;
	cpu->hardirq = cpu->softirq = NULL;
	cpu->timers.hard.active = false;
	if (unlikely(tracker->gated))
		return 0;
	if (prev->id.tid > 0)
		switch_out(tracker, prev, event);
	return next->id.tid > 0 ? switch_in(tracker, next, event, last_turn_ns) : 0;
}

static int on_set_prio(struct wl_tracker *tracker, struct wl_cpu *cpu, const struct wl_event *event)
{
	struct wl_task *task = wl_tracker_named(tracker, cpu, &event->task);

	if (!task)
		return -ENOMEM;
	if (event->task.prio == WL_NO_PRIO)
		return 0;
	wl_priority_inherit(&task->priority, event->task.prio);
	if (task->first_prio == WL_NO_PRIO)
		task->first_prio = task->priority.base;
	if (!wl_is_boosted(task->priority))
		return 0;
	if (!wl_tracker_extras(tracker, task))
		return -ENOMEM;
	task->extras->boost = task->priority.now;
	task->extras->boosted_ns = event->ts_ns;
	if (!cpu->task || cpu->task == task)
		return 0;
	if (!wl_tracker_extras(tracker, cpu->task))
		return -ENOMEM;
	cpu->task->extras->boosting_ns = event->ts_ns;
	return 0;
}

static int on_fork(struct wl_tracker *tracker, struct wl_cpu *cpu, const struct wl_event *event)
{
	struct wl_task *child = wl_tracker_task(tracker, event->task.tid);

	/* The id's last owner died unseen, unless this is a second event for the same fork. */
	if (child && child->state != WL_UNSEEN)
		child->state = WL_DEAD;
	child = wl_tracker_named(tracker, cpu, &event->task);
	if (!child)
		return -ENOMEM;
	child->has_parents_name = true;
	if (tracker->selection && tracker->selection->descends && cpu->task && cpu->task->selected)
		child->selected = child->descendant = true;
	return 0;
}

/* A task that an event shows at work is running, whatever the switches said. */
static int note_current(struct wl_tracker *tracker, struct wl_cpu *cpu,
			const struct wl_event *event)
{
	struct wl_task *task;

	if (likely(cpu->task && cpu->task->id.tid == event->tid) || event->tid == WL_NO_TID ||
	    (cpu->prev && cpu->prev->id.tid == event->tid))
		return 0;
	task = wl_tracker_meet(tracker, event, event->tid);
	if (!task)
		return -ENOMEM;
	/* An excerpt can lack the switch-out of the task that was here. */
	if (cpu->task && cpu->task->state == WL_RUNNING && cpu->task->running_on == event->cpu) {
		cpu->task->state = WL_UNSEEN;
		cpu->task->wait.out_ns = WL_UNKNOWN;
	}
	cpu->task = task;
	if (task->state == WL_DEAD || tracker->gated)
		return 0;
	tracker->ran_unseen +=
		task->state == WL_RUNNABLE && task->since_ns >= tracker->whole_from_ns;
	task->running_on = (short)event->cpu;
	set_state(task, WL_RUNNING, event->ts_ns);
	return 0;
}

static int on_timer(struct wl_tracker *tracker, struct wl_cpu *cpu, const struct wl_event *event)
{
	if (wl_timers_feed(&tracker->timers, &cpu->timers, event))
		return -ENOMEM;
	if (event->kind == WL_TIMER_START && event->tid > 0 && cpu->task &&
	    cpu->task->id.tid == event->tid)
		return wl_note_arming(tracker, cpu, event);
	if (event->kind == WL_TIMER_ENTRY && tracker->timers.deadline_refill_ns == event->ts_ns)
		end_yield(tracker, cpu, event);
	return 0;
}

static void on_loss(struct wl_tracker *tracker, struct wl_cpu *cpu, const struct wl_event *event)
{
	uint64_t until_ns = WL_MAX(event->lost.until_ns, event->ts_ns + 1);

	tracker->whole_from_ns = WL_MAX(tracker->whole_from_ns, until_ns);
	wl_timers_clear(&tracker->timers);
	cpu->timers = (struct wl_cpu_timers){ 0 };
	cpu->task = cpu->prev = NULL;
	cpu->reserve.serving = false;
	cpu->hardirq = cpu->softirq = NULL;
}

static int on_handler(struct wl_tracker *tracker, const char **handler,
		      const struct wl_event *event)
{
	*handler = wl_intern_string(&tracker->trace->strings,
				    event->irq.name ? event->irq.name : "interrupt");
	return *handler ? 0 : -ENOMEM;
}

static int dispatch(struct wl_tracker *tracker, struct wl_cpu *cpu, const struct wl_event *event)
{
	switch (event->kind) {
	case WL_MIGRATE:
		return tracker->gated ? 0 : on_migrate(tracker, cpu, event);
	case WL_SAMPLE:
		return wl_late_see_sample(tracker, cpu, event);
	case WL_FORK:
		return on_fork(tracker, cpu, event);
	case WL_SET_PRIO:
		return on_set_prio(tracker, cpu, event);
	case WL_BLOCKED_REASON:
		return wl_sleep_see_reason(tracker, event);
	case WL_RENAME:
		return wl_tracker_named(tracker, cpu, &event->task) ? 0 : -ENOMEM;
	case WL_TIMER_START:
	case WL_TIMER_ENTRY:
	case WL_TIMER_EXIT:
		return on_timer(tracker, cpu, event);
	case WL_IRQ_ENTRY:
		cpu->timers.hard.active = false;
		return on_handler(tracker, &cpu->hardirq, event);
	case WL_SOFTIRQ_ENTRY:
		return on_handler(tracker, &cpu->softirq, event);
	case WL_IRQ_EXIT:
		cpu->hardirq = NULL;
		return 0;
	case WL_SOFTIRQ_EXIT:
		cpu->softirq = NULL;
		return 0;
	case WL_FUTEX_ENTRY:
	case WL_FUTEX_EXIT:
	case WL_YIELD:
		return wl_sleep_see_syscall(tracker, cpu->task, event);
	default:
		return 0;
	}
}

#define WAKE_KINDS (WL_KIND(WL_WAKING) | WL_KIND(WL_WAKEUP) | WL_KIND(WL_WAKEUP_NEW))
#define TRACKED_KINDS                                                                  \
	(WL_KIND(WL_SWITCH) | WAKE_KINDS | WL_KIND(WL_MIGRATE) | WL_KIND(WL_FORK) |    \
	 WL_KIND(WL_RENAME) | WL_KIND(WL_SET_PRIO) | WL_KIND(WL_TIMER_START) |         \
	 WL_KIND(WL_TIMER_ENTRY) | WL_KIND(WL_TIMER_EXIT) | WL_KIND(WL_IRQ_ENTRY) |    \
	 WL_KIND(WL_IRQ_EXIT) | WL_KIND(WL_SOFTIRQ_ENTRY) | WL_KIND(WL_SOFTIRQ_EXIT) | \
	 WL_KIND(WL_FUTEX_ENTRY) | WL_KIND(WL_FUTEX_EXIT) | WL_KIND(WL_YIELD) |        \
	 WL_KIND(WL_BLOCKED_REASON) | WL_KIND(WL_STACK) | WL_KIND(WL_SAMPLE))

static void see_stack(struct wl_tracker *tracker, struct wl_cpu *cpu, const struct wl_event *event)
{
	if (cpu->prev && event->tid == cpu->prev->id.tid)
		wl_sleep_see_stack(tracker, &cpu->prev->wait, &event->stack);
}

/* Each of the three is a function of its own, which saves only the registers that it needs. */
static __attribute__((noinline, flatten)) int feed_switch(struct wl_tracker *tracker,
							  struct wl_cpu *cpu,
							  const struct wl_event *event)
{
	int ret = on_switch(tracker, cpu, event);

	if (unlikely(event->stack.depth) && !ret)
		see_stack(tracker, cpu, event);
	cpu->last_kind = WL_SWITCH;
	return ret;
}

static __attribute__((noinline, flatten)) int feed_wake(struct wl_tracker *tracker,
							struct wl_cpu *cpu,
							const struct wl_event *event)
{
	int ret = note_current(tracker, cpu, event);

	cpu->last_kind = event->kind;
	return ret || tracker->gated ? ret : on_wake(tracker, cpu, event);
}

static __attribute__((noinline)) int feed_other(struct wl_tracker *tracker,
						const struct wl_event *event)
{
	struct wl_cpu *cpu = wl_tracker_cpu(tracker, event->cpu);
	int ret = 0;

	if (!cpu)
		return -ENOMEM;
	if (event->kind == WL_SWITCH)
		return feed_switch(tracker, cpu, event);
	if (WL_KIND(event->kind) & WAKE_KINDS)
		return feed_wake(tracker, cpu, event);
	if (event->kind == WL_LOST)
		on_loss(tracker, cpu, event);
	else if (event->kind == WL_CALL)
		return wl_sleep_see_call(tracker, event);
	else if (event->kind == WL_LATE)
		return wl_late_feed(tracker, event);
	/* A source may yield more than was asked for, which must not change the result. */
	if (!(WL_KIND(event->kind) & TRACKED_KINDS))
		return 0;
	if (event->kind != WL_STACK)
		ret = note_current(tracker, cpu, event) ?: dispatch(tracker, cpu, event);
	else if (cpu->last_kind == WL_SWITCH)
		see_stack(tracker, cpu, event);
	else if (cpu->last_kind == WL_SAMPLE)
		wl_late_see_stack(tracker, cpu, event);
	cpu->last_kind = event->kind;
	return ret;
}

int wl_tracker_feed(const struct wl_event *event, void *context)
{
	struct wl_tracker *tracker = context;
	struct wl_cpu *cpu = tracker->cpus[event->cpu];

	if (cpu && event->kind == WL_SWITCH)
		return feed_switch(tracker, cpu, event);
	if (cpu && WL_KIND(event->kind) & WAKE_KINDS)
		return feed_wake(tracker, cpu, event);
	return feed_other(tracker, event);
}

struct wl_query wl_tracker_query(const struct wl_tracker *tracker)
{
	return (struct wl_query){ .kinds = TRACKED_KINDS | WL_ERRAND_EXIT_KINDS | WL_KIND(WL_LATE),
				  .call_ips = wl_futex_addresses(tracker->trace) };
}

static void warn_of_gaps(const struct wl_tracker *tracker)
{
	struct wl_trace *trace = tracker->trace;

	if (trace->loss)
		wl_note(&trace->warnings,
			"the trace lost events; waits that overlap a gap are not counted, so a worse "
			"delay may be missing (record with a larger --buffer or --detail events)");
	if (tracker->ran_unseen)
		wl_note(&trace->warnings,
			"a task ran without a sched_switch to it in the trace (%" PRIu64 " times); "
			"those waits are not counted",
			tracker->ran_unseen);
	if (!tracker->gated && !(trace->kinds & (WL_KIND(WL_WAKING) | WL_KIND(WL_WAKEUP))))
		wl_note(&trace->warnings,
			"the trace has no sched_wakeup or sched_waking events, so only waits after "
			"preemption are counted; record those events too");
}

int wl_tracker_finish(struct wl_tracker *tracker, int ret, struct wl_error *error)
{
	if (ret == -ENOMEM && tracker->tasks.count == WL_MAX_TASKS)
		return wl_fail(error, E2BIG, "more tasks than the limit of %d", WL_MAX_TASKS);
	if (ret)
		return ret;
	if (tracker->gated && wl_late_finish(tracker))
		return wl_fail_memory(error);
	if (!tracker->gated && !(tracker->trace->kinds & WL_KIND(WL_SWITCH)))
		return wl_fail(
			error, ENODATA,
			"the trace has no sched_switch events; record sched:sched_switch, "
			"sched:sched_waking and sched:sched_wakeup, or use `whylate record`");
	warn_of_gaps(tracker);
	return tracker->selection ? wl_selection_check(tracker->selection, error) : 0;
}
