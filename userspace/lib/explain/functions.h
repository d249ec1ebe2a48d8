/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From a window's credits to its ranking of functions, and to the path of each share. */
#ifndef WL_EXPLAIN_FUNCTIONS_H
#define WL_EXPLAIN_FUNCTIONS_H

#include "explain/tally.h"

/* The shares are still in the order in which they were added. Returns 0 or -ENOMEM. */
int wl_rank_functions(const struct wl_tally *tally);

#endif
