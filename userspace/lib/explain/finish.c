// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/finish.h"

#include <errno.h>
#include <string.h>

#include "explain/functions.h"
#include "explain/reasons.h"
#include "state/thresholds.h"

static int add_unknown(struct wl_tally *tally)
{
	struct wl_window *window = tally->window;
	const struct wl_share unknown = { .cause = WL_CAUSE_UNKNOWN,
					  .task = WL_NO_TASK,
					  .priority = WL_NO_PRIORITY,
					  .origin = WL_NO_TASK,
					  .waiter = window->task,
					  .waiter_prio = window->prio };
	uint64_t left_ns = window->duration_ns;
	size_t index;

	wl_vec_for_each(share, &window->shares)
		left_ns -= share->ns;
	return left_ns || !window->shares.count ? wl_tally_share(tally, &unknown, left_ns, &index) :
						  0;
}

/* The way into an interrupt comes before its event, so it goes with the largest that has a name. */
static void fold_nameless(struct wl_window *window, enum wl_cause cause)
{
	struct wl_share *nameless = NULL, *named = NULL;
	uint64_t named_ns = 0;

	wl_vec_for_each(share, &window->shares) {
		if (share->cause != cause || share->task.tid != WL_NO_TID)
			continue;
		if (!share->what && !share->reason) {
			nameless = share;
			continue;
		}
		named_ns += share->ns;
		if (!named || share->ns > named->ns)
			named = share;
	}
	if (!nameless || !named || nameless->ns > named_ns)
		return;
	named->ns += nameless->ns;
	*nameless = window->shares.items[--window->shares.count];
}

static int by_size(const void *left, const void *right)
{
	const struct wl_share *a = left, *b = right;

	return WL_ORDER(b->ns, a->ns)			  ?:
		       WL_ORDER(a->cause, b->cause)	  ?:
		       WL_ORDER(a->task.tid, b->task.tid) ?:
		       WL_ORDER(a->reason, b->reason)	  ?:
							    strcmp(a->what ?: "", b->what ?: "");
}

static int by_start(const void *left, const void *right)
{
	const struct wl_bar *a = left, *b = right;

	return WL_ORDER(a->from_ns, b->from_ns);
}

/* The largest share, unless many smaller ones of another cause are most of the window together. */
static size_t find_lead(const struct wl_window *window)
{
	uint64_t cause_ns[WL_CAUSES] = { 0 };

	wl_vec_for_each(share, &window->shares)
		cause_ns[share->cause] += share->ns;
	wl_vec_for_each(share, &window->shares)
		if (cause_ns[share->cause] >= window->duration_ns / 100 * WL_CLEAR_PERCENT)
			return share - window->shares.items;
	return 0;
}

static int by_group_size(const void *left, const void *right)
{
	const struct wl_group *a = left, *b = right;

	return WL_ORDER(b->ns, a->ns) ?: WL_ORDER(a->task.tid, b->task.tid);
}

static int add_to_group(struct wl_window *window, struct wl_map *places, struct wl_map *threads,
			const struct wl_share *share)
{
	const struct wl_task_id *task = &share->task;
	uint64_t key = wl_hash_mix(wl_hash_mix(0, (uintptr_t)task->cgroup),
				   task->pid ? (uint64_t)task->pid : (uintptr_t)task->comm);
	uintptr_t place = (uintptr_t)wl_map_get(places, key);
	struct wl_group *group;

	if (!place) {
		group = wl_vec_add(&window->groups);
		place = window->groups.count;
		/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
		if (!group || wl_map_put(places, key, (void *)place))
			return -ENOMEM;
		group->task = *task;
	}
	group = &window->groups.items[place - 1];
	group->ns += share->ns;
	group->threads += !wl_map_get(threads, task->tid);
	return wl_map_put(threads, task->tid, window);
}

