// SPDX-License-Identifier: LGPL-2.1-or-later
/* The rules that give time a cause. docs/causes.md describes them for users. */
#include "explain/slice.h"

#include <string.h>

/* The deepest idle states take about this long to leave. */
#define IDLE_EXIT_NS (500 * NS_PER_US)
/* An event on another CPU that is this close to a wake-up may have come before it. */
#define SKEW_NS (5 * NS_PER_US)
/* From sched_waking it takes a while until the task is queued. */
#define ENQUEUE_NS (100 * NS_PER_US)

static bool is_brief(const struct wl_slice *slice)
{
	return slice->end_ns - slice->start.ts_ns <= WL_BRIEF_NS;
}

static bool is_call(enum wl_kind kind)
{
	return WL_KIND(kind) & WL_CALL_KINDS;
}

static uint8_t end_flags(const struct wl_slice *slice)
{
	return slice->end ? slice->end->event->flags : 0;
}

static bool ends_in(const struct wl_slice *slice, enum wl_kind kind)
{
	return slice->end && slice->end->event->kind == kind;
}

static bool ends_in_interrupt(const struct wl_slice *slice)
{
	return slice->end && slice->end->starts_interrupt;
}

/* An exit event can be missing: perf, for one, cannot sample irq_work_exit. */
static bool may_end_in(const struct wl_slice *slice, uint8_t context_flag)
{
	return !(end_flags(slice) & WL_HAS_FLAGS) || end_flags(slice) & context_flag;
}

/* Whether the event that ends the slice belongs to the code that was running at its start. */
static bool continues(const struct wl_slice *slice, enum wl_context context)
{
	const struct wl_step *end = slice->end;

	if (!end || end->context != context || end->starts_interrupt || !is_call(slice->start.kind))
		return false;
	return end->event->kind == WL_RETURN || slice->calls->graph ||
	       wl_stack_find(&slice->calls->stacks[context], end->parent);
}

static bool in_hardirq(const struct wl_slice *slice, const struct wl_cpu *cpu)
{
	if (cpu->hardirq || (cpu->timers.hard.active && slice->start.flags & WL_IN_HARDIRQ))
		return may_end_in(slice, WL_IN_HARDIRQ) &&
		       !(ends_in_interrupt(slice) && !is_brief(slice));
	if (slice->start.context != WL_HARDIRQ_CONTEXT || ends_in_interrupt(slice))
		return false;
	if (is_brief(slice))
		return is_call(slice->start.kind) ||
		       (slice->end && slice->end->context == WL_HARDIRQ_CONTEXT);
	return slice->start.flags & WL_IN_HARDIRQ && continues(slice, WL_HARDIRQ_CONTEXT);
}

static bool in_softirq(const struct wl_slice *slice, const struct wl_cpu *cpu)
{
	if (cpu->softirq)
		return may_end_in(slice, WL_IN_SOFTIRQ);
	if (!(slice->start.flags & WL_IN_SOFTIRQ) || slice->start.kind == WL_SOFTIRQ_EXIT ||
	    slice->start.kind == WL_SWITCH)
		return false;
	return end_flags(slice) & WL_IN_SOFTIRQ && (is_brief(slice) || is_call(slice->start.kind));
}

/* The tick and a task's own wake-up are routine parts of the timer interrupt. */
static const char *notable_callback(const struct wl_callback *callback)
{
	if (!callback->active || !callback->function || callback->function->unnamed ||
	    callback->function->roles & (WL_ROLE_TICK | WL_ROLE_OWN_TIMER))
		return NULL;
	return callback->function->name;
}

void wl_slice_place(struct wl_slice *slice, const struct wl_cpu *cpu,
		    const struct wl_function *soft_callback)
{
	slice->context = WL_TASK_CONTEXT;
	slice->what = NULL;
	if (in_hardirq(slice, cpu)) {
		slice->context = WL_HARDIRQ_CONTEXT;
		slice->what = notable_callback(&cpu->timers.hard);
		if (!slice->what)
			slice->what = cpu->hardirq;
	} else if (in_softirq(slice, cpu)) {
		slice->context = WL_SOFTIRQ_CONTEXT;
		slice->what = notable_callback(&cpu->timers.soft);
		if (!slice->what && soft_callback && !soft_callback->unnamed && cpu->softirq &&
		    !strcmp(cpu->softirq, "TIMER"))
			slice->what = soft_callback->name;
		if (!slice->what)
			slice->what = cpu->softirq;
	}
}

static bool path_has(const struct wl_slice *slice, unsigned int roles)
{
	const struct wl_call_stack *stack = &slice->calls->stacks[WL_TASK_CONTEXT];

	return wl_stack_outside(stack, roles) < stack->frames.count;
}

