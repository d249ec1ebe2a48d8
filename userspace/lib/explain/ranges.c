// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/ranges.h"

#include <errno.h>

/* A path can begin long before its window. Windows that only count in a pattern get less. */
#define SHOWN_LEAD_EVENTS 100000
#define PATTERN_LEAD_EVENTS 2000
/* The call that follows a window says how far its last gap unwound the stack. */
#define SHOWN_TAIL_NS (5 * NS_PER_MS)
#define PATTERN_TAIL_NS (100 * NS_PER_US)

static struct wl_range range_of(const struct wl_tally *tally, const struct wl_trace *trace)
{
	const struct wl_window *window = tally->window;
	double ns_per_event =
		(double)(trace->last_ns - trace->first_ns) / (double)(trace->events + 1);
	double lead_ns = ns_per_event * (tally->shown ? SHOWN_LEAD_EVENTS : PATTERN_LEAD_EVENTS);
	uint64_t tail_ns = tally->shown ? SHOWN_TAIL_NS : PATTERN_TAIL_NS;
	struct wl_range range = { .to = WL_MIN(window->end_ns, UINT64_MAX - tail_ns) + tail_ns };

	if (lead_ns < (double)window->start_ns)
		range.from = window->start_ns - WL_MIN((uint64_t)lead_ns, window->start_ns);
	/* The last call of the task in the way may be as old as its turn on the CPU. */
	if (window->has_wait)
		range.from = WL_MIN(range.from, window->wait.busy_from_ns);
	return range;
}

static int by_start(const void *left, const void *right)
{
	const struct wl_range *a = left, *b = right;

	return WL_ORDER(a->from, b->from);
}

int wl_plan_ranges(const struct wl_tally *tallies, size_t count, const struct wl_trace *trace,
		   struct wl_ranges *ranges)
{
	size_t kept = 0;

	for (size_t i = 0; i < count; i++) {
		struct wl_range *range = wl_vec_add(&ranges->list);

		if (!range)
			return -ENOMEM;
		*range = range_of(&tallies[i], trace);
	}
	wl_vec_sort(&ranges->list, by_start);
	wl_vec_for_each(range, &ranges->list) {
		struct wl_range *last = kept ? &ranges->list.items[kept - 1] : NULL;

		if (last && range->from <= last->to)
			last->to = WL_MAX(last->to, range->to);
		else
			ranges->list.items[kept++] = *range;
	}
	ranges->list.count = kept;
	return 0;
}
