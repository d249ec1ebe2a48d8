// SPDX-License-Identifier: LGPL-2.1-or-later
#include "state/cpu.h"

#include <string.h>

#include "state/thresholds.h"

#define CHANGING_KINDS                                                                       \
	(WL_CALL_KINDS | WL_KIND(WL_SWITCH) | WL_KIND(WL_IRQ_ENTRY) | WL_KIND(WL_IRQ_EXIT) | \
	 WL_KIND(WL_SOFTIRQ_ENTRY) | WL_KIND(WL_SOFTIRQ_EXIT) | WL_KIND(WL_TIMER_ENTRY) |    \
	 WL_KIND(WL_TIMER_EXIT) | WL_KIND(WL_CALLBACK_ENTRY) | WL_KIND(WL_CALLBACK_EXIT) |   \
	 WL_KIND(WL_IDLE) | WL_KIND(WL_IRQS_OFF) | WL_KIND(WL_IRQS_ON) | WL_ERRAND_KINDS)
/* In a trace of the scheduler alone, these are all that shows a handler. */
#define WAKE_KINDS (WL_KIND(WL_WAKING) | WL_KIND(WL_WAKEUP) | WL_KIND(WL_WAKEUP_NEW))
#define IN_HANDLER (WL_IN_HARDIRQ | WL_IN_SOFTIRQ | WL_IN_NMI)
#define RESCHED_DUE (WL_NEED_RESCHED | WL_NEED_RESCHED_LAZY)

/* An interval, with both of its ends. */
struct ends {
	const struct wl_cpu_view *view;
	const struct wl_calls *calls;
	const struct wl_call_stack *stack; /* of the task's own context */
	const struct wl_step *end;	   /* or NULL */
	uint8_t end_flags;
	bool brief, from_call, to_call, to_interrupt;
};

bool wl_view_is_changed_by(const struct wl_cpu_view *view, const struct wl_cpu *cpu,
			   const struct wl_event *event)
{
	if (likely(WL_KIND(event->kind) & CHANGING_KINDS))
		return true;
	if (!(WL_KIND(event->kind) & WAKE_KINDS))
		return false;
	if (!view->task || (event->tid != view->task->id.tid && event->tid != WL_NO_TID))
		return true;
	if (cpu->hardirq || (cpu->timers.hard.active && event->flags & WL_IN_HARDIRQ))
		return event->flags & WL_HAS_FLAGS && !(event->flags & WL_IN_HARDIRQ);
	return (event->flags | view->start.flags) & IN_HANDLER;
}

bool wl_view_takes_interrupt(const struct wl_cpu_view *view, const struct wl_event *event)
{
	return event->kind == WL_IRQ_ENTRY && (event->ts_ns - view->start.ts_ns > WL_BRIEF_NS ||
					       !(WL_KIND(view->start.kind) & WL_CALL_KINDS));
}

static bool is_calm(uint8_t flags)
{
	return (flags & (WL_HAS_FLAGS | RESCHED_DUE)) == WL_HAS_FLAGS;
}

/* A flag holds only until an event shows otherwise: schedule() may pick the same task again. */
static enum wl_resched resched_between(uint8_t first, uint8_t second)
{
	if (first & RESCHED_DUE && !is_calm(second))
		return first & WL_NEED_RESCHED ? WL_RESCHED_NOW : WL_RESCHED_LAZY;
	if (second & RESCHED_DUE)
		return WL_RESCHED_BY_END;
	return (first | second) & WL_HAS_FLAGS ? WL_RESCHED_NONE : WL_RESCHED_UNKNOWN;
}

static void add_run(struct wl_cpu_view *view, uint64_t to_ns, uint8_t flags)
{
	struct wl_resched_run run = { to_ns, 0, resched_between(view->seen_flags, flags) };
	struct wl_resched_run *last = view->run_count ? &view->runs[view->run_count - 1] : NULL;

	if (is_calm(flags))
		run.calm_ns = to_ns;
	else if (is_calm(view->seen_flags) &&
		 (view->start.kind != WL_SWITCH || view->seen_ns > view->start.ts_ns))
		run.calm_ns = view->seen_ns;
	if (last && (last->resched == run.resched || view->run_count == WL_MAX_RESCHED_RUNS))
		*last = run;
	else
		view->runs[view->run_count++] = run;
	view->seen_ns = to_ns;
	view->seen_flags = flags;
}