static bool ends_in_scheduler(const struct wl_slice *slice)
{
	const struct wl_call_stack *stack = &slice->calls->stacks[WL_TASK_CONTEXT];
	const struct wl_step *end = slice->end;

	if (!end || end->context != WL_TASK_CONTEXT)
		return false;
	if (!is_call(end->event->kind))
		return end->event->kind == WL_SWITCH || is_brief(slice);
	return slice->calls->graph || wl_plays(end->parent, WL_ROLE_SCHEDULE) ||
	       wl_stack_find(stack, end->parent) > wl_stack_outside(stack, WL_ROLE_SCHEDULE) ||
	       (is_brief(slice) && end->event->flags & WL_IN_IRQS_OFF);
}

/* A switch ends without an event, so a long gap after one belongs to the task that came in. */
static bool in_scheduler(const struct wl_slice *slice)
{
	if (slice->start.context != WL_TASK_CONTEXT || !ends_in_scheduler(slice))
		return false;
	if (slice->scheduling && is_brief(slice))
		return true;
	if (slice->start.kind == WL_SWITCH)
		return is_brief(slice) && is_call(slice->end->event->kind);
	return path_has(slice, WL_ROLE_SCHEDULE) &&
	       (is_brief(slice) || !path_has(slice, WL_ROLE_ENABLES_IRQS));
}

/* Whether the caller of the innermost function was itself entered with interrupts off. */
static bool caller_has_irqs_off(const struct wl_slice *slice)
{
	const struct wl_call_stack *stack = &slice->calls->stacks[WL_TASK_CONTEXT];
	size_t count = stack->frames.count;

	return count > 1 && !stack->frames.items[count - 1].root &&
	       stack->frames.items[count - 2].irqs_off;
}

/*
 * Flags show an instant, and interrupts come back on without an event. So a gap needs a second
 * sign beside the call that opens it. Tracepoints are no sign: most run with interrupts off.
 */
static bool has_irqs_off(const struct wl_slice *slice, const struct wl_stint *stint)
{
	bool off_at_end = end_flags(slice) & WL_IN_IRQS_OFF && !ends_in_interrupt(slice);
	bool overdue = stint->kind != WL_QUEUED && !stint->interrupted;

	if (slice->irqs_off)
		return true;
	if (slice->start.context != WL_TASK_CONTEXT || slice->start.kind == WL_SWITCH)
		return false;
	/* They went off inside the gap, as in spin_lock_irqsave(), and a timer is held off. */
	if (!(slice->start.flags & WL_IN_IRQS_OFF))
		return overdue && off_at_end && is_call(slice->start.kind) &&
		       is_call(slice->end->event->kind) && !is_brief(slice);
	if (is_brief(slice) && off_at_end)
		return !ends_in(slice, WL_SWITCH);
	if (!is_call(slice->start.kind) || path_has(slice, WL_ROLE_SCHEDULE | WL_ROLE_USER_EXIT))
		return false;
	if (path_has(slice, WL_ROLE_ENABLES_IRQS))
		return overdue && caller_has_irqs_off(slice);
	/* An interrupt that finds a reschedule already due may be the IPI that was held off. */
	return overdue || off_at_end || caller_has_irqs_off(slice) ||
	       (!stint->interrupted && slice->start.ts_ns < stint->from_ns &&
		end_flags(slice) & WL_NEED_RESCHED);
}

bool wl_slice_hides_stacks(const struct wl_slice *slice)
{
	return slice->context == WL_TASK_CONTEXT && slice->start.context == WL_TASK_CONTEXT &&
	       is_call(slice->start.kind) && slice->start.flags & WL_IN_IRQS_OFF &&
	       !path_has(slice, WL_ROLE_SCHEDULE | WL_ROLE_USER_EXIT | WL_ROLE_ENABLES_IRQS);
}

bool wl_outranks(int prio, const struct wl_task *other, int other_prio)
{
	if (!other->id.tid)
		return true;
	return prio != WL_NO_PRIO && other_prio != WL_NO_PRIO && prio < WL_FAIR_PRIO &&
	       prio < other_prio && !wl_is_stopper(other->id.comm);
}

static bool is_calm(uint8_t flags)
{
	return (flags & (WL_HAS_FLAGS | WL_NEED_RESCHED)) == WL_HAS_FLAGS;
}

