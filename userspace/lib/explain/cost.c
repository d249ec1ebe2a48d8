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

int wl_cost_add(struct wl_cost_meter *meter, enum wl_kind first, enum wl_kind second,
		uint64_t gap_ns)
{
	if (meter->gaps.count == ENOUGH_GAPS || gap_ns > DEAREST_NS ||
	    !may_be_adjacent(first, second))
		return 0;
	return wl_histogram_add(&meter->gaps, gap_ns);
}

uint64_t wl_cost_finish(struct wl_cost_meter *meter)
{
	uint64_t cost_ns = wl_histogram_percentile(&meter->gaps, PERCENTILE), sum_ns = 0, count = 0;

	/* Text rounds to microseconds, which only a mean undoes. */
	if (!cost_ns) {
		wl_vec_for_each(bucket, &meter->gaps.buckets) {
			if (bucket->largest > NS_PER_US)
				break;
			sum_ns += bucket->largest * bucket->count;
			count += bucket->count;
		}
		cost_ns = count ? sum_ns / count : 0;
	}
	if (meter->gaps.count < FEWEST_GAPS)
		cost_ns = USUAL_COST_NS;
	wl_histogram_free(&meter->gaps);
	return cost_ns;
}
