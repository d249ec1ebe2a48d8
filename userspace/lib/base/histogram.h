/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Counts values in buckets less than 1% wide. Zeroed memory is an empty histogram. */
#ifndef WL_BASE_HISTOGRAM_H
#define WL_BASE_HISTOGRAM_H

#include "base/vec.h"

struct wl_bucket {
	uint64_t largest; /* of the values in it */
	uint64_t count;
	uint64_t tag; /* that came with @largest */
};

struct wl_histogram {
	WL_VEC(struct wl_bucket) buckets; /* only those in use, ascending */
	uint64_t count;
	uint16_t *hints; /* where buckets last were, by their number's low bits; NULL while it has
			    few values */
};

/* These return 0 or -ENOMEM. */
int wl_histogram_merge(struct wl_histogram *histogram, const struct wl_histogram *other);
int wl_histogram_add_tagged(struct wl_histogram *histogram, uint64_t value, uint64_t tag);

static inline int wl_histogram_add(struct wl_histogram *histogram, uint64_t value)
{
	return wl_histogram_add_tagged(histogram, value, 0);
}

/* The bucket whose largest value is that percentile, or NULL. */
const struct wl_bucket *wl_histogram_bucket(const struct wl_histogram *histogram,
					    unsigned int percent);
/* By nearest rank; 0 if there are no values. */
uint64_t wl_histogram_percentile(const struct wl_histogram *histogram, unsigned int percent);
void wl_histogram_free(struct wl_histogram *histogram);

#endif
