// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/tally.h"

#include <errno.h>

#include "state/thresholds.h"

/* A timeline shows no detail finer than its window divided by this. */
#define TIMELINE_STEPS 8192
/* A window that is not shown tells so many shares apart. The rest have a cause, but no task. */
#define MAX_UNSHOWN_SHARES 256

static bool is_like(const struct wl_share *a, const struct wl_share *b)
{
	return a->cause == b->cause && a->reason == b->reason && a->task.tid == b->task.tid &&
	       a->what == b->what;
}

static int find_share(struct wl_tally *tally, const struct wl_share *share, size_t *index)
{
	struct wl_window *window = tally->window;
	uint64_t key = wl_hash_mix((uintptr_t)share->what ^ (uintptr_t)share->reason << 16,
				   (uint64_t)share->cause << 32 | (uint32_t)share->task.tid);
	uintptr_t place;

	for (; (place = (uintptr_t)wl_map_get(&tally->shares, key)); key++) {
		*index = place - 1;
		if (is_like(&window->shares.items[*index], share))
			return 0;
	}
	if (!tally->shown && window->shares.count >= MAX_UNSHOWN_SHARES &&
	    share->task.tid != WL_NO_TID)
		return -E2BIG;
	*index = window->shares.count;
	if (!wl_vec_add(&tally->sums) || !wl_vec_add(&window->shares))
		return -ENOMEM;
	window->shares.items[*index] = *share;
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return wl_map_put(&tally->shares, key, (void *)(uintptr_t)window->shares.count);
}

/* Boyer and Moore's majority vote. The threads of one process vote together. */
static void vote_for_origin(struct wl_share_sums *sums, const struct wl_share *share, uint64_t ns)
{
	const struct wl_task_id *origin = &share->origin;

	if (origin->tid == WL_NO_TID)
		return;
	if (sums->origin_lead_ns &&
	    (origin->tid == sums->origin.tid || (origin->pid && origin->pid == sums->origin.pid))) {
		sums->origin_lead_ns += ns;
		sums->origin_path = sums->origin_path ?: share->origin_path;
	} else if (ns <= sums->origin_lead_ns) {
		sums->origin_lead_ns -= ns;
	} else {
		sums->origin = *origin;
		sums->origin_path = share->origin_path;
		sums->origin_lead_ns = ns - sums->origin_lead_ns;
	}
}

void wl_tally_name_origin(struct wl_tally *tally, size_t index)
{
	const struct wl_share_sums *sums = &tally->sums.items[index];
	struct wl_share *share = &tally->window->shares.items[index];
	bool is_clear = sums->origin_lead_ns > share->ns / 100 * WL_ORIGIN_PERCENT;

	share->origin = is_clear ? sums->origin : WL_NO_TASK;
	share->origin_path = sums->origin_path;
}

int wl_tally_share(struct wl_tally *tally, const struct wl_share *share, uint64_t ns, size_t *index)
{
	int ret = find_share(tally, share, index);
	struct wl_share_sums *sums;
	struct wl_share others, *row;

	if (ret == -E2BIG) {
		others = *share;
		others.task = WL_NO_TASK;
		share = &others;
		ret = find_share(tally, share, index);
	}
	if (ret)
		return ret;
	row = &tally->window->shares.items[*index];
	sums = &tally->sums.items[*index];
	/* In all that does not tell shares apart, the longest stretch speaks for the rest. */
	if (ns > sums->longest_ns) {
		struct wl_share before = *row;

		*row = *share;
		row->ns = before.ns;
		row->suspects = share->suspects ? share->suspects : before.suspects;
		sums->longest_ns = ns;
	} else if (!row->suspects) {
		row->suspects = share->suspects;
	}
	row->ns += ns;
	vote_for_origin(sums, share, ns);
	sums->inferred_ns += share->suspects ? ns : 0;
	return 0;
}

void wl_weigh(struct wl_weighed *weighed, const struct wl_function *function, uint64_t weight)
{
	size_t i = 0;

	while (i < weighed->count && weighed->items[i].function != function)
		i++;
	if (i == WL_MAX_WEIGHED && weighed->items[--i].weight >= weight)
		return;
	if (i < weighed->count && weighed->items[i].function == function)
		weight += weighed->items[i].weight;
	weighed->count = WL_MAX(weighed->count, i + 1);
	for (; i && weighed->items[i - 1].weight < weight; i--)
		weighed->items[i] = weighed->items[i - 1];
	weighed->items[i].function = function;
	weighed->items[i].weight = weight;
}

