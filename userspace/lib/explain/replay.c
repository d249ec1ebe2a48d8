// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/replay.h"

#include <errno.h>
#include <string.h>

#include "explain/charge.h"
#include "explain/cost.h"
#include "explain/stacks.h"
#include "model/limits.h"

struct replayed_cpu {
	struct wl_cpu_view view;
	struct wl_throttling throttling;
	enum wl_kind last_kind; /* of any event, as is the time */
	uint64_t last_ns;
	bool sampled_by_nmi; /* the last time */
};

struct replay {
	struct wl_replay_job *job;
	struct wl_tracker *tracker;
	struct wl_charger charger;
	struct wl_cost_meter cost;
	struct wl_errands errands;
	size_t range; /* the one under way, or else the next */
	struct replayed_cpu **cpus;
	int cpu_count;
	uint64_t unthrottled_ns;
	WL_VEC(struct wl_thread *) threads; /* those seen in this range */
};

static struct wl_thread *thread_of(struct replay *replay, struct wl_task *task)
{
	struct wl_thread *thread = task ? task->data : NULL, **slot;

	if (thread || !task)
		return thread;
	thread = calloc(1, sizeof(*thread));
	slot = thread ? wl_vec_add(&replay->threads) : NULL;
	if (!slot) {
		free(thread);
		return NULL;
	}
	thread->task = task;
	thread->gaps[WL_TASK_CONTEXT].of_kernel_thread = wl_is_kernel_thread(task->id.comm);
	task->data = *slot = thread;
	return thread;
}

static uint64_t turn_key(const struct wl_task *task, uint64_t turn_ns)
{
	return wl_hash_mix(turn_ns, task->id.tid);
}

/* No event tells of a task that raises its own priority: that shows only as it leaves the CPU. */
static int note_raise(struct replay *replay, const struct wl_event *event)
{
	const struct wl_cpu *cpu = replay->tracker->cpus[event->cpu];
	int prio = event->sched_switch.prev.prio;
	struct wl_plan *plan = replay->job->plan;
	int *kept;

	if (!replay->job->is_first || !replay->charger.open.count || !cpu->task ||
	    cpu->task->id.tid != event->sched_switch.prev.tid || !wl_is_real_time(prio) ||
	    prio >= cpu->task->priority.now)
		return 0;
	kept = wl_arena_copy(&plan->arena, &prio, sizeof(prio));
	return kept ? wl_map_put(&plan->raised, turn_key(cpu->task, cpu->since_ns), kept) : -ENOMEM;
}

static int end_interval(struct replay *replay, int number, uint64_t end_ns,
			const struct wl_step *end, bool in_nmi)
{
	struct replayed_cpu *cpu = replay->cpus[number];
	const struct wl_thread *thread;
	struct wl_state state;
	struct wl_range time;
	const int *raised;

	if (!replay->charger.open.count || !cpu || !cpu->view.task)
		return 0;
	/* That a CPU took an interrupt may matter to a phase that comes to it later. */
	if (cpu->view.start.context != WL_HARDIRQ_CONTEXT &&
	    !wl_charge_concerns(&replay->charger, number, cpu->view.task))
		return 0;
	thread = thread_of(replay, cpu->view.task);
	if (!thread)
		return -ENOMEM;
	wl_view_close(&cpu->view, replay->tracker->cpus[number], &thread->calls, end_ns, end,
		      &state);
	state.cpu = number;
	raised = wl_map_get(&replay->job->plan->raised, turn_key(state.task, state.turn_ns));
	if (unlikely(raised))
		state.priority = (struct wl_priority){ *raised, *raised };
	state.business = wl_business_of(&replay->errands, state.task, number, state.context);
	state.printer = wl_last_printer(&replay->errands);
	if (in_nmi) {
		state.context = WL_HARDIRQ_CONTEXT;
		state.handler = "NMI";
		state.business = (struct wl_business){ 0 };
	}
	if (cpu->throttling.from_ns <= replay->unthrottled_ns)
		cpu->throttling.from_ns = 0;
	time.to = state.interval.from;
	for (unsigned int i = 0; i < cpu->view.run_count; i++) {
		const struct wl_resched_run *run = &cpu->view.runs[i];

		time = wl_range_clip(state.interval, time.to, run->to_ns);
		state.resched = run->resched;
		state.calm_ns = run->calm_ns;
		if (wl_charge(&replay->charger, &state, time, &cpu->throttling))
			return -ENOMEM;
	}
	return 0;
}

