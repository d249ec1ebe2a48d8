/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whether chance alone could make two recordings differ as they do. */
#ifndef WL_SUMMARY_CHANCE_H
#define WL_SUMMARY_CHANCE_H

#include "base/util.h"

/* So many of a recording's windows were of the kind in question. */
struct wl_rate {
	uint64_t hits, of;
};

/*
 * If both had one rate, the probability of @a getting at least its share of the hits: Fisher's
 * exact test, on one side.
 */
double wl_chance_of_excess(struct wl_rate a, struct wl_rate b);

/* Whether that is at most one in twenty. */
bool wl_is_commoner(struct wl_rate a, struct wl_rate b);

/* How many windows without a hit it takes for @a to be commoner. @a has at least one hit. */
uint64_t wl_clean_windows_needed(struct wl_rate a);

#endif