static int find_groups(struct wl_window *window)
{
	struct wl_map places = { 0 }, threads = { 0 };
	int ret = 0;

	wl_vec_for_each(share, &window->shares)
		if (!ret && share->task.tid != WL_NO_TID && share->cause != WL_CAUSE_BLOCKED)
			ret = add_to_group(window, &places, &threads, share);
	wl_vec_sort(&window->groups, by_group_size);
	wl_map_free(&places);
	wl_map_free(&threads);
	return ret;
}

static void find_inversion(const struct wl_tally *tally)
{
	struct wl_window *window = tally->window;

	window->inversion.ns = 0;
	wl_map_for_each(slot, &tally->inversions) {
		const struct wl_inversion *inversion = slot->value;

		if (inversion->ns > window->inversion.ns &&
		    inversion->ns >= window->duration_ns / 100 * WL_INVERSION_PERCENT)
			window->inversion = *inversion;
	}
}

static uint64_t recorder_ns(const struct wl_window *window, const struct wl_trace *trace)
{
	uint64_t ns = 0;

	wl_vec_for_each(fact, &trace->facts) {
		int tid = strcmp(fact->key, WL_FACT_RECORDER_TID) ? WL_NO_TID :
								    wl_parse_tid(fact->value);

		for (size_t i = 0; tid > 0 && i < window->shares.count; i++)
			ns += window->shares.items[i].task.tid == tid ? window->shares.items[i].ns :
									0;
	}
	return WL_MIN(ns, window->duration_ns);
}

int wl_finish_window(struct wl_tally *tally, struct wl_trace *trace, uint64_t event_cost_ns)
{
	struct wl_window *window = tally->window;
	uint64_t cost_ns =
		WL_MIN(tally->events * event_cost_ns + tally->stack_ns, window->duration_ns);

	if (add_unknown(tally) || wl_rank_functions(tally))
		return -ENOMEM;
	for (size_t i = 0; i < window->shares.count; i++) {
		struct wl_share *share = &window->shares.items[i];

		if (tally->sums.items[i].inferred_ns <= share->ns / 2)
			share->suspects = NULL;
		wl_tally_name_origin(tally, i);
		if (wl_finish_reason(share, trace))
			return -ENOMEM;
	}
	fold_nameless(window, WL_CAUSE_HARDIRQ);
	fold_nameless(window, WL_CAUSE_SOFTIRQ);
	wl_vec_sort(&window->shares, by_size);
	wl_vec_sort(&window->timeline, by_start);
	window->lead = find_lead(window);
	wl_vec_for_each(bar, &window->timeline)
		if (window->cpu < 0)
			window->cpu = bar->cpu;
	window->cpu = WL_MAX(window->cpu, 0);
	find_inversion(tally);
	window->stolen = wl_stolen_around(trace, window->cpu,
					  (struct wl_range){ window->start_ns, window->end_ns });
	/* The events within the recorder's own time count once. */
	window->recorder_ns = recorder_ns(window, trace);
	window->tracer_ns = window->recorder_ns;
	if (window->duration_ns)
		window->tracer_ns +=
			(uint64_t)((double)cost_ns / (double)window->duration_ns *
				   (double)(window->duration_ns - window->recorder_ns));
	return find_groups(window);
}

static uint64_t growth_ns(const struct wl_share *share)
{
	return share->ns - WL_MIN(share->typical_ns, share->ns);
}

void wl_compare_windows(struct wl_window *window, const struct wl_window *typical)
{
	uint64_t cause_ns[WL_CAUSES] = { 0 };

	wl_vec_for_each(share, &window->shares) {
		wl_vec_for_each(usual, &typical->shares)
			if (usual->cause == share->cause && usual->reason == share->reason &&
			    usual->task.tid == share->task.tid && usual->what == share->what)
				share->typical_ns = usual->ns;
		cause_ns[share->cause] += growth_ns(share);
	}
	window->compared = true;
	wl_vec_for_each(share, &window->shares) {
		const struct wl_share *lead = wl_window_lead(window);

		if (cause_ns[share->cause] > cause_ns[lead->cause] ||
		    (share->cause == lead->cause && growth_ns(share) > growth_ns(lead)))
			window->lead = share - window->shares.items;
	}
}
