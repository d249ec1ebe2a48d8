// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/charge.h"

#include <errno.h>

#include "explain/causes.h"
#include "explain/reasons.h"

static const struct wl_task *task_of(const struct wl_charger *charger, const struct wl_phase *phase)
{
	return wl_tracker_task(charger->common.setting.tracker, phase->task.tid);
}

static struct wl_naming name_sleep(const struct wl_charger *charger, const struct wl_phase *phase,
				   const struct wl_thread *thread)
{
	struct wl_paths *paths = charger->common.paths;
	struct wl_naming naming = { .path = thread ? wl_thread_sleep_path(thread, paths) : NULL };

	if (!phase->of_holder && phase->block->slept_in && !naming.path)
		naming.path = wl_path_to(paths, NULL, phase->block->slept_in);
	else if (thread && !thread->switch_path && !thread->calls.graph)
		naming.alternatives[naming.alternative_count++] = &wl_untraced_code;
	return naming;
}

static int settle_block(const struct wl_charger *charger, const struct wl_phase *phase,
			const struct wl_thread *thread, const struct wl_path *path)
{
	const struct wl_errands *errands = charger->common.setting.errands;
	const struct wl_task *task = task_of(charger, phase);
	const struct wl_evidence evidence = { .setting = &charger->common.setting,
					      .phase = phase,
					      .time = phase->time,
					      .business = wl_business_of(errands, task, -1,
									 WL_TASK_CONTEXT),
					      .disk = wl_disk_wait_of(errands, phase->task.tid),
					      .prio = phase->prio,
					      .path = path };
	struct wl_window *window = phase->tally->window;
	struct wl_share share = wl_judge(&evidence);
	uint64_t ns = wl_range_ns(phase->time);

	if (ns > window->longest_block_ns) {
		window->longest_block_ns = ns;
		window->in_futex = phase->block->in_futex;
		window->sleep_path = path;
		window->user_stack = thread ? thread->user_stack : (struct wl_user_stack){ 0 };
	}
	wl_find_reason(&evidence, &share);
	return wl_tally_share(phase->tally, &share, ns, &phase->block->share);
}

/* A sleeping task's stack stands still, so it is read as the sleep ends. */
static int settle_sleep(const struct wl_charger *charger, const struct wl_phase *phase)
{
	const struct wl_task *task = task_of(charger, phase);
	const struct wl_thread *thread = task ? task->data : NULL;
	struct wl_naming naming = name_sleep(charger, phase, thread);
	struct wl_bar bar = { .from_ns = phase->time.from,
			      .to_ns = phase->time.to,
			      .cpu = -1,
			      .cause = WL_CAUSE_BLOCKED,
			      .task = phase->task };

	if (!phase->of_holder) {
		if (settle_block(charger, phase, thread, naming.path))
			return -ENOMEM;
		if (phase->block->holder.tid != WL_NO_TID)
			return 0;
		bar.what = phase->block->woken_by;
	}
	return wl_tally_bar(phase->tally, &bar, WL_NO_SHARE, phase->block, &naming);
}

static void close_phase(struct wl_charger *charger, size_t index)
{
	charger->open.items[index] = charger->open.items[--charger->open.count];
}

int wl_charge_until(struct wl_charger *charger, uint64_t ts_ns)
{
	struct wl_plan *plan = charger->plan;

	while (charger->begun < plan->phases.count &&
	       plan->phases.items[charger->begun].time.from < ts_ns) {
		struct wl_phase **slot = wl_vec_add(&charger->open);

		if (!slot)
			return -ENOMEM;
		*slot = &plan->phases.items[charger->begun++];
		(*slot)->charged_ns = (*slot)->time.from;
	}
	for (size_t i = charger->open.count; i--;) {
		const struct wl_phase *phase = charger->open.items[i];

		if (phase->kind != WL_ASLEEP || phase->time.to > ts_ns)
			continue;
		if (settle_sleep(charger, phase))
			return -ENOMEM;
		close_phase(charger, i);
	}
	return 0;
}

