// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/patterns.h"

#include <errno.h>

/* How much of a path's outer end is known depends on how early the replay met it. */
static bool same_path(const struct wl_path *a, const struct wl_path *b)
{
	if (!a || !b)
		return a == b;
	for (; a && b; a = a->caller, b = b->caller)
		if (a->function != b->function)
			return false;
	return true;
}

static int add_to_patterns(struct wl_explanation *explanation, const struct wl_window *window)
{
	const struct wl_share *share = &window->shares.items[0];
	/* A function that holds little of the cause does not mark the window. */
	const struct wl_path *path =
		share->function.self_ns >= share->ns / 2 ? share->function.path : NULL;
	struct wl_pattern *pattern;

	wl_vec_for_each(known, &explanation->patterns) {
		if (known->cause == share->cause && known->what == share->what &&
		    same_path(known->path, path)) {
			known->count++;
			known->max_ns = WL_MAX(known->max_ns, window->duration_ns);
			return 0;
		}
	}
	pattern = wl_vec_add(&explanation->patterns);
	if (!pattern)
		return -ENOMEM;
	*pattern = (struct wl_pattern){ share->cause, path, share->what, 1, window->duration_ns };
	return 0;
}

static int by_count(const void *left, const void *right)
{
	const struct wl_pattern *a = left, *b = right;

	return a->count != b->count ? WL_ORDER(b->count, a->count) : WL_ORDER(b->max_ns, a->max_ns);
}

int wl_find_patterns(struct wl_explanation *explanation)
{
	wl_vec_for_each(window, &explanation->windows)
		if (add_to_patterns(explanation, window))
			return -ENOMEM;
	if (explanation->patterns.count)
		wl_sort(explanation->patterns.items + 1, explanation->patterns.count - 1,
			sizeof(struct wl_pattern), by_count);
	return 0;
}
