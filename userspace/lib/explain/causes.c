// SPDX-License-Identifier: LGPL-2.1-or-later
/* Each test is a pure function of the evidence. docs/causes.md describes them for users. */
#include "explain/causes.h"

#include "explain/machine.h"
#include "state/thresholds.h"

static enum wl_fit observed_if(bool holds)
{
	return holds ? WL_OBSERVED : WL_NO_FIT;
}

static bool is_idle(const struct wl_evidence *evidence)
{
	return !evidence->state->task->id.tid;
}

static bool is_waiters_own(const struct wl_evidence *evidence)
{
	return evidence->state->task->id.tid == evidence->phase->task.tid;
}

static bool is_brief(const struct wl_evidence *evidence)
{
	return wl_range_ns(evidence->state->interval) <= WL_BRIEF_NS;
}

/* Whether the CPU has taken no interrupt since it was sent the one that brings the task. */
static bool is_interrupt_overdue(const struct wl_evidence *evidence)
{
	const struct wl_phase *phase = evidence->phase;
	bool awaits_one =
		phase->kind == WL_TIMER_LATE ||
		(phase->remote && (phase->kind == WL_WAKING_UP || evidence->state->ends_in_ipi));

	return awaits_one && evidence->state->interrupted_ns <= phase->since_ns;
}

/* Whether the task, or the thread that runs its timer, is on this CPU's queue. */
static bool is_in_line(const struct wl_evidence *evidence)
{
	const struct wl_phase *phase = evidence->phase;

	if (is_idle(evidence) || is_waiters_own(evidence) || is_interrupt_overdue(evidence))
		return false;
	return phase->kind == WL_QUEUED ||
	       (phase->kind == WL_TIMER_LATE && phase->timer_prio != WL_NO_PRIO);
}

static enum wl_fit is_blocked(const struct wl_evidence *evidence)
{
	return observed_if(evidence->phase->block);
}

static enum wl_fit in_hardirq(const struct wl_evidence *evidence)
{
	const struct wl_state *state = evidence->state;

	if (state->context == WL_HARDIRQ_CONTEXT)
		return WL_OBSERVED;
	/* The interrupt is on its way in. */
	return observed_if(state->ends_in_interrupt && !is_idle(evidence) &&
			   is_interrupt_overdue(evidence) &&
			   state->interval.to - evidence->phase->since_ns <= WL_DELIVERY_NS);
}

static enum wl_fit in_softirq(const struct wl_evidence *evidence)
{
	return observed_if(evidence->state->context == WL_SOFTIRQ_CONTEXT);
}

static enum wl_fit in_scheduler(const struct wl_evidence *evidence)
{
	const struct wl_phase *phase = evidence->phase;

	if (evidence->state->switching)
		return WL_OBSERVED;
	/* Its waker is queueing it. */
	if (phase->kind == WL_WAKING_UP && wl_range_ns(phase->time) <= WL_SCHEDULER_NS)
		return observed_if(!phase->remote || wl_range_ns(phase->time) <= WL_BRIEF_NS);
	/* A waiting task is seen only on its way out of the CPU. */
	return observed_if(phase->kind != WL_AT_WORK && is_waiters_own(evidence) &&
			   is_brief(evidence));
}

static enum wl_fit is_running(const struct wl_evidence *evidence)
{
	return observed_if(evidence->phase->kind == WL_AT_WORK);
}

/* The scheduler chose the task that has the CPU while this one was queued. */
static bool was_picked_over(const struct wl_evidence *evidence)
{
	const struct wl_phase *phase = evidence->phase;
	uint64_t margin_ns = phase->stand_in ? WL_SCHEDULER_NS : WL_SKEW_NS;

	return evidence->state->turn_ns >= phase->since_ns + (phase->preempted ? 0 : margin_ns);
}

bool wl_is_passed_over(const struct wl_evidence *evidence)
{
	const struct wl_state *state = evidence->state;
	const struct wl_phase *phase = evidence->phase;

	if (phase->kind != WL_QUEUED || is_waiters_own(evidence) ||
	    wl_range_ns(phase->time) <= WL_SCHEDULER_NS || !wl_outranks(evidence->prio, state))
		return false;
	/* Once the limit is lifted, a reschedule is due, and the last task may hold that up. */
	if (state->resched == WL_RESCHED_NOW && state->turn_ns == phase->last_turn_ns &&
	    (is_idle(evidence) || phase->time.to - evidence->time.from > WL_SCHEDULER_NS))
		return false;
	if (was_picked_over(evidence) ||
	    (state->reserve.serving && !is_idle(evidence) && evidence->prio != WL_DEADLINE_PRIO))
		return true;
	return !phase->stand_in && evidence->setting->shows_resched &&
	       state->calm_ns >= phase->since_ns + WL_SKEW_NS &&
	       phase->time.to - evidence->time.from > WL_SCHEDULER_NS &&
	       !is_interrupt_overdue(evidence);
}

static enum wl_fit is_throttled(const struct wl_evidence *evidence)
{
	const struct wl_phase *phase = evidence->phase;

