/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The options that choose tasks and windows, which every command spells alike. */
#ifndef CLI_CHOICE_H
#define CLI_CHOICE_H

#include "state/windows.h"
#include "support/options.h"

struct task_choice {
	struct words tasks, pids, cgroups;
	bool rt, any_priority;
};

#define TASK_OPTIONS(choice)                                                       \
	OPTION("task", OPTION_WORDS, &(choice)->tasks, "T",                        \
	       "only this thread id, task name or glob; may repeat"),              \
		OPTION("pid", OPTION_WORDS, &(choice)->pids, "PID",                \
		       "only the threads of this process; may repeat"),            \
		OPTION("cgroup", OPTION_WORDS, &(choice)->cgroups, "GLOB",         \
		       "only the tasks in or below these cgroups; may repeat"),    \
		OPTION("rt", OPTION_FLAG, &(choice)->rt, NULL,                     \
		       "count a task only while it has a real-time policy"),       \
		OPTION("any-priority", OPTION_FLAG, &(choice)->any_priority, NULL, \
		       "do not put real-time threads first")

/* For a struct wl_ranking. */
#define WINDOW_OPTIONS(ranking)                                                  \
	OPTION("blocked", OPTION_FLAG, &(ranking)->blocked, NULL,                \
	       "count waits for locks and devices as delays too"),               \
		OPTION("cycles", OPTION_FLAG, &(ranking)->cycles, NULL,          \
		       "rank whole cycles of work, from wake-up to next sleep"), \
		OPTION("span", OPTION_STRING, &(ranking)->span, "GLOB",          \
		       "rank the spans between markers B|PID|NAME and E"),       \
		OPTION("chain", OPTION_FLAG, &(ranking)->chain, NULL,            \
		       "begin a window with the tasks that led to its wake-up")

static inline bool chooses_tasks(const struct task_choice *choice)
{
	return choice->tasks.count || choice->pids.count || choice->cgroups.count;
}

/* Adds @choice, which outlives it, to @selection. Returns an exit status, and says what failed. */
int select_tasks(const struct task_choice *choice, struct wl_selection *selection);

#endif
