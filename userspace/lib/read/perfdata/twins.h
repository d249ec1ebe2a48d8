/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A recording of some tasks gets a wake-up once for the waker and once more for the woken task,
 * if it follows both. This finds the second sample.
 */
#ifndef WL_READ_PERFDATA_TWINS_H
#define WL_READ_PERFDATA_TWINS_H

#include "base/cursor.h"
#include "base/map.h"
#include "model/event.h"

/*
 * Give it every switch and wake-up in order, with its @raw record. @woken starts empty. Returns
 * 1 for a twin, 0 for any other event, or -ENOMEM.
 */
int wl_perf_is_twin(struct wl_map *woken, const struct wl_event *event, struct wl_cursor raw);

#endif
