// SPDX-License-Identifier: LGPL-2.1-or-later
#include "summary/chance.h"

/* A hair over 5%, so that rounding does not decide one hit in twenty. */
#define SIGNIFICANT 0.050000001
/* Outcomes that are so much rarer than the likeliest do not change the sum. */
#define NEGLIGIBLE 1e-18

/* How much likelier it is that @a has @k + 1 of the hits than that it has @k. */
static double step(struct wl_rate a, struct wl_rate b, uint64_t k)
{
	uint64_t hits = a.hits + b.hits;

	return (double)(hits - k) * (double)(a.of - k) / (double)(k + 1) /
	       (double)(b.of + k + 1 - hits);
}

/* Weighs each outcome against the likeliest, since the probabilities themselves underflow. */
double wl_chance_of_excess(struct wl_rate a, struct wl_rate b)
{
	uint64_t hits = a.hits + b.hits;
	uint64_t least = hits > b.of ? hits - b.of : 0, most = WL_MIN(hits, a.of);
	uint64_t mode =
		(uint64_t)((double)(hits + 1) * (double)(a.of + 1) / (double)(a.of + b.of + 2));
	double weight = 1, all = 1, tail;

	mode = WL_MAX(least, WL_MIN(mode, most));
	tail = mode >= a.hits;
	for (uint64_t k = mode; k < most && weight > NEGLIGIBLE; k++) {
		weight *= step(a, b, k);
		all += weight;
		tail += k + 1 >= a.hits ? weight : 0;
	}
	weight = 1;
	for (uint64_t k = mode; k > least && weight > NEGLIGIBLE; k--) {
		weight /= step(a, b, k - 1);
		all += weight;
		tail += k - 1 >= a.hits ? weight : 0;
	}
	return tail / all;
}

bool wl_is_commoner(struct wl_rate a, struct wl_rate b)
{
	return wl_chance_of_excess(a, b) <= SIGNIFICANT;
}

uint64_t wl_clean_windows_needed(struct wl_rate a)
{
	/* One hit is the hardest case: 19 times as many. */
	uint64_t too_few = 0, enough = 20 * a.of;

	while (enough - too_few > 1) {
		uint64_t middle = too_few + (enough - too_few) / 2;

		if (wl_is_commoner(a, (struct wl_rate){ 0, middle }))
			enough = middle;
		else
			too_few = middle;
	}
	return enough;
}
