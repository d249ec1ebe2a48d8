// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/functions.h"

#include <errno.h>
#include <string.h>

#define MAX_FUNCTIONS 50

/* Any order will do, as long as it does not depend on addresses. */
static int compare_paths(const struct wl_path *a, const struct wl_path *b)
{
	int order = WL_ORDER(b->depth, a->depth);

	for (; !order && a != b; a = a->caller, b = b->caller)
		order = strcmp(a->function->name, b->function->name);
	return order;
}

static int compare_functions(const struct wl_function *a, const struct wl_function *b)
{
	return strcmp(a->name, b->name) ?: strcmp(a->module ?: "", b->module ?: "");
}

static int by_function(const void *left, const void *right)
{
	const struct wl_credit *a = *(struct wl_credit *const *)left;
	const struct wl_credit *b = *(struct wl_credit *const *)right;

	if (a->path->function != b->path->function)
		return compare_functions(a->path->function, b->path->function);
	return WL_ORDER(b->ns, a->ns)			  ?:
		       compare_paths(a->path, b->path)	  ?:
		       WL_ORDER(a->task.tid, b->task.tid) ?:
							    WL_ORDER(a->share, b->share);
}

static int by_share(const void *left, const void *right)
{
	const struct wl_credit *a = *(struct wl_credit *const *)left;
	const struct wl_credit *b = *(struct wl_credit *const *)right;

	return WL_ORDER(a->share, b->share) ?: by_function(left, right);
}

/* Sums the leading credits that go to one function. Returns how many those are. */
static size_t sum_function(struct wl_credit *const *credits, size_t count,
			   struct wl_function_time *sum)
{
	const struct wl_credit *first = credits[0];
	struct wl_weighed alternatives = { 0 };
	size_t used = 0;

	*sum = (struct wl_function_time){ .path = first->path, .task = first->task };
	for (; used < count && credits[used]->path->function == first->path->function; used++) {
		const struct wl_credit *credit = credits[used];

		sum->self_ns += credit->ns;
		sum->calls += credit->calls;
		for (size_t i = 0; i < credit->alternatives.count; i++)
			wl_weigh(&alternatives, credit->alternatives.items[i].function,
				 credit->alternatives.items[i].weight);
	}
	sum->calls = WL_MAX(sum->calls, 1);
	sum->alternative_count = WL_MIN(alternatives.count, WL_MAX_ALTERNATIVES);
	for (size_t i = 0; i < sum->alternative_count; i++)
		sum->alternatives[i] = alternatives.items[i].function;
	return used;
}

static int by_self_time(const void *left, const void *right)
{
	const struct wl_function_time *a = left, *b = right;

	return WL_ORDER(b->self_ns, a->self_ns) ?:
		       compare_functions(a->path->function, b->path->function);
}

/* The time of a function with its callees, under whichever callers. */
struct total {
	uint64_t ns, certain_ns;
	const struct wl_credit *last; /* so that recursion counts once */
	const struct wl_credit *heaviest;
	const struct wl_path *path; /* to it, within that */
	uint64_t depth_ns;	    /* the time times how many of its callers are known */
};

static int add_to_totals(struct wl_map *totals, struct wl_arena *arena,
			 const struct wl_credit *credit)
{
	uint64_t certain_ns = 0;

	for (const struct wl_path *path = credit->path; path; path = path->caller) {
		struct total *total = wl_map_get(totals, (uintptr_t)path->function);

		if (credit->path->depth - path->depth < WL_MAX_ALTERNATIVES)
			certain_ns += credit->certain_ns[credit->path->depth - path->depth];
		if (!total) {
			total = wl_arena_zalloc(arena, sizeof(*total));
			if (!total || wl_map_put(totals, (uintptr_t)path->function, total))
				return -ENOMEM;
		}
		if (total->last == credit)
			continue;
		total->last = credit;
		total->ns += credit->ns;
		total->certain_ns += certain_ns;
		if (!total->heaviest || credit->ns * path->depth > total->depth_ns) {
			total->heaviest = credit;
			total->path = path;
			total->depth_ns = credit->ns * path->depth;
		}
	}
	return 0;
}

static bool is_worth_reading(const struct wl_path *path)
{
	return wl_path_above_primitives(path) == path &&
	       !(path->function->roles & WL_ROLE_KERNEL_ENTRY);
}

/* How many of the callers on @path hold half of the time too. */
static unsigned int heavy_depth(const struct wl_map *totals, const struct wl_path *path,
				uint64_t ns)
{
	unsigned int depth = 0;

	for (; path; path = path->caller)
		depth += ((struct total *)wl_map_get(totals, (uintptr_t)path->function))->ns >= ns;
	return depth;
}

static void choose_path(const struct wl_map *totals, struct wl_share *share)
{
	uint64_t half_ns = share->ns - share->ns / 2;
	const struct total *best = NULL;
	unsigned int best_depth = 0;

	wl_map_for_each(slot, totals) {
		const struct total *total = slot->value;
		unsigned int depth;

		if (total->ns < half_ns || !is_worth_reading(total->path))
			continue;
		depth = heavy_depth(totals, total->path, half_ns);
		if (best && (WL_ORDER(best_depth, depth)	   ?:
				     WL_ORDER(best->ns, total->ns) ?:
				     compare_paths(total->path, best->path)) > 0)
			continue;
		best = total;
		best_depth = depth;
	}
	if (!best)
		return;
	share->path = best->path;
	share->path_task = best->heaviest->task;
	share->path_ns = best->ns;
	share->path_certain = best->certain_ns >= half_ns;
}

/* @credits are all of @share, by function. */
static int fill_share(struct wl_share *share, struct wl_credit *const *credits, size_t count)
{
	struct wl_arena arena = { 0 };
	struct wl_map totals = { 0 };
	int ret = 0;

	for (size_t i = 0; i < count;) {
		struct wl_function_time sum;

		i += sum_function(&credits[i], count - i, &sum);
		if (sum.self_ns > share->function.self_ns)
			share->function = sum;
	}
	for (size_t i = 0; !ret && i < count; i++)
		ret = add_to_totals(&totals, &arena, credits[i]);
	if (!ret)
		choose_path(&totals, share);
	wl_map_free(&totals);
	wl_arena_free(&arena);
	return ret;
}

static int rank(struct wl_window *window, struct wl_credit **credits, size_t count)
{
	wl_sort(credits, count, sizeof(struct wl_credit *), by_function);
	for (size_t i = 0; i < count;) {
		struct wl_function_time *row = wl_vec_add(&window->functions);

		if (!row)
			return -ENOMEM;
		i += sum_function(&credits[i], count - i, row);
	}
	wl_vec_sort(&window->functions, by_self_time);
	window->functions.count = WL_MIN(window->functions.count, MAX_FUNCTIONS);

	wl_sort(credits, count, sizeof(struct wl_credit *), by_share);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && credits[end]->share == credits[first]->share)
			end++;
		if (credits[first]->share != WL_NO_SHARE &&
		    fill_share(&window->shares.items[credits[first]->share], &credits[first],
			       end - first))
			return -ENOMEM;
	}
	return 0;
}

int wl_rank_functions(const struct wl_tally *tally)
{
	struct wl_credit **credits = calloc(tally->credits.count + 1, sizeof(struct wl_credit *));
	size_t count = 0;
	int ret;

	if (!credits)
		return -ENOMEM;
	wl_map_for_each(slot, &tally->credits) {
		struct wl_credit *credit = slot->value;

		if (credit->block)
			credit->share = credit->block->share;
		credits[count++] = credit;
	}
	ret = rank(tally->window, credits, count);
	free(credits);
	return ret;
}
