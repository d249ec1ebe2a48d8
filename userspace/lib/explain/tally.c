// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/tally.h"

#include <errno.h>
#include <string.h>

#define MAX_FUNCTIONS 50
#define MAX_WEIGHED ((size_t)2 * WL_MAX_ALTERNATIVES)
/* A timeline shows no detail finer than its window divided by this. */
#define TIMELINE_STEPS 8192
/* A holder that waits this share of the window behind a lesser task is no accident. */
#define INVERSION_PERCENT 10

struct weighed {
	const struct wl_function *function;
	uint64_t weight;
};

struct rivals {
	struct weighed items[MAX_WEIGHED];
	size_t count;
};

/* The time of one path, in one task, under one share. */
struct credit {
	const struct wl_path *path;
	struct wl_task_id task;
	size_t share;
	uint64_t ns, calls;
	struct rivals rivals;
};

int wl_tally_share(struct wl_tally *tally, const struct wl_share *share, uint64_t ns, size_t *index)
{
	struct wl_window *window = tally->window;
	size_t i;

	for (i = 0; i < window->shares.count; i++) {
		const struct wl_share *row = &window->shares.items[i];

		if (row->cause == share->cause && row->task.tid == share->task.tid &&
		    row->what == share->what)
			break;
	}
	if (i == window->shares.count) {
		if (!wl_vec_add(&window->shares))
			return -ENOMEM;
		window->shares.items[i] = *share;
	}
	window->shares.items[i].ns += ns;
	*index = i;
	return 0;
}

static void weigh(struct rivals *rivals, const struct wl_function *function, uint64_t weight)
{
	size_t i = 0;

	while (i < rivals->count && rivals->items[i].function != function)
		i++;
	if (i == MAX_WEIGHED && rivals->items[--i].weight >= weight)
		return;
	if (i == rivals->count || rivals->items[i].function != function) {
		rivals->count = i + 1;
		rivals->items[i] = (struct weighed){ function, 0 };
	}
	rivals->items[i].weight += weight;
	for (; i && rivals->items[i - 1].weight < rivals->items[i].weight; i--) {
		struct weighed lighter = rivals->items[i - 1];

		rivals->items[i - 1] = rivals->items[i];
		rivals->items[i] = lighter;
	}
}

static int add_credit(struct wl_tally *tally, const struct wl_span *span, size_t share,
		      const struct wl_naming *naming)
{
	uint64_t key = wl_hash_mix(wl_hash_mix(0, (uintptr_t)naming->path),
				   (uint64_t)share << 32 | (uint32_t)span->task.tid);
	struct credit *credit = wl_map_get(&tally->credits, key);
	uint64_t ns = span->to_ns - span->from_ns;

	if (!credit) {
		credit = calloc(1, sizeof(*credit));
		if (!credit || wl_map_put(&tally->credits, key, credit)) {
			free(credit);
			return -ENOMEM;
		}
		credit->path = naming->path;
		credit->task = span->task;
		credit->share = share;
	}
	credit->ns += ns;
	credit->calls += naming->entered;
	for (size_t i = 0; i < naming->alternative_count; i++)
		weigh(&credit->rivals, naming->alternatives[i], ns * (MAX_WEIGHED - i));
	return 0;
}

static int add_to_timeline(struct wl_window *window, const struct wl_span *span)
{
	uint64_t step_ns = window->duration_ns / TIMELINE_STEPS;
	size_t count = window->timeline.count;
	struct wl_span *last = count ? &window->timeline.items[count - 1] : NULL;

	if (last && last->to_ns == span->from_ns && last->cpu == span->cpu) {
		bool same = last->cause == span->cause && last->task.tid == span->task.tid &&
			    last->what == span->what && last->path == span->path &&
			    last->certain == span->certain;

		if (same || span->to_ns - last->from_ns <= step_ns) {
			last->to_ns = span->to_ns;
			last->certain &= same;
			return 0;
		}
	}
	/* Spans that interleave cannot merge: past twice the steps, only longer ones are kept. */
	if (count > (size_t)2 * TIMELINE_STEPS && span->to_ns - span->from_ns < step_ns)
		return 0;
	last = wl_vec_add(&window->timeline);
	if (!last)
		return -ENOMEM;
	*last = *span;
	return 0;
}

int wl_tally_span(struct wl_tally *tally, const struct wl_span *span, size_t share,
		  const struct wl_naming *naming)
{
	struct wl_span named = *span;

	named.path = naming->path;
	named.certain = naming->path && !naming->alternative_count;
	if (naming->path && add_credit(tally, span, share, naming))
		return -ENOMEM;
	return tally->shown ? add_to_timeline(tally->window, &named) : 0;
}

int wl_tally_inversion(struct wl_tally *tally, const struct wl_inversion *inversion)
{
	struct wl_inversion *row;

	wl_vec_for_each(known, &tally->inversions) {
		if (known->task.tid == inversion->task.tid &&
		    known->holder.tid == inversion->holder.tid) {
			known->ns += inversion->ns;
			return 0;
		}
	}
	row = wl_vec_add(&tally->inversions);
	if (!row)
		return -ENOMEM;
	*row = *inversion;
	return 0;
}

static int by_function(const void *left, const void *right)
{
	const struct credit *a = left, *b = right;

	if (a->path->function != b->path->function)
		return strcmp(a->path->function->name, b->path->function->name);
	if (a->ns != b->ns)
		return WL_ORDER(b->ns, a->ns);
	return WL_ORDER(b->path->depth, a->path->depth);
}

