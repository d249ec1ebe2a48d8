/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lost events, for the formats that tell of a gap only at its end. */
#ifndef WL_READ_GAPS_H
#define WL_READ_GAPS_H

#include "base/vec.h"
#include "model/event.h"

#define WL_MAX_GAPS (1024 * 1024)

struct wl_loss_gap {
	uint64_t from_ns, until_ns, count;
	int cpu;
};

/* Zeroed memory has none. */
struct wl_gaps {
	WL_VEC(struct wl_loss_gap) list;
	size_t next; /* in this pass */
};

/* Returns 0, -ENOMEM, or -E2BIG past the limit. */
int wl_gaps_add(struct wl_gaps *gaps, struct wl_loss_gap gap);
void wl_gaps_sort(struct wl_gaps *gaps);
void wl_gaps_free(struct wl_gaps *gaps);

/* Makes @event the next gap, if that begins before @next_ns. */
static inline bool wl_gaps_take(struct wl_gaps *gaps, uint64_t next_ns, struct wl_event *event)
{
	const struct wl_loss_gap *gap;

	if (likely(gaps->next == gaps->list.count) ||
	    gaps->list.items[gaps->next].from_ns >= next_ns)
		return false;
	gap = &gaps->list.items[gaps->next++];
	*event = (struct wl_event){ .ts_ns = gap->from_ns,
				    .kind = WL_LOST,
				    .cpu = gap->cpu,
				    .tid = WL_NO_TID,
				    .name = "lost",
				    .lost = { gap->count, gap->until_ns } };
	return true;
}

#endif
