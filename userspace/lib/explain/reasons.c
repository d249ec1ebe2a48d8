// SPDX-License-Identifier: LGPL-2.1-or-later
/* No evidence, no reason. docs/causes.md describes them for users. */
#include "explain/reasons.h"

#include <errno.h>
#include <string.h>

#include "base/text.h"
#include "explain/machine.h"
#include "explain/tally.h"
#include "state/thresholds.h"

static struct wl_trace *trace_of(const struct wl_evidence *evidence)
{
	return evidence->setting->tracker->trace;
}

static bool is_named(const struct wl_evidence *evidence, const char *prefix)
{
	return evidence->state && evidence->state->context == WL_TASK_CONTEXT &&
	       wl_starts_with(evidence->state->task->id.comm ?: "", prefix);
}

/* Whether a stack, calls or a pair of events show the code within a function of @roles. */
static bool is_within(const struct wl_evidence *evidence, uint64_t roles)
{
	return wl_path_plays(evidence->path, roles) || evidence->business.roles & roles;
}

/* The function that the innermost one of @roles called, or NULL. */
static const struct wl_function *called_by(const struct wl_path *path, uint64_t roles)
{
	for (; path && path->caller; path = path->caller)
		if (path->caller->function->roles & roles && !(path->function->roles & roles))
			return path->function->roles & WL_ROLE_PRIMITIVE ? NULL : path->function;
	return NULL;
}

static void set_what(struct wl_share *share, const struct wl_function *function)
{
	if (function && !function->unnamed)
		share->what = function->name;
}

static void blame(struct wl_share *share, const struct wl_asker *asker)
{
	if (!asker)
		return;
	share->origin = asker->task->id;
	share->origin_path = asker->path;
}

/* Where the code is on an errand of @kind, names that and who sent it. */
static bool is_errand(const struct wl_evidence *evidence, enum wl_errand_kind kind,
		      struct wl_share *share)
{
	const struct wl_errand *errand = &evidence->business.errand;

	if (errand->kind != kind)
		return false;
	set_what(share, errand->function);
	blame(share, errand->asker);
	return true;
}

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

