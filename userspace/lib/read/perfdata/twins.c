// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * A task is not woken twice between two switches away from it. So for each task that the
 * recording follows, the map holds a hash of the last record that woke it since its last switch.
 */
#include "read/perfdata/twins.h"

#define NOT_WOKEN ((void *)1)

static int is_repeat(struct wl_map *woken, int tid, bool is_new, struct wl_cursor raw)
{
	void *last = wl_map_get(woken, tid), *hash;

	if (!last && !is_new)
		return 0;
	hash = (void *)(uintptr_t)(wl_hash_bytes(raw.at, raw.left) | 2);
	return hash == last ? 1 : wl_map_put(woken, tid, hash);
}

int wl_perf_is_twin(struct wl_map *woken, const struct wl_event *event, struct wl_cursor raw)
{
	switch (event->kind) {
	case WL_SWITCH:
		return wl_map_put(woken, event->sched_switch.prev.tid, NOT_WOKEN);
	case WL_WAKING:
	case WL_WAKEUP:
	case WL_WAKEUP_NEW:
		return is_repeat(woken, event->wakeup.task.tid, event->kind == WL_WAKEUP_NEW, raw);
	case WL_SLEEP_STAT:
		return is_repeat(woken, event->sleep_stat.task.tid, false, raw);
	default:
		return 0;
	}
}
