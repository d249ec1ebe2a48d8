// SPDX-License-Identifier: LGPL-2.1-or-later
/* No evidence, no reason. docs/causes.md describes them for users. */
#include "explain/reasons.h"

#include <stdio.h>

#include "state/thresholds.h"

static void blame_real_time_user(const struct wl_evidence *evidence, struct wl_share *share)
{
	const struct wl_task *user =
		wl_tracker_task(evidence->setting->tracker, evidence->state->reserve.user);

	if (user)
		share->origin = user->id;
}

static bool is_quota(const struct wl_evidence *evidence, struct wl_share *share)
{
	const struct wl_phase *phase = evidence->phase;

	if (evidence->time.from < phase->quota.time.from ||
	    evidence->time.to > phase->quota.time.to ||
	    (!phase->quota.observed && !phase->quota.has_refill))
		return false;
	share->what = phase->task.cgroup;
	share->origin = phase->quota.origin;
	return true;
}

static bool is_fair_server(const struct wl_evidence *evidence, struct wl_share *share)
{
	if (!evidence->state->reserve.serving || !wl_is_real_time(evidence->prio))
		return false;
	blame_real_time_user(evidence, share);
	return true;
}

static bool is_deadline_budget(const struct wl_evidence *evidence, struct wl_share *share)
{
	(void)share;
	return evidence->prio == WL_DEADLINE_PRIO &&
	       evidence->phase->refill_ns > evidence->time.from;
}

static bool is_rt_limit(const struct wl_evidence *evidence, struct wl_share *share)
{
	if (!wl_is_real_time(evidence->prio) || evidence->phase->refill_ns <= evidence->time.from)
		return false;
	blame_real_time_user(evidence, share);
	return true;
}

static bool is_lazy(const struct wl_evidence *evidence, struct wl_share *share)
{
	(void)share;
	return evidence->state->resched == WL_RESCHED_LAZY;
}

static bool is_unpreemptible(const struct wl_evidence *evidence, struct wl_share *share)
{
	(void)share;
	return !evidence->setting->preempts_kernel;
}

static bool is_deep_idle(const struct wl_evidence *evidence, struct wl_share *share)
{
	static const char *const names[] = { "state 1", "state 2", "state 3", "state 4", "state 5",
					     "state 6", "state 7", "state 8", "state 9" };
	int state = evidence->state->idle_state;

	if (state < 1 || state > (int)ARRAY_SIZE(names) ||
	    wl_range_ns(evidence->time) <= WL_SHALLOW_IDLE_NS)
		return false;
	share->what = names[state - 1];
	return true;
}

#define REMEDY(name, words)                                                          \
	static void name(const struct wl_trace *trace, const struct wl_share *share, \
			 char text[WL_REMEDY_SIZE])                                  \
	{                                                                            \
		(void)trace;                                                         \
		(void)share;                                                         \
		snprintf(text, WL_REMEDY_SIZE, "%s", words);                         \
	}

REMEDY(raise_quota, "Raise the cgroup's cpu.max, set cpu.max.burst, or move the task out of it.")
REMEDY(tame_real_time,
       "Make the real-time task that keeps the CPU busy sleep, or give it another CPU.")
REMEDY(raise_runtime, "Give it a longer runtime with sched_setattr(), or less work in a period.")
REMEDY(preempt_at_once, "Give the task a real-time policy, or boot with preempt=full.")
REMEDY(preempt_fully, "Boot with preempt=full, or keep the culprit off this CPU.")
REMEDY(stay_shallow, "Hold /dev/cpu_dma_latency open with 0 written to it, or disable that state.")

const struct wl_reason wl_reasons[] = {
	{ "cgroup-quota", WL_CAUSE(THROTTLED), is_quota,
	  .verdict = "the CPU quota of its cgroup[ {what}] withheld the CPU from {waiter}",
	  .remedy = raise_quota },
	{ "fair-server", WL_CAUSE(THROTTLED), is_fair_server,
	  .verdict = "the fair server withheld the CPU from {waiter}",
	  .why = "{origin} had starved the normal tasks, so the kernel gave them their reserve",
	  .remedy = tame_real_time },
	{ "deadline-budget", WL_CAUSE(THROTTLED), is_deadline_budget,
	  .verdict = "{waiter} had used up its deadline runtime, and waited for its next period",
	  .remedy = raise_runtime },
	{ "rt-limit", WL_CAUSE(THROTTLED), is_rt_limit,
	  .verdict = "the limit on real-time tasks withheld the CPU from {waiter}",
	  .why = "{origin} had used up sched_rt_runtime_us", .remedy = tame_real_time },
	{ "lazy-preemption", WL_CAUSE(PREEMPT_OFF), is_lazy,
	  .verdict = "{task} kept the CPU in the kernel under lazy preemption",
	  .why = "for a normal task, this kernel lets a system call run on until the next tick",
	  .remedy = preempt_at_once },
	{ "no-preemption", WL_CAUSE(PREEMPT_OFF), is_unpreemptible,
	  .why = "this kernel's preemption model lets its own code run until it gives way",
	  .remedy = preempt_fully },
	{ "idle-state", WL_CAUSE(IDLE_EXIT), is_deep_idle,
	  .verdict = "the CPU was leaving idle {what}", .remedy = stay_shallow },
	{ 0 },
};

void wl_find_reason(const struct wl_evidence *evidence, struct wl_share *share)
{
	for (const struct wl_reason *reason = wl_reasons; reason->name; reason++) {
		if (reason->causes & 1u << share->cause && reason->test(evidence, share)) {
			share->reason = reason;
			return;
		}
	}
}