void wl_view_observe(struct wl_cpu_view *view, const struct wl_event *event)
{
	if (!(event->flags & WL_HAS_FLAGS) || event->flags & WL_IN_NMI ||
	    (view->task && event->tid != view->task->id.tid))
		return;
	view->saw_irqs_on |= !(event->flags & WL_IN_IRQS_OFF);
	if (view->seen_flags & RESCHED_DUE && is_calm(event->flags)) {
		view->last_due_flags = view->seen_flags;
		view->cleared_ns = event->ts_ns;
	} else if (!is_calm(event->flags)) {
		view->last_due_flags = 0;
	}
	add_run(view, event->ts_ns, event->flags);
}

static bool ends_with(const struct ends *ends, enum wl_kind kind)
{
	return ends->end && ends->end->event->kind == kind;
}

/* An exit event can be missing: perf, for one, cannot sample irq_work_exit. */
static bool may_end_in(const struct ends *ends, uint8_t context_flag)
{
	return !(ends->end_flags & WL_HAS_FLAGS) || ends->end_flags & context_flag;
}

/* Whether the call that ends it belongs to the handler that was running at its start. */
static bool continues_handler(const struct ends *ends)
{
	const struct wl_call_stack *stack = &ends->calls->stacks[WL_HARDIRQ_CONTEXT];
	const struct wl_step *end = ends->end;

	if (!end || end->context != WL_HARDIRQ_CONTEXT || !ends->from_call)
		return false;
	/* After irq_exit(), in a task whose own calls are not traced, it is the next interrupt's.
	 */
	if (stack->frames.count &&
	    wl_plays(stack->frames.items[stack->frames.count - 1].function, WL_ROLE_IRQ_GLUE))
		return false;
	return end->event->kind == WL_RETURN || ends->calls->graph ||
	       wl_stack_find(stack, end->parent);
}

static bool in_hardirq(const struct ends *ends, const struct wl_cpu *cpu)
{
	const struct wl_cpu_view *view = ends->view;

	if (cpu->hardirq || (cpu->timers.hard.active && view->start.flags & WL_IN_HARDIRQ))
		return may_end_in(ends, WL_IN_HARDIRQ) && !(ends->to_interrupt && !ends->brief);
	if (view->start.context != WL_HARDIRQ_CONTEXT || ends->to_interrupt)
		return false;
	if (ends->brief)
		return ends->from_call || (ends->end && ends->end->context == WL_HARDIRQ_CONTEXT);
	return view->start.flags & WL_IN_HARDIRQ && continues_handler(ends);
}

static bool in_softirq(const struct ends *ends, const struct wl_cpu *cpu)
{
	const struct wl_cpu_view *view = ends->view;

	if (cpu->softirq)
		return may_end_in(ends, WL_IN_SOFTIRQ);
	if (!(view->start.flags & WL_IN_SOFTIRQ) || view->start.kind == WL_SOFTIRQ_EXIT ||
	    view->start.kind == WL_SWITCH)
		return false;
	return ends->end_flags & WL_IN_SOFTIRQ && (ends->brief || ends->from_call);
}

/* The tick and a task's own wake-up are routine parts of the timer interrupt. */
static const char *notable_callback(const struct wl_callback *callback)
{
	if (!callback->active || !callback->function || callback->function->unnamed ||
	    callback->function->roles & (WL_ROLE_TICK | WL_ROLE_OWN_TIMER))
		return NULL;
	return callback->function->name;
}

static const char *softirq_handler(const struct wl_cpu_view *view, const struct wl_cpu *cpu)
{
	const char *callback = notable_callback(&cpu->timers.soft);

	if (!callback && view->soft_callback && !view->soft_callback->unnamed && cpu->softirq &&
	    !strcmp(cpu->softirq, "TIMER"))
		callback = view->soft_callback->name;
	return callback ? callback : cpu->softirq;
}

