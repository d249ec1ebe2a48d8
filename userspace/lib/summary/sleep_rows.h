/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sums sleeps by task, state and stack. */
#ifndef WL_SUMMARY_SLEEP_ROWS_H
#define WL_SUMMARY_SLEEP_ROWS_H

#include "state/tracker.h"
#include "summary/sleep_result.h"

/* Zeroed memory has no rows. */
struct wl_sleep_rows {
	struct wl_pool keys;
	struct wl_map by_key;
	WL_VEC(struct row *) rows; /* as they first came */
};

/* A sleep that counts. */
struct wl_sleep {
	const struct wl_task *task, *waker;
	struct wl_wake_link chain[WL_MAX_WAKE_CHAIN]; /* the first link is this sleep */
	unsigned int chain_length;
	bool iowait;
};

/* These return 0 or -ENOMEM. */
int wl_sleep_rows_add(struct wl_sleep_rows *rows, const struct wl_sleep *sleep);
/* Gives @sleeps the rows of the selected tasks. */
int wl_sleep_rows_collect(const struct wl_sleep_rows *rows, const struct wl_trace *trace,
			  struct wl_sleeps *sleeps);

void wl_sleep_rows_free(struct wl_sleep_rows *rows);

#endif
