// SPDX-License-Identifier: GPL-2.0-or-later
#include "support/choice.h"

#include "support/terminal.h"

static int add_words(struct wl_selection *selection, enum wl_pattern_kind kind,
		     const struct words *words)
{
	for (size_t i = 0; i < words->count; i++)
		if (wl_selection_add_by(selection, kind, words->items[i]))
			return fail("out of memory");
	return EXIT_DONE;
}

int select_tasks(const struct task_choice *choice, struct wl_selection *selection)
{
	if (choice->rt && choice->any_priority)
		return fail("--rt and --any-priority contradict each other; give one of them");
	selection->rt = choice->rt;
	selection->any_priority = choice->any_priority;
	if (add_words(selection, WL_BY_TASK, &choice->tasks) ||
	    add_words(selection, WL_BY_PROCESS, &choice->pids) ||
	    add_words(selection, WL_BY_CGROUP, &choice->cgroups))
		return EXIT_FAILED;
	wl_vec_for_each(pattern, &selection->patterns)
		if (pattern->kind == WL_BY_PROCESS && pattern->tid <= 0)
			return fail(
				"--pid takes the number of a process, not '%s'; --task takes names",
				pattern->text);
	return EXIT_DONE;
}