/* The CPU has a lesser task, or none, and is not asked to give way: only a quota does that. */
static bool is_passed_over(const struct wl_slice *slice, const struct wl_stint *stint, int prio)
{
	bool stand_in = stint->tally->window->wait.stand_in;
	uint64_t queued_ns = stint->from_ns + SKEW_NS;

	if (!wl_outranks(prio, slice->task, slice->prio))
		return false;
	if (slice->start.kind == WL_SWITCH &&
	    slice->start.ts_ns >= stint->from_ns + (stand_in ? ENQUEUE_NS : 0) +
					  (stint->tally->window->wait.preempted ? 0 : 1))
		return true;
	if (stand_in || !slice->shows_resched || slice->scheduling ||
	    path_has(slice, WL_ROLE_SCHEDULE))
		return stint->withheld && !slice->task->id.tid && !in_scheduler(slice);
	if (slice->start.ts_ns >= queued_ns)
		return is_calm(slice->start.flags);
	return !(slice->start.flags & WL_NEED_RESCHED) && slice->end_ns >= queued_ns &&
	       is_calm(end_flags(slice)) && !ends_in(slice, WL_SWITCH) && !ends_in_scheduler(slice);
}

static bool is_throttled(const struct wl_slice *slice, struct wl_stint *stint, int prio)
{
	if (stint->kind != WL_QUEUED)
		return false;
	if (!is_passed_over(slice, stint, prio))
		return stint->withheld && slice->shows_unthrottle && slice->task->id.tid;
	stint->withheld |= prio >= WL_FAIR_PRIO && !is_brief(slice);
	return true;
}

/* A silence too long for an idle state may be a hypervisor's or the firmware's. */
static enum wl_cause idle_cause(const struct wl_slice *slice, const struct wl_stint *stint)
{
	uint64_t silent_ns =
		WL_MIN(slice->end_ns, stint->to_ns) - WL_MAX(slice->start.ts_ns, stint->from_ns);
	bool awake = slice->start.flags & WL_NEED_RESCHED;

	return awake || silent_ns <= IDLE_EXIT_NS ? WL_CAUSE_IDLE_EXIT : WL_CAUSE_UNKNOWN;
}

static bool resched_is_due(const struct wl_slice *slice, int prio)
{
	if (slice->start.flags & WL_NEED_RESCHED)
		return true;
	/* Waking a task that outranks the running one asks for a reschedule at once. */
	return end_flags(slice) & WL_NEED_RESCHED && wl_outranks(prio, slice->task, slice->prio) &&
	       !ends_in(slice, WL_IRQ_ENTRY) && !wl_plays(slice->end->function, WL_ROLE_IRQ_START);
}

static enum wl_cause rival_cause(const struct wl_slice *slice, const struct wl_stint *stint,
				 int prio)
{
	bool known = prio != WL_NO_PRIO && slice->prio != WL_NO_PRIO;

	/* Until its interrupt comes, the CPU does not know of the task, and nothing outranks it. */
	if (stint->kind != WL_QUEUED && !stint->interrupted)
		return WL_CAUSE_UNKNOWN;
	if (wl_is_stopper(slice->task->id.comm) ||
	    (known && slice->prio < WL_FAIR_PRIO && slice->prio < prio))
		return WL_CAUSE_HIGHER_PRIORITY;
	if (resched_is_due(slice, prio))
		return WL_CAUSE_PREEMPT_OFF;
	if (known && stint->kind == WL_QUEUED && !wl_outranks(prio, slice->task, slice->prio))
		return WL_CAUSE_RUN_QUEUE;
	return WL_CAUSE_UNKNOWN;
}

enum wl_cause wl_slice_cause(const struct wl_slice *slice, struct wl_stint *stint, int prio)
{
	if (slice->context == WL_HARDIRQ_CONTEXT) {
		stint->interrupted = true;
		return WL_CAUSE_HARDIRQ;
	}
	if (slice->context == WL_SOFTIRQ_CONTEXT)
		return WL_CAUSE_SOFTIRQ;
	/*
	 * The scheduler and the idle loop turn interrupts off as part of their own work. The
	 * waiting task itself is seen only on its way out of the CPU.
	 */
	if (in_scheduler(slice) || (slice->task->id.tid == stint->task.tid && is_brief(slice)))
		return WL_CAUSE_SCHEDULER;
	if (slice->task->id.tid == stint->task.tid)
		return WL_CAUSE_UNKNOWN;
	if (slice->task->id.tid && has_irqs_off(slice, stint))
		return WL_CAUSE_IRQS_OFF;
	if (is_throttled(slice, stint, prio))
		return WL_CAUSE_THROTTLED;
	return slice->task->id.tid ? rival_cause(slice, stint, prio) : idle_cause(slice, stint);
}