static int forget_threads(struct replay *replay)
{
	int ret = 0;

	wl_vec_for_each(thread, &replay->threads)
		if (wl_thread_end(*thread, &replay->charger.common))
			ret = -ENOMEM;
	replay->threads.count = 0;
	return ret;
}

/* Calls are skipped from here on, so what is known of them ends. */
static int leave_range(struct replay *replay)
{
	uint64_t end_ns = replay->job->ranges->list.items[replay->range++].to;

	if (wl_charge_until(&replay->charger, end_ns))
		return -ENOMEM;
	for (int number = 0; number < replay->cpu_count; number++) {
		struct replayed_cpu *cpu = replay->cpus[number];

		if (end_interval(replay, number, end_ns, NULL, false))
			return -ENOMEM;
		if (cpu)
			*cpu = (struct replayed_cpu){ .view = { .task = cpu->view.task,
								.start.ts_ns = end_ns } };
	}
	replay->charger.open.count = 0;
	wl_errands_skip(&replay->errands);
	return forget_threads(replay);
}

/* An NMI is reported as it ends, with its length, and leaves the CPU as it found it. */
static int on_nmi(struct replay *replay, struct wl_cpu_view *view, const struct wl_event *event)
{
	uint64_t began_ns =
		event->ts_ns - WL_MIN(event->nmi.duration_ns, event->ts_ns - view->start.ts_ns);

	/* Behind a gate that has just opened, its sample is yet to say whose time this is. */
	if (!view->task && replay->tracker->gated)
		return 0;
	if (end_interval(replay, event->cpu, began_ns, NULL, false))
		return -ENOMEM;
	wl_view_resume(view, began_ns);
	if (end_interval(replay, event->cpu, event->ts_ns, NULL, true))
		return -ENOMEM;
	wl_view_resume(view, event->ts_ns);
	return 0;
}

static void note_call(struct replay *replay, struct replayed_cpu *cpu, const struct wl_step *step)
{
	const struct wl_event *event = step->event;

	if (replay->job->is_first) {
		replay->job->calls++;
		wl_function_count_call(replay->tracker->functions, event->call.ip);
	}
	if (likely(!wl_plays(step->function,
			     WL_ROLE_THROTTLE | WL_ROLE_MAY_THROTTLE | WL_ROLE_UNTHROTTLE)))
		return;
	if (step->function->roles & WL_ROLE_UNTHROTTLE)
		replay->unthrottled_ns = event->ts_ns;
	else if (step->function->roles & WL_ROLE_THROTTLE || wl_plays(step->parent, WL_ROLE_PICK))
		cpu->throttling = (struct wl_throttling){ event->ts_ns, cpu->view.task };
}

static int take_step(struct replay *replay, struct replayed_cpu *cpu, struct wl_thread *thread,
		     const struct wl_event *event)
{
	struct wl_cpu_view *view = &cpu->view;
	struct wl_step step;

	wl_calls_read(&thread->calls, replay->tracker->functions, event, &step);
	step.starts_interrupt |= wl_view_takes_interrupt(view, event);
	if (!view->task)
		view->task = thread->task;
	if (end_interval(replay, event->cpu, event->ts_ns, &step, false) ||
	    wl_thread_take(thread, &step, &replay->charger.common))
		return -ENOMEM;
	wl_view_open(view, thread->task, replay->tracker->functions, &step);
	if (event->kind == WL_CALL)
		note_call(replay, cpu, &step);
	return 0;
}

