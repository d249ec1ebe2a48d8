// SPDX-License-Identifier: LGPL-2.1-or-later
#include "state/tracker.h"

#include <errno.h>
#include <inttypes.h>

#include "model/limits.h"
#include "state/tasks.h"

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
}

static struct wl_task *find_task(struct wl_tracker *tracker, struct wl_cpu *cpu,
				 const struct wl_event_task *named)
{
	struct wl_task *task = wl_tracker_named(tracker, cpu, named);

	if (task)
		forget_if_stale(tracker, task);
	return task;
}

static uint64_t busy_from(const struct wl_tracker *tracker, int number)
{
	const struct wl_cpu *cpu = number < 0 ? NULL : tracker->cpus[number];

	return cpu && cpu->task && cpu->task->id.tid ? cpu->since_ns : WL_UNKNOWN;
}

static int valid_cpu(int number, int otherwise)
{
	return number >= 0 && number < WL_MAX_CPUS ? number : otherwise;
}

static void enqueue(struct wl_tracker *tracker, struct wl_task *task, uint64_t ts_ns, int cpu)
{
	struct wl_wait *wait = &task->wait;

	wait->runnable_ns = ts_ns;
	wait->moves[0] = (struct wl_move){ ts_ns, cpu };
	wait->move_count = 1;
	wait->prio = task->prio;
	wait->busy_from_ns = WL_MIN(wait->busy_from_ns, busy_from(tracker, cpu));
	set_state(task, WL_RUNNABLE, wait->due_ns);
}

static void note_waker(struct wl_cpu *cpu, struct wl_task *task, const struct wl_event *event)
{
	const struct wl_callback *callback = wl_enclosing_callback(&cpu->timers, event);
	bool has_flags = event->flags & WL_HAS_FLAGS;
	struct wl_wait *wait = &task->wait;

	wait->by_timer = callback && wl_is_own_timer(callback, task->id.tid);
	wait->timer_prio = task->prio;
	if (callback == &cpu->timers.soft && cpu->task && wl_is_softirq_thread(cpu->task->id.comm))
		wait->timer_prio = cpu->task->prio;
	if (wait->by_timer)
		wait->due_ns = WL_MIN(wait->due_ns, callback->expiry_ns);
	if (callback)
		wait->woken_by = callback->function ? callback->function->name : "timer";
	else if (has_flags ? event->flags & (WL_IN_HARDIRQ | WL_IN_NMI) : !!cpu->hardirq)
		wait->woken_by = cpu->hardirq ? cpu->hardirq : "interrupt";
	else if (has_flags ? event->flags & WL_IN_SOFTIRQ : !!cpu->softirq)
		wait->woken_by = cpu->softirq ? cpu->softirq : "softirq";
	else
		wait->woken_by = NULL;
	wait->waker_comm = cpu->task ? cpu->task->id.comm : NULL;
	wait->waker = wait->woken_by || !event->tid ? WL_NO_TID : event->tid;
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
	wait->busy_from_ns = busy_from(tracker, event->cpu);
	wait->preempted = false;
	note_waker(cpu, task, event);
	if (wait->out_ns != WL_UNKNOWN)
		wait->due_ns = WL_MAX(wait->due_ns, wait->out_ns);
}

