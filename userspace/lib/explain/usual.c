// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/usual.h"

#include <errno.h>

#include "state/thresholds.h"

#define ROUGH_BITS 4

/* Few distinct values make a histogram cheap. This is within a sixteenth. */
static uint64_t rough(uint64_t ns)
{
	int dropped = ns >> ROUGH_BITS ? 64 - ROUGH_BITS - __builtin_clzll(ns) : 0;

	return (ns >> dropped << dropped) | (UINT64_C(1) << dropped >> 1);
}

static void keep_longer(struct wl_range *longest, uint64_t from_ns, uint64_t to_ns)
{
	if (to_ns - from_ns > longest->to - longest->from)
		*longest = (struct wl_range){ from_ns, to_ns };
}

int wl_usual_add(struct wl_usual *usual, const struct wl_bounds *bounds, bool exact)
{
	uint64_t ns = bounds->end_ns - bounds->start_ns;
	const struct wl_wait *wait = bounds->wait;

	usual->real_time |= wl_is_real_time(bounds->base_prio);
	if (bounds->kind == WL_SPAN)
		return wl_histogram_add_tagged(&usual->spans, ns, bounds->start_ns);
	if (bounds->kind == WL_CYCLE) {
		keep_longer(&usual->longest_cycle, bounds->start_ns, bounds->end_ns);
		return exact ? wl_histogram_add_tagged(&usual->cycles, ns, bounds->start_ns) :
			       wl_histogram_add(&usual->cycles, rough(ns));
	}
	if (wait && wait->chain_ns < bounds->start_ns && !wl_wait_is_block(wait)) {
		keep_longer(&usual->longest_chain, wait->chain_ns, wait->end_ns);
		if (wl_histogram_add(&usual->chains, rough(wait->end_ns - wait->chain_ns)))
			return -ENOMEM;
	}
	return wl_histogram_add(&usual->delays, rough(ns));
}

void wl_usual_describe(const struct wl_usual *usual, struct wl_window *window)
{
	const struct wl_histogram *peers = window->kind == WL_CYCLE ? &usual->cycles :
					   window->kind == WL_SPAN  ? &usual->spans :
								      &usual->delays;
	const struct wl_bucket *median = wl_histogram_bucket(peers, 50);

	window->peers = peers->count;
	if (!median)
		return;
	window->typical_ns =
		median->tag ? median->largest : WL_MIN(median->largest, window->duration_ns);
	window->typical_start_ns = median->tag;
}

static void mention(struct wl_aside *aside, const struct wl_task_id *task, struct wl_range longest,
		    const struct wl_histogram *peers)
{
	uint64_t ns = longest.to - longest.from, typical_ns = wl_histogram_percentile(peers, 50);

	if (peers->count >= WL_USUAL_COUNT && ns >= WL_WORTH_A_LINE_NS &&
	    ns > WL_FAR_TIMES * typical_ns && ns > aside->ns)
		*aside = (struct wl_aside){ *task, longest.from, ns, typical_ns };
}

void wl_usual_mention(const struct wl_usual *usual, const struct wl_task_id *task,
		      struct wl_explanation *explanation)
{
	mention(&explanation->cycle, task, usual->longest_cycle, &usual->cycles);
	mention(&explanation->chain, task, usual->longest_chain, &usual->chains);
}

void wl_usual_free(struct wl_usual *usual)
{
	wl_histogram_free(&usual->delays);
	wl_histogram_free(&usual->cycles);
	wl_histogram_free(&usual->spans);
	wl_histogram_free(&usual->chains);
}
