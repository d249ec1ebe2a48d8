// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/cost.h"

#define ENOUGH_GAPS 8192
/* No event costs more, even under emulation: a longer gap is the kernel's own work. */
#define DEAREST_NS (20 * NS_PER_US)
/* In the shortest gaps the kernel did next to nothing but record. */
#define PERCENTILE 10
/* What an event costs on today's machines, for a trace with too few such gaps to tell. */
#define USUAL_COST_NS 150
#define FEWEST_GAPS 16

/* Between any other two events the kernel has real work to do, such as a wake-up. */
static bool may_be_adjacent(enum wl_kind first, enum wl_kind second)
{
	if (WL_KIND(second) & WL_CALL_KINDS)
		return WL_KIND(first) & WL_CALL_KINDS;
	return (first == WL_IRQ_ENTRY && second == WL_TIMER_ENTRY) ||
	       (first == WL_WAKEUP && second == WL_TIMER_EXIT) ||
	       (first == WL_TIMER_EXIT && second == WL_IRQ_EXIT);
}

static bool is_beside_a_call(enum wl_kind first, enum wl_kind second)
{
	uint64_t kinds = WL_KIND(first) | WL_KIND(second);

	return kinds & WL_CALL_KINDS && !(kinds & (WL_KIND(WL_STACK) | WL_KIND(WL_LOST)));
}

int wl_cost_add(struct wl_cost_meter *meter, enum wl_kind first, enum wl_kind second,
		uint64_t gap_ns)
{
	struct wl_histogram *gaps = may_be_adjacent(first, second)  ? &meter->gaps :
				    is_beside_a_call(first, second) ? &meter->mixed_gaps :
								      NULL;

	return gaps && gaps->count < ENOUGH_GAPS && gap_ns <= DEAREST_NS ?
		       wl_histogram_add(gaps, gap_ns) :
		       0;
}

static uint64_t shortest_ns(const struct wl_histogram *gaps)
{
	uint64_t ns = wl_histogram_percentile(gaps, PERCENTILE), count = 0;

	if (ns)
		return ns;
	/* Text rounds to microseconds, which only a mean undoes. */
	wl_vec_for_each(bucket, &gaps->buckets) {
		if (bucket->largest > NS_PER_US)
			break;
		ns += bucket->largest * bucket->count;
		count += bucket->count;
	}
	return count ? ns / count : 0;
}

uint64_t wl_cost_finish(struct wl_cost_meter *meter)
{
	uint64_t cost_ns =
		meter->gaps.count < FEWEST_GAPS ? USUAL_COST_NS : shortest_ns(&meter->gaps);

	/* Where nearly all calls are those of one slow loop, their gaps are its work. */
	if (meter->mixed_gaps.count >= FEWEST_GAPS)
		cost_ns = WL_MIN(cost_ns, shortest_ns(&meter->mixed_gaps));
	wl_histogram_free(&meter->gaps);
	wl_histogram_free(&meter->mixed_gaps);
	return cost_ns;
}
