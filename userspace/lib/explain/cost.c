// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/cost.h"

#define ENOUGH_GAPS 8192
/* No event costs more, even under emulation: a longer gap is the kernel's own work. */
#define DEAREST_NS (20 * NS_PER_US)
/* In the shortest gaps the kernel did next to nothing but record. */
#define PERCENTILE 10

int wl_cost_add(struct wl_cost_meter *meter, uint64_t gap_ns)
{
	if (meter->gaps.count == ENOUGH_GAPS || gap_ns > DEAREST_NS)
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
	wl_histogram_free(&meter->gaps);
	return cost_ns;
}
