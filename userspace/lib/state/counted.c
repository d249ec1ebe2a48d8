// SPDX-License-Identifier: LGPL-2.1-or-later
#include "state/counted.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

#define NARROWEST_BUCKET_NS 256
#define BUCKET_BITS 3

bool wl_counted_parse(const struct wl_fact *fact, struct wl_counted *counted)
{
	const char *line = fact->value, *comm;
	int length = 0;

	if (strcmp(fact->key, WL_FACT_WAITS) != 0)
		return false;
	counted->task.prio = WL_NO_PRIO;
	/* NOLINTNEXTLINE(cert-err34-c): a number that is out of range is only a wrong count */
	sscanf(line, "pid=%d waits=%" SCNu64 " total=%" SCNu64 " max=%" SCNu64 " hist=%n",
	       &counted->task.tid, &counted->waits, &counted->total_ns, &counted->max_ns, &length);
	comm = length ? strstr(line + length, " comm=") : NULL;
	if (!comm || !counted->task.tid || counted->task.tid < WL_NO_TID)
		return false;
	comm += strlen(" comm=");
	wl_copy_text(counted->task.comm, sizeof(counted->task.comm), comm, strcspn(comm, "\n"));
	counted->buckets = line + length;
	return true;
}

bool wl_counted_find(const struct wl_trace *trace, int tid, struct wl_counted *counted)
{
	wl_vec_for_each(fact, &trace->facts)
		if (wl_counted_parse(fact, counted) && counted->task.tid == tid)
			return true;
	return false;
}

static uint64_t middle_of_bucket(uint64_t start_ns)
{
	uint64_t octave_ns = start_ns ? UINT64_C(1) << (63 - __builtin_clzll(start_ns)) : 0;

	return start_ns + WL_MAX(octave_ns >> BUCKET_BITS, NARROWEST_BUCKET_NS) / 2;
}

int wl_counted_histogram(const struct wl_counted *counted, struct wl_histogram *delays)
{
	struct wl_bucket *bucket = NULL;

	wl_histogram_free(delays);
	*delays = (struct wl_histogram){ 0 };
	for (const char *at = counted->buckets;;) {
		char *end;
		uint64_t start_ns = strtoull(at, &end, 10), count;

		if (*end != ':')
			break;
		count = strtoull(end + 1, &end, 10);
		bucket = wl_vec_add(&delays->buckets);
		if (!bucket)
			return -ENOMEM;
		bucket->largest = WL_MIN(middle_of_bucket(start_ns), counted->max_ns);
		bucket->count = count;
		delays->count += count;
		if (*end != ',')
			break;
		at = end + 1;
	}
	if (bucket)
		bucket->largest = counted->max_ns;
	return 0;
}
