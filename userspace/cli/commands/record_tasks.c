// SPDX-License-Identifier: GPL-2.0-or-later
/* What a recording learns of tasks beside the events: their two ids, and their user stacks. */
#include <unistd.h>

#include "commands/record.h"
#include "state/select.h"

static int to_root_tid(struct recording *recording, int *tid)
{
	int root = *tid > 0 ? wl_pidns_root_tid(&recording->pidns, *tid, &recording->error) : *tid;

	if (root <= 0 && *tid > 0)
		return root;
	*tid = root;
	return 0;
}

int tasks_identify(struct recording *recording)
{
	const struct words *tasks = &recording->options->tasks;
	struct root_tids *root = &recording->root_tids;
	int *recorder = wl_vec_add(&recording->session.recorder_tids);
	int ret;

	if (!recorder)
		return wl_fail_memory(&recording->error);
	*recorder = getpid();
	root->command = recording->child.pid;
	ret = to_root_tid(recording, &root->command);
	for (size_t i = 0; !ret && i < tasks->count; i++) {
		root->tasks[i] = wl_parse_tid(tasks->items[i]);
		ret = to_root_tid(recording, &root->tasks[i]);
	}
	return ret;
}

static int add_recorder_thread(struct recording *recording, const struct wl_perf_watch *watch)
{
	int *tid;

	if (!watch->running)
		return 0;
	tid = wl_vec_add(&recording->session.recorder_tids);
	if (!tid)
		return wl_fail_memory(&recording->error);
	*tid = watch->tid;
	return 0;
}

int tasks_start(struct recording *recording)
{
	struct wl_session *session = &recording->session;
	size_t *translated = &recording->root_tids.recorder_threads;
	int ret;

	tasks_free(recording);
	ret = wl_pidns_start(&recording->pidns, &recording->error);
	if (!ret && recording->options->stacks == STACKS_USER)
		ret = wl_user_stacks_start(&recording->user_stacks, session, is_flight(recording),
					   &recording->error);
	if (!ret)
		ret = add_recorder_thread(recording, &recording->pidns.watch) ?:
			      add_recorder_thread(recording, &recording->user_stacks.watch);
	while (!ret && *translated < session->recorder_tids.count)
		ret = to_root_tid(recording, &session->recorder_tids.items[(*translated)++]);
	return ret;
}

void tasks_finish(struct recording *recording)
{
	const struct words *tasks = &recording->options->tasks;
	const struct root_tids *root = &recording->root_tids;
	struct wl_facts *facts = &recording->facts;

	if (recording->options->stacks == STACKS_USER)
		wl_user_stacks_stop(&recording->user_stacks, &recording->save,
				    &recording->warnings);
	for (size_t i = 0; i < tasks->count; i++) {
		if (root->tasks[i] == WL_NO_TID)
			wl_facts_add(facts, WL_FACT_TASK, "%s", tasks->items[i]);
		else
			wl_facts_add(facts, WL_FACT_TASK, "%d", root->tasks[i]);
	}
	if (!tasks->count && root->command)
		wl_facts_add(facts, WL_FACT_TID, "%d", root->command);
	wl_pidns_stop(&recording->pidns, facts);
}

void tasks_free(struct recording *recording)
{
	wl_user_stacks_free(&recording->user_stacks);
	wl_pidns_free(&recording->pidns);
}