static struct wl_task *current_task(struct replay *replay, const struct wl_cpu_view *view,
				    const struct wl_event *event)
{
	int tid = event->kind == WL_SWITCH ? event->sched_switch.prev.tid : event->tid;

	if (likely(view->task && (view->task->id.tid == tid || tid == WL_NO_TID)))
		return view->task;
	return wl_tracker_meet(replay->tracker, event, tid);
}

static int count_event(struct replay *replay, const struct replayed_cpu *cpu,
		       const struct wl_task *task, const struct wl_event *event)
{
	uint64_t gap_ns = event->ts_ns - cpu->last_ns;

	if (event->kind == WL_USER_STACK)
		return 0;
	wl_charge_event(&replay->charger, event->cpu, task, event->ts_ns,
			event->kind == WL_STACK && cpu->last_ns ? WL_MIN(gap_ns, NS_PER_MS) : 0);
	return wl_cost_add(&replay->cost, cpu->last_kind, event->kind, gap_ns);
}

/* The kernel records no calls on this CPU from here on, or has recorded none until here. */
static int lose_calls(struct replay *replay, int number, const struct wl_event *event)
{
	struct wl_cpu_view *view = &replay->cpus[number]->view;

	if (end_interval(replay, number, event->ts_ns, NULL, false))
		return -ENOMEM;
	view->start.kind = WL_OTHER;
	wl_view_resume(view, event->ts_ns);
	wl_vec_for_each(thread, &replay->threads)
		if ((*thread)->cpu == number &&
		    wl_thread_lose_calls(*thread, &replay->charger.common))
			return -ENOMEM;
	return 0;
}

static int on_sample(struct replayed_cpu *cpu, struct wl_thread *thread,
		     const struct wl_event *event)
{
	if (!cpu->view.task)
		cpu->view.task = thread->task;
	wl_view_observe(&cpu->view, event);
	cpu->view.sampled_irqs_off |= event->sample.irqs_off;
	cpu->sampled_by_nmi = event->flags & WL_IN_NMI;
	if (!event->sample.in_user)
		return 0;
	return wl_thread_add_sample(thread, WL_TASK_CONTEXT,
				    (struct wl_sample){ .ts_ns = event->ts_ns });
}

static int in_range(struct replay *replay, struct replayed_cpu *cpu, const struct wl_event *event)
{
	struct wl_thread *thread = thread_of(replay, current_task(replay, &cpu->view, event));
	bool at_switch = (event->kind == WL_STACK ? cpu->last_kind : event->kind) == WL_SWITCH &&
			 !(event->flags & (WL_IN_HARDIRQ | WL_IN_NMI));
	bool sampled = event->kind == WL_STACK && cpu->last_kind == WL_SAMPLE;
	int ret = 0;

	if (!thread || wl_charge_until(&replay->charger, event->ts_ns) ||
	    count_event(replay, cpu, thread->task, event))
		return -ENOMEM;
	if (event->kind == WL_SWITCH && note_raise(replay, event))
		return -ENOMEM;
	thread->cpu = event->cpu;
	if (event->kind == WL_NMI)
		ret = on_nmi(replay, &cpu->view, event);
	else if (unlikely(event->kind == WL_SAMPLE))
		ret = on_sample(cpu, thread, event);
	else if (unlikely(event->kind == WL_CALLS_SKIPPED))
		ret = lose_calls(replay, event->cpu, event);
	else if (wl_view_is_changed_by(&cpu->view, replay->tracker->cpus[event->cpu], event))
		ret = take_step(replay, cpu, thread, event);
	else if (event->kind != WL_STACK && event->kind != WL_USER_STACK)
		wl_view_observe(&cpu->view, event);
	if (event->kind != WL_USER_STACK) {
		cpu->last_kind = event->kind;
		cpu->last_ns = event->ts_ns;
	}
	if (ret || likely(!event->stack.depth && !event->user_stack.depth))
		return ret;
	replay->job->has_stacks |= event->stack.depth;
	if (sampled)
		return wl_take_sampled_stack(thread, event, cpu->sampled_by_nmi,
					     &replay->charger.common);
	return wl_take_stacks(thread, event, at_switch, &replay->charger.common);
}

