/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Counts calls of kernel functions exactly, with function:function_call, and records nothing. */
#ifndef WL_TRACEFS_COUNT_H
#define WL_TRACEFS_COUNT_H

#include "tracefs/count_state.h"

/* wl_count_close() follows either way. */
int wl_count_start(struct wl_count *count, const struct wl_count_options *options,
		   struct wl_error *error);
/* Fills in the rows. */
int wl_count_stop(struct wl_count *count, struct wl_error *error);
/* Leaves the kernel as it was. The rows and warnings stay until wl_count_free(). */
void wl_count_close(struct wl_count *count);
void wl_count_free(struct wl_count *count);

#endif