/* How many callers up the path holds every alternative too. WL_MAX_ALTERNATIVES if none does. */
static size_t certain_level(const struct wl_naming *naming)
{
	const struct wl_path *path = naming->path;
	size_t level = 0, left = naming->alternative_count;

	while (left && path->caller && level < WL_MAX_ALTERNATIVES) {
		path = path->caller;
		level++;
		for (size_t i = 0; left && i < naming->alternative_count; i++)
			left -= naming->alternatives[i] == path->function;
	}
	return left ? WL_MAX_ALTERNATIVES : level;
}

static int add_credit(struct wl_tally *tally, const struct wl_bar *bar, size_t index,
		      const struct wl_block *block, const struct wl_naming *naming)
{
	uint64_t key =
		wl_hash_mix(wl_hash_mix(wl_hash_mix(0, (uintptr_t)naming->path), (uintptr_t)block),
			    (uint64_t)index << 32 | (uint32_t)bar->task.tid);
	struct wl_credit *credit = wl_map_get(&tally->credits, key);
	uint64_t ns = bar->to_ns - bar->from_ns;
	size_t level = certain_level(naming);

	if (!credit) {
		credit = calloc(1, sizeof(*credit));
		if (!credit || wl_map_put(&tally->credits, key, credit)) {
			free(credit);
			return -ENOMEM;
		}
		credit->path = naming->path;
		credit->task = bar->task;
		credit->share = index;
		credit->block = block;
	}
	credit->ns += ns;
	credit->calls += naming->entered;
	if (level < WL_MAX_ALTERNATIVES)
		credit->certain_ns[level] += ns;
	for (size_t i = 0; i < naming->alternative_count; i++)
		wl_weigh(&credit->alternatives, naming->alternatives[i], ns * (WL_MAX_WEIGHED - i));
	return 0;
}

static int add_to_timeline(struct wl_window *window, const struct wl_bar *bar)
{
	uint64_t step_ns = window->duration_ns / TIMELINE_STEPS;
	size_t count = window->timeline.count;
	struct wl_bar *last = count ? &window->timeline.items[count - 1] : NULL;

	if (last && last->to_ns == bar->from_ns && last->cpu == bar->cpu) {
		bool same = last->cause == bar->cause && last->task.tid == bar->task.tid &&
			    last->what == bar->what && last->path == bar->path &&
			    last->certain == bar->certain;

		if (same || bar->to_ns - last->from_ns <= step_ns) {
			last->to_ns = bar->to_ns;
			last->certain &= same;
			return 0;
		}
	}
	/* Bars that interleave cannot merge: past twice the steps, only longer ones are kept. */
	if (count > (size_t)2 * TIMELINE_STEPS && bar->to_ns - bar->from_ns < step_ns)
		return 0;
	last = wl_vec_add(&window->timeline);
	if (!last)
		return -ENOMEM;
	*last = *bar;
	return 0;
}

int wl_tally_bar(struct wl_tally *tally, const struct wl_bar *bar, size_t index,
		 const struct wl_block *block, const struct wl_naming *naming)
{
	struct wl_bar named = *bar;

	named.path = naming->path;
	named.certain = naming->path && !naming->alternative_count;
	if (naming->path && add_credit(tally, bar, index, block, naming))
		return -ENOMEM;
	return tally->shown ? add_to_timeline(tally->window, &named) : 0;
}

int wl_tally_inversion(struct wl_tally *tally, const struct wl_inversion *inversion)
{
	uint64_t key = (uint64_t)inversion->task.tid << 32 | (uint32_t)inversion->holder.tid;
	struct wl_inversion *row = wl_map_get(&tally->inversions, key);

	if (row) {
		row->ns += inversion->ns;
		return 0;
	}
	row = malloc(sizeof(*row));
	if (!row || wl_map_put(&tally->inversions, key, row)) {
		free(row);
		return -ENOMEM;
	}
	*row = *inversion;
	return 0;
}

static void free_values(struct wl_map *map)
{
	wl_map_for_each(slot, map)
		free(slot->value);
	wl_map_free(map);
}

void wl_tally_free(struct wl_tally *tally)
{
	free_values(&tally->credits);
	free_values(&tally->inversions);
	wl_map_free(&tally->shares);
	wl_vec_free(&tally->sums);
	tally->events = tally->stack_ns = 0;
}