static bool path_has(const struct ends *ends, uint64_t roles)
{
	return wl_stack_outside(ends->stack, roles) < ends->stack->frames.count;
}

static bool ends_in_scheduler(const struct ends *ends)
{
	const struct wl_step *end = ends->end;

	if (!end || end->context != WL_TASK_CONTEXT)
		return false;
	if (!ends->to_call)
		return end->event->kind == WL_SWITCH || ends->brief;
	return ends->calls->graph || wl_plays(end->parent, WL_ROLE_SCHEDULE) ||
	       wl_stack_find(ends->stack, end->parent) >
		       wl_stack_outside(ends->stack, WL_ROLE_SCHEDULE) ||
	       (ends->brief && ends->end_flags & WL_IN_IRQS_OFF);
}

/* A switch ends without an event, so a long gap after one belongs to the task that came in. */
static bool is_switching(const struct ends *ends)
{
	const struct wl_cpu_view *view = ends->view;

	if (view->start.context != WL_TASK_CONTEXT || !ends_in_scheduler(ends))
		return false;
	if (view->scheduling && ends->brief)
		return true;
	if (view->start.kind == WL_SWITCH)
		return ends->brief && ends->to_call;
	return path_has(ends, WL_ROLE_SCHEDULE) &&
	       (ends->brief || !path_has(ends, WL_ROLE_ENABLES_IRQS));
}

/* Whether the caller of the innermost function was itself entered with interrupts off. */
static bool caller_has_irqs_off(const struct wl_call_stack *stack)
{
	size_t count = stack->frames.count;

	return count > 1 && !stack->frames.items[count - 1].root &&
	       stack->frames.items[count - 2].irqs_off;
}

/* Only calls say anything of the code around them: most tracepoints run with interrupts off. */
static enum wl_irqs irqs_of(const struct ends *ends)
{
	const struct wl_cpu_view *view = ends->view;
	bool off_at_end = ends->end_flags & WL_IN_IRQS_OFF && !ends->to_interrupt;

	if (view->irqs_off || view->sampled_irqs_off)
		return WL_IRQS_OFF_THROUGHOUT;
	if (view->start.context != WL_TASK_CONTEXT || !ends->from_call)
		return WL_IRQS_NOT_SHOWN_OFF;
	/* They went off inside it, as in spin_lock_irqsave(). */
	if (!(view->start.flags & WL_IN_IRQS_OFF))
		return off_at_end && ends->to_call && !ends->brief ? WL_IRQS_OFF_IN_PART :
								     WL_IRQS_NOT_SHOWN_OFF;
	if (view->saw_irqs_on || (ends->brief && ends_with(ends, WL_SWITCH)))
		return WL_IRQS_NOT_SHOWN_OFF;
	if (ends->brief && off_at_end)
		return WL_IRQS_OFF_THROUGHOUT;
	if (path_has(ends, WL_ROLE_SCHEDULE) ||
	    wl_stack_leaves_kernel(ends->stack, ends->stack->frames.count))
		return WL_IRQS_NOT_SHOWN_OFF;
	if (path_has(ends, WL_ROLE_ENABLES_IRQS))
		return caller_has_irqs_off(ends->stack) ? WL_IRQS_OFF_IN_PART :
							  WL_IRQS_NOT_SHOWN_OFF;
	return (off_at_end && ends->to_call) || caller_has_irqs_off(ends->stack) ?
		       WL_IRQS_OFF_THROUGHOUT :
		       WL_IRQS_OFF_AT_START;
}

/* The scheduler clears the flag on its way to the switch, so what it shows is no news. */
static void end_runs(struct wl_cpu_view *view, const struct ends *ends, uint64_t end_ns)
{
	bool cleared = ends_with(ends, WL_SWITCH) ||
		       (ends->to_call && wl_plays(ends->end->parent, WL_ROLE_SCHEDULE));

	if (cleared && view->last_due_flags && end_ns - view->cleared_ns <= WL_BRIEF_NS) {
		view->run_count--;
		view->seen_flags = view->last_due_flags;
	}
	add_run(view, end_ns, cleared ? ends->end_flags & ~WL_HAS_FLAGS : ends->end_flags);
}