static int on_wake(struct wl_tracker *tracker, struct wl_cpu *cpu, const struct wl_event *event)
{
	struct wl_task *task = find_task(tracker, cpu, &event->wakeup.task);
	bool is_waking = event->kind == WL_WAKING;

	if (!task)
		return -ENOMEM;
	tracker->has_wakeup |= event->kind == WL_WAKEUP;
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

static void add_move(struct wl_wait *wait, uint64_t ts_ns, int cpu)
{
	if (wait->move_count == WL_MAX_MOVES)
		wait->moves[--wait->move_count - 1].cpu = -1;
	wait->moves[wait->move_count++] = (struct wl_move){ ts_ns, cpu };
}

static int on_migrate(struct wl_tracker *tracker, struct wl_cpu *cpu, const struct wl_event *event)
{
	struct wl_task *task = find_task(tracker, cpu, &event->wakeup.task);
	int target = valid_cpu(event->wakeup.target_cpu, -1);

	if (!task)
		return -ENOMEM;
	if (task->state != WL_RUNNABLE)
		return 0;
	add_move(&task->wait, event->ts_ns, target);
	task->wait.busy_from_ns = WL_MIN(task->wait.busy_from_ns, busy_from(tracker, target));
	return 0;
}

static void switch_out(struct wl_tracker *tracker, struct wl_task *task,
		       const struct wl_event *event)
{
	char state = event->sched_switch.prev_state;
	struct wl_wait *wait = &task->wait;
	bool preempted = state == 'R' || event->sched_switch.preempted;

	tracker->ran_unseen +=
		task->state == WL_RUNNABLE && wait->out_ns != WL_UNKNOWN && !task->woken_early;
	task->woken_early &= task->state == WL_RUNNING && !preempted;
	wait->out_ns = event->ts_ns;
	wait->out_state = state;
	wait->preempted = preempted;
	wait->in_futex = task->entering_futex;
	if (state == 'X' || state == 'Z') {
		set_state(task, WL_DEAD, event->ts_ns);
	} else if (preempted || task->woken_early) {
		wait->due_ns = wait->waking_ns = event->ts_ns;
		wait->waking_cpu = wait->wakeup_cpu = (short)event->cpu;
		wait->stand_in = !preempted;
		wait->busy_from_ns = WL_UNKNOWN;
		if (preempted) {
			wait->waker = WL_NO_TID;
			wait->woken_by = NULL;
			wait->by_timer = false;
		}
		enqueue(tracker, task, event->ts_ns, event->cpu);
	} else {
		set_state(task, WL_SLEEPING, event->ts_ns);
	}
}

/* In a trace that has sched_wakeup, sched_waking alone does not show when the task was queued. */
static bool is_waiting(const struct wl_tracker *tracker, const struct wl_task *task)
{
	return task->state == WL_RUNNABLE && !(task->wait.stand_in && tracker->has_wakeup);
}

static int switch_in(struct wl_tracker *tracker, struct wl_task *task, const struct wl_event *event)
{
	struct wl_wait *wait = &task->wait;
	bool counts = is_waiting(tracker, task);

	task->entering_futex &= task->state == WL_RUNNABLE && wait->preempted;
	task->woken_early = false;
	set_state(task, WL_RUNNING, event->ts_ns);
	if (!counts || !tracker->on_wait)
		return 0;
	wait->end_ns = event->ts_ns;
	wait->cpu = (short)event->cpu;
	/* It moved unseen: sched_waking names the old CPU, and migrations may not be recorded. */
	if (wait->moves[wait->move_count - 1].cpu != event->cpu) {
		bool placed = wait->move_count == 1 && (wait->stand_in || wait->moves[0].cpu < 0);

		wait->moves[wait->move_count - 1].cpu = placed ? event->cpu : -1;
	}
	return tracker->on_wait(task, wait, tracker->context);
}

static int on_switch(struct wl_tracker *tracker, struct wl_cpu *cpu, const struct wl_event *event)
{
	struct wl_task *prev = find_task(tracker, cpu, &event->sched_switch.prev);
	struct wl_task *next = find_task(tracker, cpu, &event->sched_switch.next);

	if (!prev || !next)
		return -ENOMEM;
	cpu->prev = prev;
	cpu->task = next;
	cpu->since_ns = event->ts_ns;
	cpu->hardirq = cpu->softirq = NULL;
	cpu->timers.hard.active = false;
	if (prev->id.tid)
		switch_out(tracker, prev, event);
	return next->id.tid ? switch_in(tracker, next, event) : 0;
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
	if (tracker->selection && tracker->selection->recorded && cpu->task && cpu->task->selected)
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
	cpu->task = task;
	if (task->state == WL_DEAD)
		return 0;
	tracker->ran_unseen +=
		task->state == WL_RUNNABLE && task->since_ns >= tracker->whole_from_ns;
	set_state(task, WL_RUNNING, event->ts_ns);
	return 0;
}

static void on_futex_sign(struct wl_tracker *tracker, const struct wl_event *event)
{
	bool entering = event->kind == WL_FUTEX_ENTRY;
	struct wl_task *task;

	if (event->kind == WL_CALL) {
		const struct wl_function *called =
			wl_function_at(tracker->functions, event->call.ip);

		if (!wl_plays(called, WL_ROLE_FUTEX))
			return;
		entering = called->roles & WL_ROLE_FUTEX_SLEEP;
	}
	task = wl_tracker_meet(tracker, event, event->tid);
	if (task)
		task->entering_futex = entering;
}

static void on_switch_stack(struct wl_tracker *tracker, struct wl_task *prev,
			    const struct wl_stack *stack)
{
	for (unsigned int i = 0; i < stack->depth && prev->wait.out_state == 'S'; i++)
		if (wl_plays(wl_function_at(tracker->functions, stack->ips[i]), WL_ROLE_FUTEX))
			prev->wait.in_futex = true;
}

static void on_loss(struct wl_tracker *tracker, struct wl_cpu *cpu, const struct wl_event *event)
{
	uint64_t until_ns = WL_MAX(event->lost.until_ns, event->ts_ns + 1);

	tracker->whole_from_ns = WL_MAX(tracker->whole_from_ns, until_ns);
	wl_timers_clear(&tracker->timers);
	cpu->timers = (struct wl_cpu_timers){ 0 };
	cpu->task = cpu->prev = NULL;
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
	case WL_SWITCH:
		return on_switch(tracker, cpu, event);
	case WL_WAKING:
	case WL_WAKEUP:
	case WL_WAKEUP_NEW:
		return on_wake(tracker, cpu, event);
	case WL_MIGRATE:
		return on_migrate(tracker, cpu, event);
	case WL_FORK:
		return on_fork(tracker, cpu, event);
	case WL_RENAME:
	case WL_SET_PRIO:
		return wl_tracker_named(tracker, cpu, &event->task) ? 0 : -ENOMEM;
	case WL_TIMER_START:
	case WL_TIMER_ENTRY:
	case WL_TIMER_EXIT:
		return wl_timers_feed(&tracker->timers, &cpu->timers, event);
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
		on_futex_sign(tracker, event);
		return 0;
	default:
		return 0;
	}
}

