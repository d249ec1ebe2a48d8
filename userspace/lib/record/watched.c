// SPDX-License-Identifier: LGPL-2.1-or-later
#include "record/watched.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "proc/system.h"
#include "tracefs/watcher.h"

#define SEARCH_NS (500 * NS_PER_MS)

static int add_known_tasks(struct wl_watched *watched, struct wl_error *error)
{
	watched->searched_ns = wl_trace_now_ns();
	wl_map_for_each(slot, &watched->census->tasks) {
		const struct wl_census_task *task = slot->value;
		const struct wl_census_task *leader = wl_census_find(watched->census, task->pid);
		struct wl_task_id id = { .tid = task->tid,
					 .ns_tid = task->ns_tid,
					 .comm = task->comm,
					 .pid = task->pid,
					 .cgroup = task->cgroup	  ?:
							   leader ? leader->cgroup :
								    NULL };
		int ret;

		if (task->gone_ns || !wl_selection_matches(watched->selection, &id))
			continue;
		ret = wl_watcher_add_tid(&watched->session->instance, task->tid, error);
		if (ret)
			return ret;
	}
	return 0;
}

int wl_watched_start(struct wl_watched *watched, const struct wl_session *session,
		     const struct wl_census *census, struct wl_selection *selection,
		     struct wl_error *error)
{
	const struct wl_instance *instance = &session->instance;
	int ret = 0;

	if (session->options.detail != WL_DETAIL_LATE)
		return 0;
	*watched =
		(struct wl_watched){ .session = session, .census = census, .selection = selection };
	if (wl_selection_is_all(selection))
		return wl_watcher_add_name(instance, "*", error);
	wl_vec_for_each(pattern, &selection->patterns) {
		watched->has_cgroups |= pattern->kind == WL_BY_CGROUP;
		if (!ret && pattern->kind == WL_BY_TASK && pattern->tid == WL_NO_TID)
			ret = wl_watcher_add_name(instance, pattern->text, error);
	}
	wl_map_for_each(slot, &selection->recorded_tids)
		ret = ret ?: wl_watcher_add_tid(instance, (int)slot->key, error);
	return ret ?: add_known_tasks(watched, error);
}

int wl_watched_update(struct wl_watched *watched, struct wl_error *error)
{
	if (!watched->has_cgroups || wl_trace_now_ns() - watched->searched_ns < SEARCH_NS)
		return 0;
	return add_known_tasks(watched, error);
}

bool wl_watched_counts(const struct wl_watched *watched)
{
	return watched->session && wl_gates_events(&watched->session->options);
}

int wl_watched_walk(const struct wl_watched *watched, wl_counted_fn visit, void *context)
{
	char *stats =
		wl_watched_counts(watched) ? wl_watcher_stats(&watched->session->instance) : NULL;
	struct wl_fact fact = { .key = WL_FACT_WAITS };
	struct wl_counted counted;
	int ret = 0;

	for (char *rest = stats; !ret && (fact.value = strsep(&rest, "\n"));)
		if (wl_counted_parse(&fact, &counted))
			ret = visit(&counted, context);
	free(stats);
	return ret;
}

void wl_watched_add_facts(const struct wl_watched *watched, struct wl_facts *facts,
			  struct wl_notes *warnings)
{
	const struct wl_trace_options *options;
	char *stats;

	if (!watched->session)
		return;
	options = &watched->session->options;
	wl_facts_add(facts, WL_FACT_GATE, "%s", wl_gate_name(options));
	wl_facts_add(facts, WL_FACT_GRACE, "%" PRIu64, wl_grace_ns(options));
	stats = wl_watcher_stats(&watched->session->instance);
	for (char *rest = stats, *line; (line = strsep(&rest, "\n"));) {
		if (wl_starts_with(line, "pid=") && wl_gates_events(options))
			wl_facts_add(facts, WL_FACT_WAITS, "%s", line);
		else if (wl_starts_with(line, "missed=") && strcmp(line, "missed=0") != 0)
			wl_note(warnings,
				"the kernel had no room to watch every task; choose fewer, "
				"with --task, --pid or --cgroup");
	}
	free(stats);
}