static int note_inversion(const struct wl_phase *phase, const struct wl_state *state, uint64_t ns)
{
	const struct wl_task_id *rival = &state->task->id;

	if (!phase->of_holder || phase->kind != WL_QUEUED || state->context != WL_TASK_CONTEXT ||
	    !rival->tid || rival->tid == phase->task.tid ||
	    !wl_outranks(phase->tally->window->prio, state))
		return 0;
	return wl_tally_inversion(phase->tally, &(struct wl_inversion){ phase->task, *rival,
									state->priority.now, ns });
}

/* The priority that competes for the CPU. Inheritance can change a task's while it waits. */
static int competing_prio(const struct wl_charger *charger, const struct wl_phase *phase)
{
	const struct wl_task *task = phase->kind == WL_QUEUED ? task_of(charger, phase) : NULL;

	if (phase->kind == WL_TIMER_LATE && phase->timer_prio != WL_NO_PRIO)
		return phase->timer_prio;
	return task && task->priority.now != WL_NO_PRIO ? task->priority.now : phase->prio;
}

static int add_charge(const struct wl_state *state, struct wl_phase *phase, struct wl_range time,
		      int prio)
{
	struct wl_thread *thread = state->task->data;
	struct wl_charge *charge;

	if (!wl_range_ns(time))
		return 0;
	charge = wl_vec_add(&thread->gaps[state->context].charges);
	if (!charge)
		return -ENOMEM;
	*charge = (struct wl_charge){ phase, time, prio, *state };
	return 0;
}

static int charge_phase(const struct wl_charger *charger, struct wl_phase *phase,
			const struct wl_state *state, struct wl_range time,
			const struct wl_throttling *throttling)
{
	const struct wl_evidence evidence = { .setting = &charger->common.setting,
					      .phase = phase,
					      .time = time,
					      .prio = competing_prio(charger, phase),
					      .state = state };
	struct wl_range held = wl_range_clip(time, phase->quota.time.from, phase->quota.time.to);

	if (note_inversion(phase, state, wl_range_ns(time)) ||
	    (charger->for_hindsight && wl_hindsight_see(phase, &evidence, throttling)))
		return -ENOMEM;
	if (add_charge(state, phase, (struct wl_range){ time.from, held.from }, evidence.prio) ||
	    add_charge(state, phase, held, evidence.prio))
		return -ENOMEM;
	return add_charge(state, phase, (struct wl_range){ held.to, time.to }, evidence.prio);
}

static bool is_about(const struct wl_phase *phase, int cpu, const struct wl_task *task)
{
	if (phase->kind == WL_ASLEEP)
		return false;
	return phase->cpu < 0 ? phase->task.tid == task->id.tid : phase->cpu == cpu;
}

bool wl_charge_concerns(const struct wl_charger *charger, int cpu, const struct wl_task *task)
{
	wl_vec_for_each(phase, &charger->open)
		if (is_about(*phase, cpu, task))
			return true;
	return false;
}

int wl_charge(struct wl_charger *charger, const struct wl_state *state, struct wl_range time,
	      const struct wl_throttling *throttling)
{
	for (size_t i = charger->open.count; i--;) {
		struct wl_phase *phase = charger->open.items[i];
		struct wl_range part = wl_range_clip(time, phase->charged_ns, phase->time.to);

		if (!is_about(phase, state->cpu, state->task))
			continue;
		/* Where a switch is missing, one task can seem to be on two CPUs. */
		phase->charged_ns = WL_MAX(phase->charged_ns, part.to);
		if (wl_range_ns(part) && charge_phase(charger, phase, state, part, throttling))
			return -ENOMEM;
		if (time.to >= phase->time.to)
			close_phase(charger, i);
	}
	return 0;
}

void wl_charge_event(struct wl_charger *charger, int cpu, const struct wl_task *task,
		     uint64_t ts_ns, uint64_t stack_ns)
{
	wl_vec_for_each(each, &charger->open) {
		struct wl_phase *phase = *each;

		if (!is_about(phase, cpu, task) || ts_ns > phase->time.to ||
		    ts_ns <= phase->time.from)
			continue;
		phase->tally->events++;
		phase->tally->stack_ns += WL_MIN(stack_ns, ts_ns - phase->time.from);
	}
}
