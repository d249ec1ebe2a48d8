// SPDX-License-Identifier: GPL-2.0-or-later
#include "render/printer.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "render/event_line.h"

struct task {
	struct wl_task_id id;
	struct wl_priority priority;
	bool selected;
};

struct printer {
	const struct printer_options *options;
	struct wl_trace *trace;
	struct wl_selection *selection;
	struct wl_arena arena;
	struct wl_map tasks;
	struct wl_map verdicts; /* whether --event selects it, by the address of a name */
	bool matched[MAX_WORDS];
	uint64_t latest_ns;
	struct event_lines lines;
};

struct printer *printer_new(const struct printer_options *options, struct wl_trace *trace,
			    struct wl_selection *tasks)
{
	struct printer *printer = calloc(1, sizeof(*printer));

	if (!printer)
		return NULL;
	printer->options = options;
	printer->trace = printer->lines.trace = trace;
	printer->selection = tasks;
	printer->lines.json = options->json;
	return printer;
}

/* The task, named @comm from now on unless that is NULL or empty. NULL when out of memory. */
static struct task *find_task(struct printer *printer, int tid, const char *comm)
{
	struct task *task = wl_map_get(&printer->tasks, tid);

	/* The idle task has another name on each CPU. */
	if (comm && (!comm[0] || tid <= 0))
		comm = NULL;
	if (likely(task && (!comm || !strcmp(comm, task->id.comm))))
		return task;
	if (!task) {
		task = wl_arena_zalloc(&printer->arena, sizeof(*task));
		if (!task || wl_map_put(&printer->tasks, tid, task))
			return NULL;
		task->id.tid = tid;
		task->priority = WL_NO_PRIORITY;
	}
	if (!comm)
		comm = tid ? wl_trace_comm(printer->trace, tid) : "<idle>";
	task->id.comm = wl_intern_string(&printer->trace->strings, comm ? comm : "<...>");
	wl_trace_describe(printer->trace, &task->id);
	task->selected = task->id.comm && wl_selection_matches(printer->selection, &task->id);
	return task->id.comm ? task : NULL;
}

void printer_reconsider(struct printer *printer, int tid)
{
	struct task *task = wl_map_get(&printer->tasks, tid);

	if (!task)
		return;
	wl_trace_describe(printer->trace, &task->id);
	task->selected = wl_selection_matches(printer->selection, &task->id);
}

static bool learn(struct printer *printer, const struct wl_event_task *named)
{
	struct task *task = find_task(printer, named->tid, named->comm);

	if (task)
		wl_priority_see(&task->priority, named->prio);
	return task;
}

static bool learn_boost(struct printer *printer, const struct wl_event_task *named)
{
	struct task *task = find_task(printer, named->tid, named->comm);

	if (task)
		wl_priority_inherit(&task->priority, named->prio);
	return task;
}

/* Returns false when out of memory. */
static bool learn_names(struct printer *printer, const struct wl_event *event)
{
	switch (event->kind) {
	case WL_SWITCH:
		return learn(printer, &event->sched_switch.prev) &&
		       learn(printer, &event->sched_switch.next);
	case WL_WAKING:
	case WL_WAKEUP:
	case WL_WAKEUP_NEW:
		return learn(printer, &event->wakeup.task);
	case WL_FORK:
	case WL_RENAME:
		return learn(printer, &event->task);
	case WL_SET_PRIO:
		return learn_boost(printer, &event->task);
	default:
		return true;
	}
}

static bool glob_matches(const char *glob, const char *name)
{
	const char *colon = strchr(name, ':');

	return !fnmatch(glob, name, 0) || (colon && !fnmatch(glob, colon + 1, 0));
}

bool printer_wants_name(const struct printer_options *options, const char *name)
{
	for (size_t i = 0; i < options->events.count; i++)
		if (glob_matches(options->events.items[i], name))
			return true;
	return !options->events.count;
}

/* Returns 1, 0 or -ENOMEM. */
static int wants_event(struct printer *printer, const char *name)
{
	static bool answers[] = { false, true };
	const struct words *globs = &printer->options->events;
	bool *verdict = wl_map_get(&printer->verdicts, (uintptr_t)name);

	if (verdict)
		return *verdict;
	verdict = &answers[printer_wants_name(printer->options, name)];
	for (size_t i = 0; i < globs->count; i++)
		printer->matched[i] |= glob_matches(globs->items[i], name);
	return wl_map_put(&printer->verdicts, (uintptr_t)name, verdict) ? -ENOMEM : *verdict;
}

/* A gap may hide any event of any task. One that reaches into the range is shown from there. */
static void print_gap(struct printer *printer, const struct wl_event *event)
{
	static const struct wl_task_id nobody = { .tid = WL_NO_TID };
	struct wl_event gap = *event;

	gap.ts_ns = WL_MAX(gap.ts_ns, printer->options->from_ns);
	if (event->ts_ns == gap.ts_ns || gap.lost.until_ns > gap.ts_ns)
		event_lines_add(&printer->lines, &gap, &nobody, false);
}

int printer_event(const struct wl_event *event, void *context)
{
	struct printer *printer = context;
	const struct printer_options *options = printer->options;
	bool late = event->ts_ns < printer->latest_ns;
	bool in_view = event->ts_ns <= options->to_ns && cpu_list_has(&options->cpus, event->cpu);
	int wanted = options->events.count ? wants_event(printer, event_name(event)) : 1;
	const struct task *task;

	if (wanted < 0)
		return wanted;
	printer->latest_ns = WL_MAX(printer->latest_ns, event->ts_ns);
	if (unlikely(event->kind == WL_LOST)) {
		if (in_view)
			print_gap(printer, event);
		return printer->lines.failed;
	}
	task = find_task(printer, event->tid, event->comm);
	if (!task || !learn_names(printer, event))
		return -ENOMEM;
	if (wanted && in_view && task->selected &&
	    wl_selection_counts(printer->selection, task->priority.base) &&
	    event->ts_ns >= options->from_ns)
		event_lines_add(&printer->lines, event, &task->id, late);
	return printer->lines.failed;
}

int printer_flush(struct printer *printer)
{
	event_lines_flush(&printer->lines);
	return printer->lines.failed || fflush(stdout);
}

void printer_add_warnings(const struct printer *printer)
{
	const struct words *globs = &printer->options->events;
	struct wl_notes *warnings = &printer->trace->warnings;

	for (size_t i = 0; i < globs->count; i++)
		if (!printer->matched[i])
			wl_note(warnings, "no event that was read matches '%s'", globs->items[i]);
}

void printer_free(struct printer *printer)
{
	if (!printer)
		return;
	wl_arena_free(&printer->arena);
	wl_map_free(&printer->tasks);
	wl_map_free(&printer->verdicts);
	free(printer);
}