static int by_share(const void *left, const void *right)
{
	const struct credit *a = left, *b = right;

	return a->share != b->share ? WL_ORDER(a->share, b->share) : by_function(a, b);
}

/* Sums the leading credits that go to one function. Returns how many those are. */
static size_t sum_function(const struct credit *credits, size_t count, bool within_share,
			   struct wl_function_time *sum)
{
	struct rivals rivals = { 0 };
	size_t used = 0;

	*sum = (struct wl_function_time){ .path = credits->path, .task = credits->task };
	for (; used < count; used++) {
		const struct credit *credit = &credits[used];

		if (credit->path->function != credits->path->function ||
		    (within_share && credit->share != credits->share))
			break;
		sum->self_ns += credit->ns;
		sum->calls += credit->calls;
		for (size_t i = 0; i < credit->rivals.count; i++)
			weigh(&rivals, credit->rivals.items[i].function,
			      credit->rivals.items[i].weight);
	}
	sum->calls = WL_MAX(sum->calls, 1);
	sum->alternative_count = WL_MIN(rivals.count, WL_MAX_ALTERNATIVES);
	for (size_t i = 0; i < sum->alternative_count; i++)
		sum->alternatives[i] = rivals.items[i].function;
	return used;
}

static int by_self_time(const void *left, const void *right)
{
	const struct wl_function_time *a = left, *b = right;

	if (a->self_ns != b->self_ns)
		return WL_ORDER(b->self_ns, a->self_ns);
	return strcmp(a->path->function->name, b->path->function->name);
}

static int rank_functions(struct wl_window *window, struct credit *credits, size_t count)
{
	wl_sort(credits, count, sizeof(*credits), by_function);
	for (size_t i = 0; i < count;) {
		struct wl_function_time *row = wl_vec_add(&window->functions);

		if (!row)
			return -ENOMEM;
		i += sum_function(&credits[i], count - i, false, row);
	}
	wl_vec_sort(&window->functions, by_self_time);
	window->functions.count = WL_MIN(window->functions.count, MAX_FUNCTIONS);

	wl_sort(credits, count, sizeof(*credits), by_share);
	for (size_t i = 0; i < count;) {
		/* A block is the first share that its window gets. */
		size_t index = credits[i].share == WL_NO_SHARE ? 0 : credits[i].share;
		struct wl_share *share = &window->shares.items[index];
		struct wl_function_time sum;

		i += sum_function(&credits[i], count - i, true, &sum);
		if (sum.self_ns > share->function.self_ns)
			share->function = sum;
	}
	return 0;
}

static int sum_credits(const struct wl_tally *tally)
{
	struct credit *credits = calloc(tally->credits.count + 1, sizeof(*credits));
	size_t count = 0;
	int ret;

	if (!credits)
		return -ENOMEM;
	wl_map_for_each(slot, &tally->credits)
		credits[count++] = *(struct credit *)slot->value;
	ret = rank_functions(tally->window, credits, count);
	free(credits);
	return ret;
}

/* The way in and out of an interrupt lies outside its events. With one interrupt, it is that one's.
 */
static void fold_interrupt_glue(struct wl_window *window)
{
	struct wl_share *glue = NULL, *named = NULL;

	wl_vec_for_each(share, &window->shares) {
		if (share->cause != WL_CAUSE_HARDIRQ)
			continue;
		if (share->what && named)
			return;
		*(share->what ? &named : &glue) = share;
	}
	if (!glue || !named || glue->ns > named->ns)
		return;
	named->ns += glue->ns;
	*glue = window->shares.items[--window->shares.count];
}

static int by_size(const void *left, const void *right)
{
	const struct wl_share *a = left, *b = right;

	if (a->ns != b->ns)
		return WL_ORDER(b->ns, a->ns);
	return a->cause != b->cause ? WL_ORDER(a->cause, b->cause) :
				      WL_ORDER(a->task.tid, b->task.tid);
}

static int by_start(const void *left, const void *right)
{
	const struct wl_span *a = left, *b = right;

	return WL_ORDER(a->from_ns, b->from_ns);
}

int wl_tally_finish(struct wl_tally *tally, uint64_t event_cost_ns)
{
	static const struct wl_share unknown = { .cause = WL_CAUSE_UNKNOWN,
						 .task.tid = WL_NO_TID,
						 .prio = WL_NO_PRIO };
	struct wl_window *window = tally->window;
	uint64_t left_ns = window->duration_ns;
	size_t index;

	wl_vec_for_each(share, &window->shares)
		left_ns -= share->ns;
	if ((left_ns || !window->shares.count) && wl_tally_share(tally, &unknown, left_ns, &index))
		return -ENOMEM;
	if (sum_credits(tally))
		return -ENOMEM;
	fold_interrupt_glue(window);
	wl_vec_sort(&window->shares, by_size);
	wl_vec_sort(&window->timeline, by_start);
	wl_vec_for_each(inversion, &tally->inversions)
		if (inversion->ns > window->inversion.ns &&
		    inversion->ns >= window->duration_ns / 100 * INVERSION_PERCENT)
			window->inversion = *inversion;
	window->tracer_ns =
		WL_MIN(tally->events * event_cost_ns + tally->stack_ns, window->duration_ns);
	return 0;
}

void wl_tally_free(struct wl_tally *tally)
{
	wl_map_for_each(slot, &tally->credits)
		free(slot->value);
	wl_map_free(&tally->credits);
	wl_vec_free(&tally->inversions);
}
