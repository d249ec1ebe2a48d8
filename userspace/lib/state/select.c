// SPDX-License-Identifier: LGPL-2.1-or-later
#include "state/select.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <string.h>

#include "base/text.h"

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

int wl_selection_add_by(struct wl_selection *selection, enum wl_pattern_kind kind, const char *text)
{
	struct wl_task_pattern *pattern = wl_vec_add(&selection->patterns);

	if (!pattern)
		return -ENOMEM;
	pattern->kind = kind;
	pattern->text = text;
	pattern->tid =
		kind == WL_BY_CGROUP ? WL_NO_TID : WL_MAX(wl_parse_tid(text), parse_both_ids(text));
	return 0;
}

static int add_fact(struct wl_selection *selection, struct wl_fact *fact)
{
	if (!strcmp(fact->key, WL_FACT_TASK))
		return wl_selection_add_by(selection, WL_BY_TASK, fact->value);
	if (!strcmp(fact->key, WL_FACT_PID))
		return wl_selection_add_by(selection, WL_BY_PROCESS, fact->value);
	if (!strcmp(fact->key, WL_FACT_CGROUP))
		return wl_selection_add_by(selection, WL_BY_CGROUP, fact->value);
	if (!strcmp(fact->key, WL_FACT_TID))
		return wl_map_put(&selection->recorded_tids, wl_parse_tid(fact->value), fact);
	return 0;
}

void wl_selection_set_recorded(struct wl_selection *selection)
{
	selection->recorded = !wl_selection_is_all(selection);
	selection->descends = selection->recorded && !selection->patterns.count;
	wl_vec_for_each(pattern, &selection->patterns)
		selection->descends |= pattern->kind == WL_BY_TASK;
}

int wl_selection_add_recorded(struct wl_selection *selection, const struct wl_trace *trace)
{
	if (!wl_selection_is_all(selection))
		return 0;
	wl_vec_for_each(fact, &trace->facts)
		if (add_fact(selection, fact))
			return -ENOMEM;
	wl_selection_set_recorded(selection);
	selection->rt |= !selection->any_priority && wl_trace_has_flag(trace, WL_FACT_RT);
	selection->any_priority |= wl_trace_has_flag(trace, WL_FACT_ANY_PRIORITY);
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

static int resolve_namespace(struct wl_task_pattern *pattern, struct wl_trace *trace,
			     struct wl_error *error)
{
	const struct wl_query switches = { .kinds = WL_KIND(WL_SWITCH) };
	bool contained = wl_trace_fact(trace, WL_FACT_PID_NAMESPACE);
	struct search search = { .tid = wl_parse_tid(pattern->text) };
	const char *option = pattern->kind == WL_BY_PROCESS ? "--pid" : "--task";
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
			       "%s %d/%d or %s %d/%d",
			       count, id, option, tids[0], id, option, tids[1], id);
	if (search.found)
		wl_note(&trace->warnings,
			"%s %d is taken for the host's id; for the task that has it in a "
			"container, say %s %d/%d",
			option, id, option, tids[0], id);
	else if (!contained || wl_trace_ns_tid(trace, id))
		wl_note(&trace->warnings,
			"%s %d is taken for the id in a container, that of task %d/%d", option, id,
			tids[0], id);
	pattern->tid = search.found ? id : tids[0];
	return 0;
}

static void suggest_process(const struct wl_task_pattern *pattern, struct wl_trace *trace)
{
	struct wl_task_id task = { .tid = pattern->tid };
	size_t threads = 0;

	wl_trace_describe(trace, &task);
	wl_map_for_each(slot, &trace->pids)
		threads += (uintptr_t)slot->value == (uintptr_t)task.pid;
	if (threads > 1)
		wl_note(&trace->warnings,
			"--task %s is one of the %zu threads of its process; --pid %d chooses them all",
			pattern->text, threads, task.pid);
}

static int resolve(struct wl_task_pattern *pattern, struct wl_trace *trace, struct wl_error *error)
{
	int ret;

	if (pattern->kind == WL_BY_CGROUP)
		return trace->cgroups.count ?
			       0 :
			       wl_fail(error, ENODATA,
				       "--cgroup: the trace does not give its tasks' cgroups; use --task, "
				       "or record with `whylate record`");
	ret = resolve_namespace(pattern, trace, error);
	if (pattern->kind == WL_BY_TASK)
		suggest_process(pattern, trace);
	else if (!trace->pids.count)
		wl_note(&trace->warnings, "--pid: the trace does not give its tasks' processes, "
					  "so only the main thread is chosen");
	return ret;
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

bool wl_selection_is_rt_first(const struct wl_selection *selection)
{
	if (!selection || selection->any_priority)
		return false;
	wl_vec_for_each(pattern, &selection->patterns)
		if (pattern->kind != WL_BY_TASK || pattern->tid == WL_NO_TID)
			return true;
	return selection->recorded_tids.count;
}

static const char *without_prefix(const char *text, const char *prefix)
{
	return wl_starts_with(text, prefix) ? text + strlen(prefix) : text;
}

/* People give a cgroup as /proc does, as systemd does, or by its folder. */
static bool cgroup_matches(const char *text, const char *cgroup)
{
	char glob[PATH_MAX];
	size_t length;

	text = without_prefix(without_prefix(text, "/sys/fs/cgroup"), "/");
	length = strlen(text);
	wl_copy_text(glob, sizeof(glob), text, length - (length && text[length - 1] == '/'));
	cgroup = without_prefix(cgroup, "/");
	/* systemd's names hold backslashes. */
	return !glob[0] || !fnmatch(glob, cgroup, FNM_LEADING_DIR | FNM_NOESCAPE);
}

static bool pattern_matches(const struct wl_task_pattern *pattern, const struct wl_task_id *task)
{
	if (pattern->kind == WL_BY_CGROUP)
		return task->cgroup && cgroup_matches(pattern->text, task->cgroup);
	if (pattern->kind == WL_BY_PROCESS)
		return pattern->tid == (task->pid ? task->pid : task->tid);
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
