// SPDX-License-Identifier: LGPL-2.1-or-later
#include "base/histogram.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Values that share their top eight bits differ by less than one part in 128. */
#define KEPT_BITS 8
#define HINTS 512

static int dropped_bits(uint64_t value)
{
	return value >> KEPT_BITS ? 64 - KEPT_BITS - __builtin_clzll(value) : 0;
}

/* Buckets are numbered from 0 without holes, whether they are in use or not. */
static size_t number_of(uint64_t value)
{
	int dropped = dropped_bits(value);

	return ((size_t)dropped << (KEPT_BITS - 1)) + (value >> dropped);
}

static struct wl_bucket *find_bucket(struct wl_histogram *histogram, uint64_t value)
{
	int dropped = dropped_bits(value);
	uint64_t floor = value >> dropped << dropped;
	size_t number = number_of(value), low = 0, high = histogram->buckets.count;
	struct wl_bucket *bucket;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (histogram->buckets.items[middle].largest < floor)
			low = middle + 1;
		else
			high = middle;
	}
	if (!histogram->hints && histogram->count >= HINTS)
		histogram->hints = calloc(HINTS, sizeof(*histogram->hints));
	if (histogram->hints)
		histogram->hints[number % HINTS] = low;
	if (low < histogram->buckets.count &&
	    number_of(histogram->buckets.items[low].largest) == number)
		return &histogram->buckets.items[low];
	if (!wl_vec_add(&histogram->buckets))
		return NULL;
	bucket = &histogram->buckets.items[low];
	memmove(bucket + 1, bucket, (histogram->buckets.count - 1 - low) * sizeof(*bucket));
	*bucket = (struct wl_bucket){ 0 };
	return bucket;
}

static inline int count_in(struct wl_histogram *histogram, struct wl_bucket *bucket, uint64_t value,
			   uint64_t tag, uint64_t count)
{
	if (value >= bucket->largest) {
		bucket->largest = value;
		bucket->tag = tag;
	}
	bucket->count += count;
	histogram->count += count;
	return 0;
}

static __attribute__((noinline)) int add_many(struct wl_histogram *histogram, uint64_t value,
					      uint64_t tag, uint64_t count)
{
	struct wl_bucket *bucket = find_bucket(histogram, value);

	return bucket ? count_in(histogram, bucket, value, tag, count) : -ENOMEM;
}

int wl_histogram_add_tagged(struct wl_histogram *histogram, uint64_t value, uint64_t tag)
{
	int dropped = dropped_bits(value);
	size_t guess = histogram->hints ? histogram->hints[number_of(value) % HINTS] : 0;

	if (guess < histogram->buckets.count &&
	    histogram->buckets.items[guess].largest >> dropped == value >> dropped)
		return count_in(histogram, &histogram->buckets.items[guess], value, tag, 1);
	return add_many(histogram, value, tag, 1);
}

int wl_histogram_merge(struct wl_histogram *histogram, const struct wl_histogram *other)
{
	wl_vec_for_each(bucket, &other->buckets)
		if (add_many(histogram, bucket->largest, bucket->tag, bucket->count))
			return -ENOMEM;
	return 0;
}

const struct wl_bucket *wl_histogram_bucket(const struct wl_histogram *histogram,
					    unsigned int percent)
{
	uint64_t rank = (histogram->count * percent + 99) / 100, seen = 0;

	wl_vec_for_each(bucket, &histogram->buckets) {
		seen += bucket->count;
		if (seen >= rank)
			return bucket;
	}
	return NULL;
}

uint64_t wl_histogram_percentile(const struct wl_histogram *histogram, unsigned int percent)
{
	const struct wl_bucket *bucket = wl_histogram_bucket(histogram, percent);

	return bucket ? bucket->largest : 0;
}

void wl_histogram_free(struct wl_histogram *histogram)
{
	wl_vec_free(&histogram->buckets);
	free(histogram->hints);
	*histogram = (struct wl_histogram){ 0 };
}
