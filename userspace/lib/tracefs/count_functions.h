/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Calls by function: a histogram in a private instance, which no number of calls can overflow. */
#ifndef WL_TRACEFS_COUNT_FUNCTIONS_H
#define WL_TRACEFS_COUNT_FUNCTIONS_H

#include "tracefs/count_state.h"

int wl_count_functions_start(struct wl_count *count, struct wl_error *error);
/* Fills in the rows. */
int wl_count_functions_stop(struct wl_count *count, struct wl_error *error);

#endif
