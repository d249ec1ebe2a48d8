// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/charge.h"

#include <errno.h>

static struct wl_thread *thread_of(const struct wl_charger *charger, const struct wl_stint *stint)
{
	const struct wl_task *task = wl_tracker_task(charger->tracker, stint->task.tid);

	return task ? task->data : NULL;
}

static bool is_asleep(const struct wl_stint *stint)
{
	return stint->kind == WL_VICTIM_ASLEEP || stint->kind == WL_HOLDER_ASLEEP;
}

/* A sleeping task's stack stands still, so it is read as the sleep ends. */
static int settle_sleep(const struct wl_charger *charger, const struct wl_stint *stint)
{
	const struct wl_thread *thread = thread_of(charger, stint);
	struct wl_window *window = stint->tally->window;
	struct wl_span span = { .from_ns = stint->from_ns,
				.to_ns = stint->to_ns,
				.cpu = -1,
				.cause = WL_CAUSE_BLOCKED,
				.task = stint->task };
	struct wl_naming naming = { .path = thread ? wl_thread_sleep_path(thread, charger->keep) :
						     NULL };

	if (thread && !thread->switch_path && !thread->calls.graph)
		naming.alternatives[naming.alternative_count++] = &wl_untraced_code;
	if (stint->kind == WL_VICTIM_ASLEEP) {
		window->sleep_path = naming.path;
		if (thread)
			window->user_stack = thread->user_stack;
		if (window->holders.count)
			return 0;
		naming.path = NULL;
		span.what = window->wait.woken_by;
	}
	return wl_tally_span(stint->tally, &span, WL_NO_SHARE, &naming);
}

static void close_stint(struct wl_charger *charger, size_t index)
{
	charger->open.items[index] = charger->open.items[--charger->open.count];
}

int wl_charge_until(struct wl_charger *charger, uint64_t ts_ns)
{
	struct wl_plan *plan = charger->plan;

	while (charger->begun < plan->stints.count &&
	       plan->stints.items[charger->begun].from_ns < ts_ns) {
		struct wl_stint *stint = &plan->stints.items[charger->begun++];
		const struct wl_thread *thread = thread_of(charger, stint);
		struct wl_stint **slot = wl_vec_add(&charger->open);

		if (!slot)
			return -ENOMEM;
		*slot = stint;
		stint->withheld =
			thread && thread->throttled && stint->tally->window->wait.preempted;
	}
	for (size_t i = charger->open.count; i--;) {
		const struct wl_stint *stint = charger->open.items[i];

		if (!is_asleep(stint) || stint->to_ns > ts_ns)
			continue;
		if (settle_sleep(charger, stint))
			return -ENOMEM;
		close_stint(charger, i);
	}
	return 0;
}

void wl_charge_unthrottle(struct wl_charger *charger)
{
	wl_vec_for_each(stint, &charger->open)
		(*stint)->withheld = false;
}

static struct wl_share share_of(const struct wl_slice *slice, enum wl_cause cause)
{
	struct wl_share share = {
		.cause = cause, .task = slice->task->id, .prio = slice->prio, .what = slice->what
	};
	bool anonymous = cause == WL_CAUSE_HARDIRQ || cause == WL_CAUSE_THROTTLED ||
			 cause == WL_CAUSE_SCHEDULER || !share.task.tid ||
			 (cause == WL_CAUSE_SOFTIRQ && !wl_is_softirq_thread(share.task.comm));

	if (anonymous) {
		share.task = (struct wl_task_id){ .tid = WL_NO_TID };
		share.prio = WL_NO_PRIO;
	}
	return share;
}

static int note_inversion(const struct wl_stint *stint, const struct wl_slice *slice, uint64_t ns)
{
	struct wl_inversion inversion = { stint->task, slice->task->id, slice->prio, ns };

	if (stint->kind != WL_HOLDER_QUEUED || slice->context != WL_TASK_CONTEXT ||
	    !slice->task->id.tid || slice->task->id.tid == stint->task.tid ||
	    !wl_outranks(stint->tally->window->wait.prio, slice->task, slice->prio))
		return 0;
	return wl_tally_inversion(stint->tally, &inversion);
}

/* The priority that competes for the CPU. Inheritance can change a task's while it waits. */
static int waiting_prio(const struct wl_charger *charger, const struct wl_stint *stint)
{
	const struct wl_task *victim = wl_tracker_task(charger->tracker, stint->task.tid);
	const struct wl_wait *wait = &stint->tally->window->wait;

	if (stint->kind == WL_TIMER_LATE)
		return wait->timer_prio;
	return victim && stint->kind == WL_QUEUED ? victim->prio : wait->prio;
}

static int charge(const struct wl_charger *charger, struct wl_stint *stint,
		  const struct wl_slice *slice, struct wl_range part)
{
	struct wl_thread *thread = slice->task->data;
	struct wl_piece piece = { .tally = stint->tally,
				  .share = WL_NO_SHARE,
				  .span = { .from_ns = part.from,
					    .to_ns = part.to,
					    .cpu = slice->cpu,
					    .cause = WL_CAUSE_BLOCKED,
					    .task = slice->task->id,
					    .what = slice->what } };

	if (stint->kind <= WL_QUEUED) {
		int prio = waiting_prio(charger, stint);
		struct wl_share share = share_of(slice, wl_slice_cause(slice, stint, prio));

		piece.span.cause = share.cause;
		if (wl_tally_share(stint->tally, &share, part.to - part.from, &piece.share))
			return -ENOMEM;
	}
	/* A stack after a late interrupt shows where interrupts came back on, nothing more. */
	piece.unsampled = piece.span.cause == WL_CAUSE_IRQS_OFF ||
			  piece.span.cause == WL_CAUSE_UNKNOWN || wl_slice_hides_stacks(slice);
	if (note_inversion(stint, slice, part.to - part.from))
		return -ENOMEM;
	return wl_gap_add_piece(&thread->gaps[slice->context], &piece);
}

int wl_charge_slice(struct wl_charger *charger, const struct wl_slice *slice, uint64_t stack_ns)
{
	for (size_t i = charger->open.count; i--;) {
		struct wl_stint *stint = charger->open.items[i];
		struct wl_range part = { WL_MAX(slice->start.ts_ns, stint->from_ns),
					 WL_MIN(slice->end_ns, stint->to_ns) };

		if (is_asleep(stint) || (stint->cpu < 0 ? stint->task.tid != slice->task->id.tid :
							  stint->cpu != slice->cpu))
			continue;
		if (part.from < part.to) {
			if (charge(charger, stint, slice, part))
				return -ENOMEM;
			stint->tally->events += part.from == slice->start.ts_ns;
			stint->tally->stack_ns += part.from == slice->start.ts_ns ? stack_ns : 0;
		}
		if (slice->end_ns >= stint->to_ns)
			close_stint(charger, i);
	}
	return 0;
}