/* The quota may be that of a cgroup above the task's. */
static void name_quota(struct wl_trace *trace, struct wl_share *share)
{
	share->what = wl_limiting_cgroup(trace, share->what, "cpu.max") ?: share->what;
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

/* Since 6.12 a console may have a thread, which prints for others. */
static bool is_console(const struct wl_evidence *evidence, struct wl_share *share)
{
	bool by_thread = is_named(evidence, "pr/");

	if (!by_thread && !is_within(evidence, WL_ROLE_CONSOLE))
		return false;
	if (by_thread)
		blame(share, evidence->state->printer);
	return true;
}

static bool is_stop_machine(const struct wl_evidence *evidence, struct wl_share *share)
{
	if (!is_errand(evidence, WL_STOP_MACHINE, share) &&
	    !is_within(evidence, WL_ROLE_STOP_MACHINE))
		return false;
	set_what(share, called_by(evidence->path, WL_ROLE_STOP_MACHINE));
	return true;
}

/* Before 6.5 a cross call has no events, and only calls show its function. */
static bool is_call_of(const struct wl_evidence *evidence, uint64_t roles, struct wl_share *share)
{
	const struct wl_path *path = evidence->path;

	if (evidence->business.errand.kind == WL_CROSS_CALL)
		return wl_plays(evidence->business.errand.function, roles) &&
		       is_errand(evidence, WL_CROSS_CALL, share);
	if (!wl_path_plays(path, roles))
		return false;
	while (wl_path_plays(path->caller, roles))
		path = path->caller;
	set_what(share, path->function);
	return true;
}

static bool is_tlb_shootdown(const struct wl_evidence *evidence, struct wl_share *share)
{
	return is_call_of(evidence, WL_ROLE_TLB_FLUSH, share);
}

static bool is_code_patching(const struct wl_evidence *evidence, struct wl_share *share)
{
	return is_call_of(evidence, WL_ROLE_SYNC_CORE, share);
}

static bool is_cross_call(const struct wl_evidence *evidence, struct wl_share *share)
{
	const struct wl_function *function = called_by(evidence->path, WL_ROLE_CALL_LOOP);

	if (is_errand(evidence, WL_CROSS_CALL, share))
		return true;
	if (!function || function->roles & (WL_ROLE_QUEUED_WAKEUP | WL_ROLE_ROUTINE_CALL))
		return false;
	set_what(share, function);
	return true;
}

static bool is_network(const struct wl_evidence *evidence, struct wl_share *share)
{
	return is_errand(evidence, WL_PACKETS, share) || is_within(evidence, WL_ROLE_PACKETS) ||
	       is_named(evidence, "napi/");
}

/* The tick and a few wake-ups are routine, unless one of those is slow. */
static bool is_timers(const struct wl_evidence *evidence, struct wl_share *share)
{
	const struct wl_errand *errand = &evidence->business.errand;
	bool slow = errand->start_ns && evidence->time.to > errand->start_ns + WL_SLOW_HANDLER_NS;

	if (errand->kind != WL_TIMERS ||
	    wl_plays(errand->function, WL_ROLE_TICK | WL_ROLE_TRACEPOINT))
		return false;
	if (errand->count < WL_MANY_TIMERS && !slow &&
	    (!errand->start_ns || wl_plays(errand->function, WL_ROLE_OWN_TIMER)))
		return false;
	return is_errand(evidence, WL_TIMERS, share);
}

/* The threads that do the same in the background delay nobody's allocation. */
static bool is_reclaiming(const struct wl_evidence *evidence, uint64_t roles)
{
	return is_within(evidence, roles) && !is_named(evidence, "kcompactd") &&
	       !is_named(evidence, "kswapd");
}

static bool is_cgroup_reclaim(const struct wl_evidence *evidence, struct wl_share *share)
{
	(void)share;
	return is_reclaiming(evidence, WL_ROLE_CGROUP_RECLAIM);
}

static bool is_compaction(const struct wl_evidence *evidence, struct wl_share *share)
{
	(void)share;
	return is_reclaiming(evidence, WL_ROLE_COMPACTION);
}

static bool is_reclaim(const struct wl_evidence *evidence, struct wl_share *share)
{
	(void)share;
	return is_reclaiming(evidence, WL_ROLE_RECLAIM);
}

/* A fault has an event at its start alone. A stack or a call that says otherwise knows better. */
static bool is_page_fault(const struct wl_evidence *evidence, struct wl_share *share)
{
	uint64_t fault_ns = evidence->business.fault_ns;

	if (is_within(evidence, WL_ROLE_FAULT))
		return true;
	if (evidence->path || !fault_ns || evidence->state->interval.to - fault_ns > WL_FAULT_NS)
		return false;
	share->suspects = share->suspects ?: "its own code between the faults";
	return true;
}

static bool is_work_item(const struct wl_evidence *evidence, struct wl_share *share)
{
	const struct wl_function *function = called_by(evidence->path, WL_ROLE_WORK_LOOP);

	if (is_errand(evidence, WL_WORK_ITEM, share))
		return true;
	set_what(share, function);
	return function;
}

/* The function that asked for the lock that the task sleeps on. */
static const struct wl_function *lock_user(const struct wl_evidence *evidence)
{
	const struct wl_path *path = wl_path_above_primitives(evidence->path);

	return path && !(path->function->roles & WL_ROLE_LOCK_WAIT) ? path->function : NULL;
}

static bool is_mmap_lock(const struct wl_evidence *evidence, struct wl_share *share)
{
	const struct wl_function *user = lock_user(evidence);

	if (!(evidence->business.roles & WL_ROLE_MMAP_LOCK) &&
	    !(wl_plays(user, WL_ROLE_MMAP_LOCK) && is_within(evidence, WL_ROLE_RWSEM_WAIT)))
		return false;
	share->what = NULL;
	set_what(share, user);
	return true;
}

static bool is_futex(const struct wl_evidence *evidence, struct wl_share *share)
{
	return evidence->phase->block->in_futex && share->task.tid != WL_NO_TID;
}

static bool is_kernel_lock(const struct wl_evidence *evidence, struct wl_share *share)
{
	if (evidence->phase->block->in_futex || !is_within(evidence, WL_ROLE_LOCK_WAIT))
		return false;
	share->what = NULL;
	set_what(share, lock_user(evidence));
	return true;
}

/* A journal's thread that gets no CPU is slow on the fastest disk. */
static bool holder_was_busy(const struct wl_phase *phase)
{
	wl_vec_for_each(holder, &phase->tally->window->holders.list)
		if (holder->task.tid == phase->block->holder.tid)
			return holder->running_ns + holder->queued_ns >
			       wl_range_ns(phase->time) / 2;
	return false;
}

static const char *disk_name(struct wl_trace *trace, uint64_t device)
{
	unsigned int major = device >> WL_MINOR_BITS, minor = device % (1U << WL_MINOR_BITS);
	const char *name = wl_recorded_setting(trace, WL_SETTING_DISK, major, minor);
	char numbers[24];

	snprintf(numbers, sizeof(numbers), "%u:%u", major, minor);
	return wl_intern_string(&trace->strings, name ?: numbers);
}

/* Whoever passes the news on, all waits for one disk add up. */
static bool is_disk(const struct wl_evidence *evidence, struct wl_share *share)
{
	const struct wl_disk_wait *disk = &evidence->disk;
	bool completed = disk->done_ns > evidence->time.from;

	if (!(completed && disk->direct) &&
	    (!is_within(evidence, WL_ROLE_DISK_WAIT) || holder_was_busy(evidence->phase)))
		return false;
	share->what = completed ? disk_name(trace_of(evidence), disk->device) : NULL;
	share->task = WL_NO_TASK;
	share->priority = WL_NO_PRIORITY;
	return true;
}

static bool is_lazy(const struct wl_evidence *evidence, struct wl_share *share)
{
	(void)share;
	return evidence->state->resched == WL_RESCHED_LAZY;
}

/* Under a spinlock, no other model would do better. */
static bool is_unpreemptible(const struct wl_evidence *evidence, struct wl_share *share)
{
	(void)share;
	return !evidence->setting->preempts_kernel && !evidence->locked;
}

/* State 0 polls, or is the only one. */
static bool is_deep_idle(const struct wl_evidence *evidence, struct wl_share *share)
{
	share->idle_state = evidence->state->idle_state;
	return share->idle_state > 0 && wl_range_ns(evidence->time) > WL_SHALLOW_IDLE_NS;
}

static void name_idle_state(struct wl_trace *trace, struct wl_share *share)
{
	const char *name = wl_recorded_setting(trace, WL_SETTING_IDLE_STATE, share->cpu,
					       share->idle_state, "name");
	char number[24];

	snprintf(number, sizeof(number), "state%d", share->idle_state);
	share->what = wl_intern_string(&trace->strings, name ?: number);
}

#define HANDLERS (WL_CAUSE(HARDIRQ) | WL_CAUSE(SOFTIRQ))
#define IN_THE_WAY                                                                \
	(WL_CAUSE(IRQS_OFF) | WL_CAUSE(PREEMPT_OFF) | WL_CAUSE(HIGHER_PRIORITY) | \
	 WL_CAUSE(RUN_QUEUE))
#define OWN_OR_OTHERS (WL_CAUSE(RUNNING) | WL_CAUSE(BLOCKED) | IN_THE_WAY)

const struct wl_reason wl_reasons[] = {
	{ "cgroup-quota", WL_CAUSE(THROTTLED), is_quota,
	  .verdict = "the CPU quota of its cgroup[ {what}] withheld the CPU from {waiter}",
	  .why = "the cgroup had used up its cpu.max for the period[, and {origin} had run most]",
	  .name_what = name_quota, .remedy = wl_remedy_quota },
	{ "fair-server", WL_CAUSE(THROTTLED), is_fair_server,
	  .verdict = "the fair server withheld the CPU from {waiter}",
	  .why = "{origin} had starved the normal tasks, so the kernel gave them their reserve",
	  .remedy = wl_remedy_fair_server },
	{ "deadline-budget", WL_CAUSE(THROTTLED), is_deadline_budget,
	  .verdict = "{waiter} had used up its deadline runtime, and waited for its next period",
	  .remedy = wl_remedy_deadline },
	{ "rt-limit", WL_CAUSE(THROTTLED), is_rt_limit,
	  .verdict = "the limit on real-time tasks withheld the CPU from {waiter}",
	  .why = "{origin} had used up sched_rt_runtime_us", .remedy = wl_remedy_rt_limit },

	{ "console", HANDLERS | IN_THE_WAY | WL_CAUSE(RUNNING), is_console, .least_ns = WL_BRIEF_NS,
	  .why = "the kernel was writing its log to a console[, for {origin}]",
	  .remedy = wl_remedy_console },
	{ "stop-machine", IN_THE_WAY, is_stop_machine,
	  .verdict = "{task} held the CPU for stop_machine()",
	  .why = "that halts every task, whatever its priority[; {origin} asked for it]",
	  .remedy = wl_remedy_stop_machine },
	{ "tlb-shootdown", WL_CAUSE(HARDIRQ), is_tlb_shootdown,
	  .verdict = "another CPU interrupted this one to flush its TLB",
	  .why = "{origin} had changed a memory map that this CPU was using",
	  .remedy = wl_remedy_tlb },
	{ "code-patching", WL_CAUSE(HARDIRQ), is_code_patching,
	  .verdict = "another CPU interrupted this one to patch kernel code",
	  .remedy = wl_remedy_patching },
	{ "cross-call", WL_CAUSE(HARDIRQ), is_cross_call,
	  .verdict = "another CPU interrupted this one[ to run {what}]",
	  .remedy = wl_remedy_cross_call },
	{ "network", WL_CAUSE(SOFTIRQ) | IN_THE_WAY, is_network,
	  .why = "the kernel was handling network packets[ that {origin} had sent]",
	  .remedy = wl_remedy_network },
	{ "timers", HANDLERS, is_timers, .least_ns = WL_SLOW_HANDLER_NS,
	  .why = "the kernel was running timers[ that {origin} had armed]",
	  .remedy = wl_remedy_timers },

	{ "reclaim", OWN_OR_OTHERS, is_cgroup_reclaim,
	  .why = "a cgroup was at its limit of memory, so an allocation had to free some first",
	  .remedy = wl_remedy_cgroup_reclaim },
	{ "reclaim", OWN_OR_OTHERS, is_compaction,
	  .why = "free memory was in small pieces, so an allocation had to compact it first",
	  .remedy = wl_remedy_compaction },
	{ "reclaim", OWN_OR_OTHERS, is_reclaim,
	  .why = "the machine was short of memory, so an allocation had to free some first",
	  .remedy = wl_remedy_reclaim },
	{ "page-fault", WL_CAUSE(RUNNING), is_page_fault, .verdict = "{task} was in page faults",
	  .remedy = wl_remedy_fault },
	{ "work-item", IN_THE_WAY, is_work_item,
	  .why = "that worker was running[ {what}][, which {origin} had queued]",
	  .remedy = wl_remedy_work },

	{ "mmap-lock", WL_CAUSE(BLOCKED), is_mmap_lock,
	  .verdict = "{waiter} waited for mmap_lock[, held by {task}]",
	  .remedy = wl_remedy_mmap_lock },
	{ "futex", WL_CAUSE(BLOCKED), is_futex, .remedy = wl_remedy_futex },
	{ "kernel-lock", WL_CAUSE(BLOCKED), is_kernel_lock,
	  .verdict = "{waiter} waited[ in {what}] for a kernel lock[, held by {task}]",
	  .remedy = wl_remedy_kernel_lock },
	{ "disk", WL_CAUSE(BLOCKED), is_disk, .verdict = "{waiter} slept on a disk[, {what}]",
	  .remedy = wl_remedy_disk },

	{ "lazy-preemption", WL_CAUSE(PREEMPT_OFF), is_lazy,
	  .verdict = "{task} kept the CPU in the kernel under lazy preemption",
	  .why = "for a normal task, this kernel lets a system call run on until the next tick",
	  .remedy = wl_remedy_lazy },
	{ "no-preemption", WL_CAUSE(PREEMPT_OFF), is_unpreemptible,
	  .why = "this kernel's preemption model lets its own code run until it gives way",
	  .remedy = wl_remedy_no_preemption },
	{ "idle-state", WL_CAUSE(IDLE_EXIT), is_deep_idle,
	  .verdict = "the CPU was leaving a deep idle state[, {what}]",
	  .name_what = name_idle_state, .remedy = wl_remedy_idle },
	{ 0 },
};

void wl_find_reason(const struct wl_evidence *evidence, struct wl_share *share)
{
	share->cpu = evidence->state ? evidence->state->cpu : -1;
	for (const struct wl_reason *reason = wl_reasons; reason->name; reason++) {
		if (reason->causes & 1u << share->cause && reason->test(evidence, share)) {
			share->reason = reason;
			return;
		}
	}
}

int wl_finish_reason(struct wl_share *share, struct wl_trace *trace)
{
	char text[WL_REMEDY_SIZE] = "";
	FILE *out;

	if (share->reason && share->ns < share->reason->least_ns)
		share->reason = NULL;
	if (!share->reason || share->origin.tid == share->task.tid)
		share->origin = WL_NO_TASK;
	if (share->origin.tid == WL_NO_TID)
		share->origin_path = NULL;
	if (!share->reason)
		return 0;
	if (share->reason->name_what)
		share->reason->name_what(trace, share);
	out = fmemopen(text, sizeof(text) - 1, "w");
	if (!out)
		return -ENOMEM;
	share->reason->remedy(out, trace, share);
	fclose(out);
	share->remedy = wl_intern_string(&trace->strings, text);
	return share->remedy ? 0 : -ENOMEM;
}