#define TRACKED_KINDS                                                                            \
	(WL_KIND(WL_SWITCH) | WL_KIND(WL_WAKING) | WL_KIND(WL_WAKEUP) | WL_KIND(WL_WAKEUP_NEW) | \
	 WL_KIND(WL_MIGRATE) | WL_KIND(WL_FORK) | WL_KIND(WL_RENAME) | WL_KIND(WL_SET_PRIO) |    \
	 WL_KIND(WL_TIMER_START) | WL_KIND(WL_TIMER_ENTRY) | WL_KIND(WL_TIMER_EXIT) |            \
	 WL_KIND(WL_IRQ_ENTRY) | WL_KIND(WL_IRQ_EXIT) | WL_KIND(WL_SOFTIRQ_ENTRY) |              \
	 WL_KIND(WL_SOFTIRQ_EXIT) | WL_KIND(WL_FUTEX_ENTRY) | WL_KIND(WL_FUTEX_EXIT) |           \
	 WL_KIND(WL_STACK))

int wl_tracker_feed(const struct wl_event *event, void *context)
{
	struct wl_tracker *tracker = context;
	struct wl_cpu *cpu = wl_tracker_cpu(tracker, event->cpu);
	int ret = 0;

	if (!cpu)
		return -ENOMEM;
	if (event->kind == WL_LOST)
		on_loss(tracker, cpu, event);
	else if (event->kind == WL_CALL && event->tid != WL_NO_TID)
		on_futex_sign(tracker, event);
	/* A source may yield more than was asked for, which must not change the result. */
	if (!(WL_KIND(event->kind) & TRACKED_KINDS))
		return 0;
	if (event->kind != WL_SWITCH && event->kind != WL_STACK)
		ret = note_current(tracker, cpu, event);
	if (!ret)
		ret = dispatch(tracker, cpu, event);
	if (!ret && event->stack.depth && cpu->prev &&
	    (event->kind == WL_STACK ? cpu->last_kind : event->kind) == WL_SWITCH &&
	    event->tid == cpu->prev->id.tid)
		on_switch_stack(tracker, cpu->prev, &event->stack);
	cpu->last_kind = event->kind;
	return ret;
}

struct wl_query wl_tracker_query(const struct wl_tracker *tracker)
{
	return (struct wl_query){ .kinds = TRACKED_KINDS,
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
	if (!(trace->kinds & (WL_KIND(WL_WAKING) | WL_KIND(WL_WAKEUP))))
		wl_note(&trace->warnings,
			"the trace has no sched_wakeup or sched_waking events, so only waits after "
			"preemption are counted; record those events too");
}

int wl_tracker_run(struct wl_tracker *tracker, struct wl_error *error)
{
	struct wl_query query = wl_tracker_query(tracker);
	int ret = wl_trace_walk(tracker->trace, &query, wl_tracker_feed, tracker, error);

	if (ret == -ENOMEM && tracker->tasks.count == WL_MAX_TASKS)
		return wl_fail(error, E2BIG, "more tasks than the limit of %d", WL_MAX_TASKS);
	if (ret)
		return ret;
	if (!(tracker->trace->kinds & WL_KIND(WL_SWITCH)))
		return wl_fail(
			error, ENODATA,
			"the trace has no sched_switch events; record sched:sched_switch, "
			"sched:sched_waking and sched:sched_wakeup, or use `whylate record`");
	warn_of_gaps(tracker);
	return tracker->selection ? wl_selection_check(tracker->selection, error) : 0;
}

uint64_t wl_open_delay_ns(const struct wl_tracker *tracker, const struct wl_task *task,
			  bool blocked)
{
	const struct wl_wait *wait = &task->wait;
	uint64_t start_ns = wl_wait_start_ns(wait, blocked);

	if (task->state == WL_SLEEPING) {
		if (!blocked || !wl_wait_is_block(wait))
			return 0;
	} else if (!is_waiting(tracker, task) || task->woken_early ||
		   wait->moves[wait->move_count - 1].cpu < 0 ||
		   !tracker->cpus[wait->moves[wait->move_count - 1].cpu]) {
		/* On a CPU that was not traced, it may have run long ago. */
		return 0;
	}
	return start_ns < tracker->whole_from_ns ? 0 : tracker->trace->last_ns - start_ns;
}