/* No window overlaps a gap in the trace, but what came before one says nothing of what follows. */
static int on_loss(struct replay *replay, struct replayed_cpu *cpu, const struct wl_event *event)
{
	if (wl_charge_until(&replay->charger, event->ts_ns) ||
	    end_interval(replay, event->cpu, event->ts_ns, NULL, false))
		return -ENOMEM;
	*cpu = (struct replayed_cpu){ .view.start.ts_ns = event->ts_ns };
	wl_errands_forget(&replay->errands);
	return forget_threads(replay);
}

static struct replayed_cpu *add_cpu(struct replay *replay, int number)
{
	if (!wl_tracker_cpu(replay->tracker, number))
		return NULL;
	replay->cpu_count = WL_MAX(replay->cpu_count, number + 1);
	replay->cpus[number] = calloc(1, sizeof(struct replayed_cpu));
	return replay->cpus[number];
}

/* Where a request was made: by its own stack, by the one that follows it, or by calls. */
static const struct wl_path *request_path(struct replay *replay, const struct wl_task *task,
					  const struct wl_event *event)
{
	const struct wl_thread *thread = task->data;
	const struct wl_call_stack *stack = thread ? &thread->calls.stacks[WL_TASK_CONTEXT] : NULL;

	if (event->kind == WL_STACK ? !wl_errands_await_stack(&replay->errands, event->cpu) :
				      !(WL_KIND(event->kind) & WL_REQUEST_KINDS))
		return NULL;
	if (event->stack.depth)
		return wl_event_path(&event->stack, &replay->charger.common);
	return stack ? wl_stack_path(stack, stack->frames.count, replay->job->paths) : NULL;
}

static int feed_errands(struct replay *replay, const struct replayed_cpu *cpu,
			const struct wl_event *event)
{
	const struct wl_task *task = current_task(replay, &cpu->view, event);

	if (!task)
		return -ENOMEM;
	return wl_errands_feed(&replay->errands, event, task, request_path(replay, task, event));
}

/* Behind a shut gate a CPU shows nothing, so nothing is charged: that time stays unknown. */
static int pass_gate(struct replay *replay, int number, bool opens, const struct wl_event *event)
{
	struct replayed_cpu *cpu = number < 0		? NULL :
				   replay->cpus[number] ?:
							  add_cpu(replay, number);
	bool gated = replay->tracker->gated;

	if (!cpu)
		return number < 0 ? 0 : -ENOMEM;
	if (gated && opens)
		cpu->view.task = NULL;
	if (lose_calls(replay, number, event))
		return -ENOMEM;
	if (gated)
		*cpu = (struct replayed_cpu){ .view = { .start.ts_ns = event->ts_ns,
							.seen_ns = event->ts_ns } };
	return 0;
}

static int on_late(struct replay *replay, const struct wl_event *event)
{
	struct wl_tracker *tracker = replay->tracker;

	if (wl_tracker_feed(event, tracker) || wl_charge_until(&replay->charger, event->ts_ns))
		return -ENOMEM;
	return pass_gate(replay, tracker->gate_shut, false, event) ?:
		       pass_gate(replay, tracker->gate_opened, true, event);
}

