// SPDX-License-Identifier: GPL-2.0-or-later
/* The flight recorder: whom it watches, when it has a catch, and whether the catch is real. */
#include <errno.h>
#include <string.h>
#include <tracefs.h>
#include <unistd.h>

#include "capture/names.h"
#include "commands/record.h"
#include "read/open.h"
#include "summary/latency.h"
#include "support/terminal.h"

#define TABLE_CHECK_NS (30 * NS_PER_S)
/* After this many changes of the tasks in a row, further ones wait for the next tick. */
#define MAX_PROMPT_CHANGES 4

static int choose_tasks(struct recording *recording)
{
	struct flight *flight = &recording->flight;
	const struct wl_watched watched = {
		.everyone = !recording->options->tasks.count && !recording->child.pid,
		.names = flight->names.items,
		.name_count = flight->names.count,
		.tids = flight->follow.tids.items,
		.tid_count = flight->follow.tids.count,
	};
	int ret = wl_watch_choose(&flight->watch, &watched, &recording->error);

	wl_follow_aim(&flight->follow);
	return ret;
}

struct search {
	struct recording *recording;
	struct wl_selection selection;
	int ret;
};

static void follow_if_chosen(int tid, const char *comm, void *context)
{
	struct search *search = context;
	struct recording *recording = search->recording;

	if (search->ret || tid == getpid() ||
	    !wl_selection_matches(&search->selection,
				  &(struct wl_task_id){ .tid = tid, .comm = comm }))
		return;
	tid = wl_pidns_root_tid(&recording->pidns, tid, &recording->error);
	if (tid != -ESRCH)
		search->ret =
			tid < 0 ? tid :
				  wl_follow_add(&recording->flight.follow, tid, &recording->error);
}

/* Returns whether a running task has one of the names. */
static bool follow_namesakes(struct recording *recording)
{
	const struct words *names = &recording->flight.names;
	struct search search = { .recording = recording };

	for (size_t i = 0; !search.ret && i < names->count; i++)
		search.ret = wl_selection_add(&search.selection, names->items[i]);
	if (names->count)
		wl_for_each_thread(follow_if_chosen, &search);
	wl_selection_free(&search.selection);
	return wl_follow_refresh(&recording->flight.follow) > 0;
}

static int follow_running_tasks(struct recording *recording)
{
	const struct words *tasks = &recording->options->tasks;
	struct search search = { .recording = recording };
	struct words *names = &recording->flight.names;

	for (size_t i = 0; !search.ret && i < tasks->count; i++)
		if (wl_selection_add(&search.selection, tasks->items[i]))
			search.ret = wl_fail_memory(&recording->error);
	wl_for_each_thread(follow_if_chosen, &search);
	wl_vec_for_each(pattern, &search.selection.patterns) {
		if (pattern->tid == WL_NO_TID)
			names->items[names->count++] = pattern->text;
		if (pattern->matched || search.ret)
			continue;
		if (pattern->tid != WL_NO_TID)
			search.ret =
				wl_fail(&recording->error, ESRCH,
					"no thread has the id %d; `ps -eLo tid,comm` lists them",
					pattern->tid);
		else if (!recording->child.pid)
			say("no task is named '%s' yet; waiting for one", pattern->text);
	}
	wl_selection_free(&search.selection);
	return search.ret;
}

int flight_start(struct recording *recording)
{
	const struct record_options *options = recording->options;
	struct flight *flight = &recording->flight;
	int ret = 0;

	flight->watch = (struct wl_watch){ .session = &recording->session,
					   .threshold_ns = options->threshold_ns,
					   .blocked = options->blocked };
	if (options->tasks.count)
		ret = follow_running_tasks(recording);
	else if (recording->child.pid)
		ret = wl_follow_add(&flight->follow, recording->root_tids.command,
				    &recording->error);
	if (!ret && wl_follow_refresh(&flight->follow) < 0)
		ret = wl_fail_memory(&recording->error);
	return ret ? ret : flight_arm(recording);
}

int flight_arm(struct recording *recording)
{
	int ret = wl_watch_arm(&recording->flight.watch, &recording->error);

	return ret ? ret : choose_tasks(recording);
}

struct wl_watch_figures flight_figures(const struct recording *recording)
{
	const struct flight *flight = &recording->flight;
	struct wl_watch_figures figures = wl_watch_figures(&flight->watch);

