/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Several sources on one clock as one. */
#ifndef WL_READ_MERGE_H
#define WL_READ_MERGE_H

#include "model/trace.h"

/*
 * An event type comes from the first source that has it, so nothing counts twice; finding that
 * out takes a pass over each. On success the merge owns the sources. @names are for messages.
 */
int wl_merge_open(struct wl_trace *trace, struct wl_source *const *sources,
		  const char *const *names, size_t count, struct wl_source **merged,
		  struct wl_error *error);

#endif
