// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/window.h"

#include "state/thresholds.h"

uint64_t wl_window_cause_ns(const struct wl_window *window, enum wl_cause cause)
{
	uint64_t ns = 0;

	wl_vec_for_each(share, &window->shares)
		ns += share->cause == cause ? share->ns : 0;
	return ns;
}

bool wl_window_is_ordinary(const struct wl_window *window)
{
	uint64_t typical_ns = window->typical_ns;

	if (window->peers < WL_USUAL_COUNT || window->open || window->reported)
		return false;
	/* A cycle is mostly its own work, which varies less than a delay does. */
	if (window->kind == WL_CYCLE || window->kind == WL_SPAN)
		return window->duration_ns <= typical_ns + typical_ns / 4 + WL_NOISE_NS &&
		       window->duration_ns - wl_window_cause_ns(window, WL_CAUSE_RUNNING) <
			       WL_ORDINARY_LIMIT_NS;
	return window->duration_ns <= WL_ORDINARY_TIMES * typical_ns + WL_NOISE_NS &&
	       window->duration_ns < WL_ORDINARY_LIMIT_NS;
}

void wl_window_clear(struct wl_window *window)
{
	wl_vec_free(&window->shares);
	wl_vec_free(&window->groups);
	wl_vec_free(&window->functions);
	wl_vec_free(&window->timeline);
	window->longest_block_ns = 0;
}

void wl_window_free(struct wl_window *window)
{
	wl_window_clear(window);
	wl_vec_free(&window->links.list);
	wl_vec_free(&window->holders.list);
}