	figures.wakeups += flight->figures.wakeups;
	figures.worst_ns = WL_MAX(figures.worst_ns, flight->figures.worst_ns);
	return figures;
}

int flight_fork_fd(const struct recording *recording)
{
	const struct flight *flight = &recording->flight;

	return flight->follow.tids.count && flight->changes_in_a_row < MAX_PROMPT_CHANGES ?
		       flight->follow.fork_fd :
		       -1;
}

enum ending flight_find_catch(const struct recording *recording)
{
	if (tracefs_trace_is_on(recording->session.instance.tracefs))
		return ENDING_NONE;
	return wl_watch_has_fired(&recording->flight.watch) ? ENDING_THRESHOLD : ENDING_MARKER;
}

static int keep_tables_usable(struct recording *recording, uint64_t run_ns)
{
	struct flight *flight = &recording->flight;
	int ret;

	if (run_ns - flight->tables_checked_ns < TABLE_CHECK_NS)
		return 0;
	flight->tables_checked_ns = run_ns;
	if (!wl_watch_is_full(&flight->watch) || flight_find_catch(recording))
		return 0;
	flight->figures = flight_figures(recording);
	ret = flight_arm(recording);
	recording->resumed_ns = wl_clock_ns(CLOCK_MONOTONIC);
	return ret;
}

enum ending flight_keep_up(struct recording *recording, uint64_t run_ns)
{
	struct flight *flight = &recording->flight;
	int changed = wl_follow_refresh(&flight->follow), ret = 0;

	flight->changes_in_a_row = changed ? flight->changes_in_a_row + 1 : 0;
	if (changed < 0)
		ret = wl_fail_memory(&recording->error);
	else if (changed && !flight->follow.tids.count && !recording->child.pid &&
		 !follow_namesakes(recording))
		return ENDING_TASK_EXIT;
	else if (changed)
		ret = choose_tasks(recording);
	if (!ret)
		ret = keep_tables_usable(recording, run_ns);
	if (!ret)
		return ENDING_NONE;
	flight->failed = true;
	return ENDING_ERROR;
}

/* The forks that made these threads may have been overwritten long ago. */
void flight_add_facts(struct recording *recording)
{
	wl_vec_for_each(tid, &recording->flight.follow.tids)
		wl_facts_add(&recording->facts, WL_FACT_TID, "%d", *tid);
	wl_facts_add(&recording->facts, WL_FACT_FROZEN_BY, "%s", ending_name(recording->ending));
}

/* The worst delay in the file that was just written, or WL_UNKNOWN if it cannot tell. */
static uint64_t worst_in_file(struct recording *recording)
{
	const char *path = wl_output_location(&recording->output);
	const struct wl_open_options options = { .paths = &path, .path_count = 1 };
	struct wl_selection selection = { 0 };
	struct wl_latency latency = { 0 };
	uint64_t worst_ns = WL_UNKNOWN;
	struct wl_trace *trace;
	struct wl_error ignored;

	if (wl_trace_open(&options, &trace, &ignored))
		return WL_UNKNOWN;
	if (!wl_selection_add_recorded(&selection, trace) &&
	    !wl_latency_measure(trace, &selection,
				&(struct wl_ranking){ .blocked = recording->options->blocked },
				&latency, &ignored) &&
	    !trace->loss && !trace->damage.count) {
		worst_ns = 0;
		wl_vec_for_each(task, &latency.tasks)
			worst_ns =
				WL_MAX(worst_ns, WL_MAX(task->max_delay_ns, task->open_delay_ns));
	}
	wl_latency_free(&latency);
	wl_selection_free(&selection);
	wl_trace_close(trace);
	return worst_ns;
}

/* A catch is given up only if the events hold all of it, and clearly show no such delay. */
bool flight_is_false_alarm(struct recording *recording, uint64_t caught_ns)
{
	uint64_t threshold_ns = recording->options->threshold_ns;

	if (recording->ending != ENDING_THRESHOLD || recording->options->cpus.given)
		return false;
	if (recording->held_ns < caught_ns)
		wl_note(&recording->warnings,
			"the buffers held less time than the delay took; give a larger --buffer");
	return recording->held_ns / 2 >= caught_ns &&
	       worst_in_file(recording) < threshold_ns - threshold_ns / 4;
}