	if (evidence->time.from >= phase->quota.time.from &&
	    evidence->time.to <= phase->quota.time.to)
		return phase->quota.observed ? WL_OBSERVED : WL_INFERRED;
	if (phase->ran_on >= 0 || !wl_is_passed_over(evidence))
		return WL_NO_FIT;
	/* With the timer of a limit at its start or at its end, nothing is left to rule out. */
	return wl_is_real_time(evidence->prio) && (evidence->state->reserve.serving ||
						   phase->refill_ns > phase->since_ns) ?
		       WL_OBSERVED :
		       WL_INFERRED;
}

/*
 * A late interrupt arrives just where interrupts are turned back on. Most code does that inline,
 * where it looks like any other pause: then the counts of those must not have moved.
 */
static bool turns_irqs_on(const struct wl_evidence *evidence)
{
	const struct wl_function *top =
		evidence->late_stack ? evidence->late_stack->function : NULL;
	struct wl_stolen_time stolen;

	if (!top || top->in_user || top->roles & (WL_ROLE_ENABLES_IRQS | WL_ROLE_PRIMITIVE))
		return wl_plays(top, WL_ROLE_ENABLES_IRQS);
	stolen = wl_stolen_around(evidence->setting->tracker->trace, evidence->state->cpu,
				  evidence->time);
	return stolen.over_ns != WL_UNKNOWN &&
	       (!stolen.steal_ns || stolen.steal_ns == WL_UNKNOWN) &&
	       (!stolen.smis || stolen.smis == WL_UNKNOWN);
}

/* The scheduler and the idle loop turn interrupts off as part of their own work. */
static enum wl_fit has_irqs_off(const struct wl_evidence *evidence)
{
	const struct wl_state *state = evidence->state;
	const struct wl_phase *phase = evidence->phase;

	if (is_idle(evidence) || is_waiters_own(evidence))
		return WL_NO_FIT;
	if (state->irqs == WL_IRQS_OFF_THROUGHOUT)
		return WL_OBSERVED;
	/* Anything less needs a second sign: an interrupt that was held off. */
	if (is_interrupt_overdue(evidence) &&
	    (state->business.errand.kind == WL_STOP_MACHINE ||
	     wl_path_plays(evidence->late_stack, WL_ROLE_STOP_MACHINE)))
		return WL_OBSERVED;
	if (is_interrupt_overdue(evidence) && state->irqs != WL_IRQS_NOT_SHOWN_OFF)
		return WL_OBSERVED;
	if (state->irqs == WL_IRQS_OFF_AT_START && state->resched == WL_RESCHED_BY_END &&
	    state->interval.from < phase->since_ns)
		return WL_OBSERVED;
	return is_interrupt_overdue(evidence) && turns_irqs_on(evidence) ? WL_INFERRED : WL_NO_FIT;
}

/* A silence too long for an idle state may be a hypervisor's or the firmware's. */
static enum wl_fit is_leaving_idle(const struct wl_evidence *evidence)
{
	const struct wl_state *state = evidence->state;
	uint64_t silent_ns = wl_range_ns(
		wl_range_clip(evidence->phase->time, state->interval.from, state->interval.to));

	if (!is_idle(evidence) ||
	    silent_ns > (state->idle_state > 0 ? WL_DEEPEST_IDLE_EXIT_NS : WL_DEEP_IDLE_EXIT_NS))
		return observed_if(is_idle(evidence) && state->resched == WL_RESCHED_NOW);
	return silent_ns <= WL_IDLE_EXIT_NS || state->resched == WL_RESCHED_NOW ? WL_OBSERVED :
										  WL_INFERRED;
}

static enum wl_fit is_outranked(const struct wl_evidence *evidence)
{
	const struct wl_state *state = evidence->state;
	int rival = state->priority.now;

	if (!is_in_line(evidence))
		return WL_NO_FIT;
	/* Of two deadline tasks, the one with the earlier deadline runs. */
	return observed_if(wl_is_stopper(state->task->id.comm) ||
			   (wl_is_real_time(rival) && evidence->prio != WL_NO_PRIO &&
			    (rival < evidence->prio ||
			     (rival == WL_DEADLINE_PRIO && state->resched != WL_RESCHED_NOW))));
}

static enum wl_fit holds_off_resched(const struct wl_evidence *evidence)
{
	const struct wl_state *state = evidence->state;

	if (!is_in_line(evidence))
		return WL_NO_FIT;
	/* Waking a task that outranks the running one asks for a reschedule at once. */
	return observed_if(
		state->resched >= WL_RESCHED_LAZY ||
		(state->resched == WL_RESCHED_BY_END && wl_outranks(evidence->prio, state)));
}

static enum wl_fit is_a_peers_turn(const struct wl_evidence *evidence)
{
	return observed_if(is_in_line(evidence) && evidence->prio != WL_NO_PRIO &&
			   evidence->state->priority.now != WL_NO_PRIO &&
			   !wl_outranks(evidence->prio, evidence->state));
}

