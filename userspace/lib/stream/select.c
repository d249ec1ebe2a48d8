// SPDX-License-Identifier: LGPL-2.1-or-later
#include "stream/select.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <string.h>

/* The kernel keeps this much of a name. */
#define KERNEL_COMM_LENGTH 15

static int parse_tid(const char *text)
{
	unsigned long tid = strtoul(text, NULL, 10);

	return text[0] && !text[strspn(text, "0123456789")] && tid <= INT_MAX ? (int)tid :
										WL_NO_TID;
}

int wl_selection_add(struct wl_selection *selection, const char *text)
{
	struct wl_task_pattern *pattern = wl_vec_add(&selection->patterns);

	if (!pattern)
		return -ENOMEM;
	pattern->text = text;
	pattern->tid = parse_tid(text);
	return 0;
}

int wl_selection_add_recorded(struct wl_selection *selection, const struct wl_trace *trace)
{
	int ret = 0;

	wl_vec_for_each(fact, &trace->facts) {
		if (!strcmp(fact->key, WL_FACT_TASK))
			ret = wl_selection_add(selection, fact->value);
		else if (!strcmp(fact->key, WL_FACT_TID))
			ret = wl_map_put(&selection->recorded_tids, parse_tid(fact->value), fact);
		if (ret)
			return ret;
	}
	selection->recorded = !wl_selection_is_all(selection);
	return 0;
}

bool wl_selection_is_all(const struct wl_selection *selection)
{
	return !selection->patterns.count && !selection->recorded_tids.count;
}

static bool pattern_matches(const struct wl_task_pattern *pattern, const struct wl_task_id *task)
{
	if (pattern->tid != WL_NO_TID)
		return pattern->tid == task->tid || (task->ns_tid && pattern->tid == task->ns_tid);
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