static int on_event(const struct wl_event *event, void *context)
{
	struct replay *replay = context;
	const struct wl_ranges *ranges = replay->job->ranges;
	struct replayed_cpu *cpu = replay->cpus[event->cpu] ?: add_cpu(replay, event->cpu);
	struct wl_task *task;
	bool inside;
	int ret = 0;

	if (!cpu)
		return -ENOMEM;
	while (event->ts_ns > ranges->list.items[replay->range].to) {
		if (leave_range(replay))
			return -ENOMEM;
		if (replay->range == ranges->list.count)
			return 1;
	}
	inside = event->ts_ns >= ranges->list.items[replay->range].from;
	replay->charger.common.setting.shows_resched |= event->flags & WL_NEED_RESCHED;
	if (unlikely(event->kind == WL_LATE))
		return on_late(replay, event);
	/* A sleep is settled at its wake-up, and what woke it must be known by then. */
	if (event->kind == WL_WAKING && feed_errands(replay, cpu, event))
		return -ENOMEM;
	/* Those of the NMI that takes a sample would hide what it found. */
	if (unlikely(event->flags & WL_IN_NMI) && event->kind == WL_CALL &&
	    replay->tracker->cpus[event->cpu]->late_tasks)
		return 0;
	if (event->kind == WL_LOST)
		ret = on_loss(replay, cpu, event);
	else if (inside)
		ret = in_range(replay, cpu, event);
	if (ret || WL_KIND(event->kind) & WL_CALL_KINDS)
		return ret;
	if (event->kind != WL_WAKING && event->kind != WL_LOST &&
	    (inside || WL_KIND(event->kind) & WL_LASTING_KINDS) && feed_errands(replay, cpu, event))
		return -ENOMEM;
	ret = wl_tracker_feed(event, replay->tracker);
	task = replay->tracker->cpus[event->cpu]->task;
	if (task && !inside && event->kind != WL_OTHER)
		wl_view_skip_to(&cpu->view, task, event);
	else if (task && event->kind == WL_SWITCH)
		cpu->view.task = task;
	return ret;
}

static int run(struct replay *replay, struct wl_error *error)
{
	const struct wl_ranges *ranges = replay->job->ranges;
	struct wl_query query = wl_tracker_query(replay->tracker);
	int ret;

	/* Outside the ranges it only has to know who runs, in which handler, and who asked for
	 * what. */
	query.kinds &= ~(WL_KIND(WL_STACK) | WL_KIND(WL_WAKING) | WL_KIND(WL_WAKEUP) |
			 WL_KIND(WL_MIGRATE));
	query.kinds |= WL_LASTING_KINDS;
	query.call_ips = (struct wl_range){ 0 };
	query.kinds_in_ranges = WL_ALL_KINDS;
	query.ranges = ranges->list.items;
	query.range_count = ranges->list.count;
	ret = wl_trace_walk(replay->tracker->trace, &query, on_event, replay, error);
	while (!ret && replay->range < ranges->list.count)
		if (leave_range(replay))
			ret = wl_fail_memory(error);
	return ret;
}

static bool preempts_kernel(const struct wl_trace *trace)
{
	const char *model = wl_trace_fact(trace, WL_FACT_PREEMPTION);

	return !model || (strcmp(model, "none") != 0 && strcmp(model, "voluntary") != 0);
}

int wl_replay(struct wl_replay_job *job, struct wl_error *error)
{
	struct wl_tracker *tracker = job->tracker;
	struct replay replay = {
		.job = job,
		.errands.tracker = tracker,
		.tracker = tracker,
		.charger = { .common = { .setting = { .tracker = tracker,
						      .errands = &replay.errands,
						      .preempts_kernel =
							      preempts_kernel(tracker->trace) },
					 .functions = tracker->functions,
					 .paths = job->paths },
			     .plan = job->plan,
			     .for_hindsight = job->is_first },
		.cpus = calloc(WL_MAX_CPUS, sizeof(struct replayed_cpu *)),
	};
	int ret = 0;

	if (!replay.cpus)
		return wl_fail_memory(error);
	if (job->ranges->list.count)
		ret = run(&replay, error);
	forget_threads(&replay);
	wl_errands_free(&replay.errands);
	job->event_cost_ns = wl_cost_finish(&replay.cost);
	wl_vec_free(&replay.threads);
	wl_vec_free(&replay.charger.open);
	for (int number = 0; number < replay.cpu_count; number++)
		free(replay.cpus[number]);
	free(replay.cpus);
	wl_tracker_rewind(tracker);
	return ret;
}