static enum wl_fit is_anything_else(const struct wl_evidence *evidence)
{
	(void)evidence;
	return WL_OBSERVED;
}

const struct wl_cause_row wl_causes[WL_CAUSES] = {
	[WL_CAUSE_BLOCKED] = { "blocked", is_blocked, .has_code = true,
			       .verdict = "{waiter} slept[ until {what} woke it]",
			       .gloss = "asleep; its waker is not in the trace" },
	[WL_CAUSE_HARDIRQ] = { "hardirq", in_hardirq, .has_code = true,
			       .verdict = "the interrupt handler[ {what}] kept the CPU",
			       .gloss = "an interrupt that the trace does not name" },
	[WL_CAUSE_SOFTIRQ] = { "softirq", in_softirq, .has_code = true,
			       .verdict = "the softirq[ {what}] kept the CPU[ as {task}]",
			       .gloss = "a softirq that the trace does not name" },
	[WL_CAUSE_SCHEDULER] = { "scheduler", in_scheduler, .has_code = true,
				 .verdict = "the CPU was switching tasks",
				 .gloss = "waking and switching tasks" },
	[WL_CAUSE_RUNNING] = { "running", is_running, .has_culprit = true, .has_code = true,
			       .verdict = "{task} was at its own work" },
	[WL_CAUSE_THROTTLED] = { "throttled", is_throttled,
				 .verdict =
					 "a quota or another limit withheld the CPU from {waiter}",
				 .gloss = "runnable, but not given the CPU",
				 .suspects =
					 "a cgroup of far greater weight, core scheduling, proxy execution or sched_ext" },
	[WL_CAUSE_IRQS_OFF] = { "irqs-off", has_irqs_off, .has_culprit = true, .has_code = true,
				.verdict = "{task} kept the CPU with interrupts off",
				.suspects = "a hypervisor or firmware that paused the CPU there" },
	[WL_CAUSE_IDLE_EXIT] = { "idle-exit", is_leaving_idle, .has_code = true,
				 .verdict = "the CPU was leaving idle",
				 .gloss = "the CPU was waking up",
				 .suspects = "a hypervisor or firmware that kept the CPU" },
	[WL_CAUSE_HIGHER_PRIORITY] = { "higher-priority", is_outranked, .has_culprit = true,
				       .has_code = true,
				       .verdict =
					       "{task} ({prio}) outranked {waiter} ({waiter_prio}) "
					       "and kept the CPU" },
	[WL_CAUSE_PREEMPT_OFF] = { "preempt-off", holds_off_resched, .has_culprit = true,
				   .has_code = true,
				   .verdict = "{task} kept the CPU with preemption off" },
	[WL_CAUSE_RUN_QUEUE] = { "run-queue", is_a_peers_turn, .has_culprit = true,
				 .has_code = true,
				 .verdict = "{waiter} was queued while {task} took {its} turn" },
	[WL_CAUSE_UNKNOWN] = { "unknown", is_anything_else, .has_culprit = true, .has_code = true,
			       .verdict = "the trace does not show why[; {task} had the CPU]",
			       .gloss = "the trace does not show why" },
};

static void name_culprit(const struct wl_evidence *evidence, struct wl_share *share)
{
	const struct wl_block *block = evidence->phase->block;
	const struct wl_state *state = evidence->state;

	if (block) {
		share->task = block->holder;
		share->priority = block->holder_priority;
		share->what = block->woken_by;
		return;
	}
	share->what = share->cause == WL_CAUSE_HARDIRQ && state->context != WL_HARDIRQ_CONTEXT ?
			      NULL :
			      state->handler;
	if (state->task->id.tid &&
	    (wl_causes[share->cause].has_culprit ||
	     (share->cause == WL_CAUSE_SOFTIRQ && wl_is_softirq_thread(state->task->id.comm)))) {
		share->task = state->task->id;
		share->priority = state->priority;
	}
}

struct wl_share wl_judge(const struct wl_evidence *evidence)
{
	const struct wl_phase *phase = evidence->phase;
	struct wl_share share = { .task = WL_NO_TASK,
				  .priority = WL_NO_PRIORITY,
				  .origin = WL_NO_TASK,
				  .waiter = phase->task,
				  .waiter_prio = evidence->prio };
	enum wl_fit fit;

	while (!(fit = wl_causes[share.cause].test(evidence)))
		share.cause++;
	name_culprit(evidence, &share);
	share.held_timer = phase->kind == WL_TIMER_LATE && evidence->prio != phase->prio &&
			   share.priority.now >= phase->prio;
	if (!share.held_timer && phase->kind == WL_TIMER_LATE)
		share.waiter_prio = phase->prio;
	if (fit == WL_INFERRED)
		share.suspects = wl_causes[share.cause].suspects;
	else if (phase->ran_on >= 0 && !phase->block && share.cause != WL_CAUSE_UNKNOWN)
		share.suspects =
			"what ran on its other CPU: it moved, and the trace does not say when";
	return share;
}
