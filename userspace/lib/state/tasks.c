// SPDX-License-Identifier: LGPL-2.1-or-later
#include "state/tasks.h"

#include <errno.h>
#include <string.h>

#include "model/limits.h"

int wl_tracker_init(struct wl_tracker *tracker, struct wl_trace *trace,
		    struct wl_selection *selection)
{
	const char *clock = trace->source->clock;

	*tracker = (struct wl_tracker){
		.trace = trace,
		.selection = selection,
		.functions = wl_functions_new(trace),
		.cpus = calloc(WL_MAX_CPUS, sizeof(struct wl_cpu *)),
		.whole_from_ns = trace->source->covered_from_ns,
		.gated = wl_trace_is_gated(trace),
		.knows_gate = wl_trace_fact(trace, WL_FACT_GATE),
	};
	tracker->timers.functions = tracker->functions;
	tracker->timers.monotonic_trace = clock && !strcmp(clock, "mono");
	return tracker->functions && tracker->cpus ? 0 : -ENOMEM;
}

void wl_tracker_free(struct wl_tracker *tracker)
{
	wl_timers_clear(&tracker->timers);
	wl_functions_free(tracker->functions);
	wl_arena_free(&tracker->arena);
	wl_map_free(&tracker->by_tid);
	wl_vec_free(&tracker->tasks);
	free(tracker->cpus);
	*tracker = (struct wl_tracker){ 0 };
}

static void init_task(struct wl_task *task, int tid, const char *comm)
{
	task->id.tid = tid;
	task->id.comm = comm;
	task->priority = WL_NO_PRIORITY;
	task->first_prio = WL_NO_PRIO;
	task->wait.out_ns = WL_UNKNOWN;
}

void wl_tracker_rewind(struct wl_tracker *tracker)
{
	wl_vec_for_each(each, &tracker->tasks) {
		struct wl_task *task = *each;

		if (task->extras)
			*task->extras = (struct wl_extras){ 0 };
		*task = (struct wl_task){ .id = task->id,
					  .extras = task->extras,
					  .priority = { task->first_prio, task->first_prio },
					  .first_prio = task->first_prio,
					  .wait.out_ns = WL_UNKNOWN };
	}
	memset(tracker->cpus, 0, WL_MAX_CPUS * sizeof(struct wl_cpu *));
	wl_timers_clear(&tracker->timers);
	tracker->selection = NULL;
	tracker->on_wait = NULL;
	tracker->context = NULL;
	tracker->whole_from_ns = tracker->trace->source->covered_from_ns;
	tracker->has_wakeup = false;
}

struct wl_cpu *wl_tracker_add_cpu(struct wl_tracker *tracker, int number)
{
	struct wl_cpu *cpu = wl_arena_zalloc(&tracker->arena, sizeof(*cpu));

	if (cpu)
		init_task(&cpu->idle, 0, "<idle>");
	tracker->cpus[number] = cpu;
	return cpu;
}

struct wl_extras *wl_tracker_extras(struct wl_tracker *tracker, struct wl_task *task)
{
	if (!task->extras) {
		task->extras = wl_arena_zalloc(&tracker->arena, sizeof(*task->extras));
		tracker->extras_count++;
	}
	return task->extras;
}

void wl_tracker_reconsider(struct wl_tracker *tracker, struct wl_task *task)
{
	wl_trace_describe(tracker->trace, &task->id);
	if (!tracker->selection || wl_selection_matches(tracker->selection, &task->id))
		task->selected = true;
}

/* Begins a new lifetime of @tid. */
static struct wl_task *add_task(struct wl_tracker *tracker, int tid)
{
	struct wl_task *task, **slot;

	if (tracker->tasks.count == WL_MAX_TASKS)
		return NULL;
	task = wl_arena_zalloc(&tracker->arena, sizeof(*task));
	if (!task || wl_map_put(&tracker->by_tid, tid, task))
		return NULL;
	slot = wl_vec_add(&tracker->tasks);
	if (!slot)
		return NULL;
	*slot = task;
	tracker->seen[(unsigned int)tid % WL_SEEN_NAMES].task = NULL;
	init_task(task, tid, NULL);
	wl_tracker_reconsider(tracker, task);
	return task;
}

static int rename_task(struct wl_tracker *tracker, struct wl_task *task, const char *comm)
{
	if (!task->id.tid || !comm || !comm[0] || (task->id.comm && !strcmp(task->id.comm, comm)))
		return 0;
	if (task->has_parents_name)
		task->selected = task->descendant;
	task->has_parents_name = false;
	task->id.comm = wl_intern_string(&tracker->trace->strings, comm);
	wl_tracker_reconsider(tracker, task);
	return task->id.comm ? 0 : -ENOMEM;
}

struct wl_task *wl_tracker_meet(struct wl_tracker *tracker, const struct wl_event *event, int tid)
{
	struct wl_cpu *cpu = wl_tracker_cpu(tracker, event->cpu);
	struct wl_task *task;

	if (!cpu || !tid)
		return cpu ? &cpu->idle : NULL;
	task = wl_tracker_task(tracker, tid);
	if (!task)
		task = add_task(tracker, tid);
	if (task && !task->id.comm &&
	    rename_task(tracker, task,
			tid == event->tid && event->comm ? event->comm :
							   wl_trace_comm(tracker->trace, tid)))
		return NULL;
	return task;
}

struct wl_task *wl_tracker_name(struct wl_tracker *tracker, const struct wl_event_task *named)
{
	struct wl_seen_name *seen = &tracker->seen[(unsigned int)named->tid % WL_SEEN_NAMES];
	struct wl_task *task = wl_tracker_task(tracker, named->tid);

	if (!task || task->state == WL_DEAD)
		task = add_task(tracker, named->tid);
	if (!task || rename_task(tracker, task,
				 named->comm[0] || task->id.comm ?
					 named->comm :
					 wl_trace_comm(tracker->trace, named->tid)))
		return NULL;
	seen->task = named->comm[0] && memchr(named->comm, '\0', sizeof(seen->comm)) ? task : NULL;
	memcpy(seen->comm, named->comm, sizeof(seen->comm));
	return task;
}
