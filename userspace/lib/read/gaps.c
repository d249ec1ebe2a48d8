// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/gaps.h"

#include <errno.h>

int wl_gaps_add(struct wl_gaps *gaps, struct wl_loss_gap gap)
{
	struct wl_loss_gap *slot;

	if (gaps->list.count == WL_MAX_GAPS)
		return -E2BIG;
	slot = wl_vec_add(&gaps->list);
	if (!slot)
		return -ENOMEM;
	*slot = gap;
	return 0;
}

static int compare_gaps(const void *left, const void *right)
{
	const struct wl_loss_gap *a = left, *b = right;

	return a->from_ns != b->from_ns ? WL_ORDER(a->from_ns, b->from_ns) :
					  WL_ORDER(a->cpu, b->cpu);
}

void wl_gaps_sort(struct wl_gaps *gaps)
{
	wl_vec_sort(&gaps->list, compare_gaps);
}

void wl_gaps_free(struct wl_gaps *gaps)
{
	wl_vec_free(&gaps->list);
}
