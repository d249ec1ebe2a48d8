// SPDX-License-Identifier: LGPL-2.1-or-later
#include "state/select.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <string.h>

/* The kernel keeps this much of a name. */
#define KERNEL_COMM_LENGTH 15

#define DIGITS "0123456789"

int wl_parse_tid(const char *text)
{
	unsigned long tid = strtoul(text, NULL, 10);

	return text[0] && !text[strspn(text, DIGITS)] && tid <= INT_MAX ? (int)tid : WL_NO_TID;
}

/* "69/5", as a task with two ids is shown, leaves no doubt which id is which. */
static int parse_both_ids(const char *text)
{
	size_t length = strspn(text, DIGITS);

	if (!length || length > 9 || text[length] != '/' || wl_parse_tid(text + length + 1) < 0)
		return WL_NO_TID;
	return (int)strtol(text, NULL, 10);
}

int wl_selection_add(struct wl_selection *selection, const char *text)
{
	struct wl_task_pattern *pattern = wl_vec_add(&selection->patterns);

	if (!pattern)
		return -ENOMEM;
	pattern->text = text;
	pattern->tid = WL_MAX(wl_parse_tid(text), parse_both_ids(text));
	return 0;
}

int wl_selection_add_recorded(struct wl_selection *selection, const struct wl_trace *trace)
{
	int ret = 0;

	wl_vec_for_each(fact, &trace->facts) {
		if (!strcmp(fact->key, WL_FACT_TASK))
			ret = wl_selection_add(selection, fact->value);
		else if (!strcmp(fact->key, WL_FACT_TID))
			ret = wl_map_put(&selection->recorded_tids, wl_parse_tid(fact->value),
					 fact);
		if (ret)
			return ret;
	}
	selection->recorded = !wl_selection_is_all(selection);
	return 0;
}

struct search {
	int tid;
	bool found;
};

static int look_for_task(const struct wl_event *event, void *context)
{
	struct search *search = context;

	search->found = event->tid == search->tid ||
			(event->kind == WL_SWITCH && event->sched_switch.next.tid == search->tid);
	return search->found;
}

/* How many tasks have @ns_tid as their second id. @tids gets the two lowest of their first. */
static size_t find_by_ns_tid(const struct wl_trace *trace, int ns_tid, int tids[2])
{
	size_t count = 0;

	tids[0] = tids[1] = INT_MAX;
	wl_map_for_each(slot, &trace->ns_tids) {
		int tid = (int)slot->key;

		if (wl_trace_ns_tid(trace, tid) != ns_tid)
			continue;
		tids[1] = WL_MIN(tids[1], WL_MAX(tids[0], tid));
		tids[0] = WL_MIN(tids[0], tid);
		count++;
	}
	return count;
}

static int resolve(struct wl_task_pattern *pattern, struct wl_trace *trace, struct wl_error *error)
{
	const struct wl_query switches = { .kinds = WL_KIND(WL_SWITCH) };
	bool contained = wl_trace_fact(trace, WL_FACT_PID_NAMESPACE);
	struct search search = { .tid = wl_parse_tid(pattern->text) };
	int tids[2], id = search.tid;
	size_t count = id > 0 ? find_by_ns_tid(trace, id, tids) : 0;
	int ret;

	if (!count)
		return 0;
	ret = contained ? 0 : wl_trace_walk(trace, &switches, look_for_task, &search, error);
	if (ret)
		return ret;
	if (!search.found && count > 1)
		return wl_fail(error, EINVAL,
			       "%zu tasks have the id %d in a pid namespace; choose one, such as "
			       "--task %d/%d or --task %d/%d",
			       count, id, tids[0], id, tids[1], id);
	if (search.found)
		wl_note(&trace->warnings,
			"--task %d is taken for the host's id; for the task that has it in a "
			"container, say --task %d/%d",
			id, tids[0], id);
	else if (!contained || wl_trace_ns_tid(trace, id))
		wl_note(&trace->warnings,
			"--task %d is taken for the id in a container, that of task %d/%d", id,
			tids[0], id);
	pattern->tid = search.found ? id : tids[0];
	return 0;
}

int wl_selection_resolve(struct wl_selection *selection, struct wl_trace *trace,
			 struct wl_error *error)
{
	wl_vec_for_each(pattern, &selection->patterns) {
		int ret = resolve(pattern, trace, error);

		if (ret)
			return ret;
	}
	return 0;
}

bool wl_selection_is_all(const struct wl_selection *selection)
{
	return !selection->patterns.count && !selection->recorded_tids.count;
}

static bool pattern_matches(const struct wl_task_pattern *pattern, const struct wl_task_id *task)
{
	if (pattern->tid != WL_NO_TID)
		return pattern->tid == task->tid;
	if (!task->comm)
		return false;
	/* A name may hold brackets and stars, so it is tried as it stands too. */
	return !strncmp(pattern->text, task->comm,
			strlen(task->comm) == KERNEL_COMM_LENGTH ? KERNEL_COMM_LENGTH : SIZE_MAX) ||
	       !fnmatch(pattern->text, task->comm, 0);
}

bool wl_selection_matches(struct wl_selection *selection, const struct wl_task_id *task)
{
	bool matches =
		wl_selection_is_all(selection) || wl_map_get(&selection->recorded_tids, task->tid);

	wl_vec_for_each(pattern, &selection->patterns)
		if (pattern_matches(pattern, task))
			matches = pattern->matched = true;
	return matches;
}

int wl_selection_check(const struct wl_selection *selection, struct wl_error *error)
{
	wl_vec_for_each(pattern, &selection->patterns)
		if (!pattern->matched && !selection->recorded)
			return wl_fail(
				error, ESRCH,
				"no task in the trace matches '%s'; `whylate latency` lists them",
				pattern->text);
	return 0;
}

void wl_selection_free(struct wl_selection *selection)
{
	wl_vec_free(&selection->patterns);
	wl_map_free(&selection->recorded_tids);
}