static bool asks_for_resched(const struct wl_step *end)
{
	const char *name = end->event->kind == WL_IRQ_ENTRY ? end->event->irq.name : NULL;

	return name && end->event->flags & WL_NEED_RESCHED && strcasestr(name, "reschedul");
}

void wl_view_close(struct wl_cpu_view *view, const struct wl_cpu *cpu, const struct wl_calls *calls,
		   uint64_t end_ns, const struct wl_step *end, struct wl_state *state)
{
	const struct ends ends = {
		.view = view,
		.calls = calls,
		.stack = &calls->stacks[WL_TASK_CONTEXT],
		.end = end,
		.end_flags = end ? end->event->flags : 0,
		.brief = end_ns - view->start.ts_ns <= WL_BRIEF_NS,
		.from_call = WL_KIND(view->start.kind) & WL_CALL_KINDS,
		.to_call = end && WL_KIND(end->event->kind) & WL_CALL_KINDS,
		.to_interrupt = end && end->starts_interrupt,
	};

	*state = (struct wl_state){
		.interval = { view->start.ts_ns, end_ns },
		.task = view->task,
		.priority = view->task->priority,
		.turn_ns = cpu->task == view->task ? cpu->since_ns : 0,
		.interrupted_ns = view->interrupted_ns,
		.reserve = cpu->reserve,
		.idle_state = (int)(view->idle_state - 1),
		.ends_in_interrupt = ends.to_interrupt,
		.ends_in_ipi = end && asks_for_resched(end),
	};
	if (in_hardirq(&ends, cpu)) {
		state->context = WL_HARDIRQ_CONTEXT;
		state->handler = notable_callback(&cpu->timers.hard) ?:
					 cpu->hardirq		     ?:
								       view->last_hardirq;
		view->last_hardirq = cpu->hardirq ?: view->last_hardirq;
		view->interrupted_ns = end_ns;
	} else if (in_softirq(&ends, cpu)) {
		state->context = WL_SOFTIRQ_CONTEXT;
		state->handler = softirq_handler(view, cpu);
	} else {
		state->switching = is_switching(&ends);
		state->irqs = irqs_of(&ends);
	}
	end_runs(view, &ends, end_ns);
}

void wl_view_resume(struct wl_cpu_view *view, uint64_t ts_ns)
{
	view->start.ts_ns = view->seen_ns = ts_ns;
	view->run_count = 0;
	view->last_due_flags = 0;
}

void wl_view_skip_to(struct wl_cpu_view *view, struct wl_task *task, const struct wl_event *event)
{
	view->task = task;
	view->start.kind = event->kind;
	view->start.context = WL_TASK_CONTEXT;
	view->start.flags = view->seen_flags = event->flags;
	wl_view_resume(view, event->ts_ns);
}

void wl_view_open(struct wl_cpu_view *view, struct wl_task *task, struct wl_functions *functions,
		  const struct wl_step *step)
{
	const struct wl_event *event = step->event;

	switch (event->kind) {
	case WL_CALLBACK_ENTRY:
		view->soft_callback = wl_function_at(functions, event->timer.function);
		break;
	case WL_CALLBACK_EXIT:
		view->soft_callback = NULL;
		break;
	case WL_IDLE:
		view->idle_state = event->idle.entering ? WL_MAX(event->idle.state, 0) + 1U : 0;
		break;
	case WL_SWITCH:
		view->idle_state = 0;
		/* fall through */
	case WL_IRQS_OFF:
	case WL_IRQS_ON:
		view->irqs_off = event->kind == WL_IRQS_OFF;
		break;
	default:
		break;
	}
	if (wl_plays(step->function, WL_ROLE_SCHEDULE_START))
		view->scheduling = true;
	else if (!(event->flags & WL_IN_IRQS_OFF) || step->context != WL_TASK_CONTEXT ||
		 wl_plays(step->function, WL_ROLE_ENABLES_IRQS))
		view->scheduling = false;
	if (step->starts_interrupt || step->context == WL_TASK_CONTEXT)
		view->last_hardirq = NULL;
	wl_view_skip_to(view, task, event);
	view->start.context = step->context;
	view->saw_irqs_on = view->sampled_irqs_off = false;
}
