/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Groups windows by their largest cause and its heaviest path. */
#ifndef WL_EXPLAIN_PATTERNS_H
#define WL_EXPLAIN_PATTERNS_H

#include "explain/result.h"

/* Of the windows of @explanation. Returns 0 or -ENOMEM. */
int wl_find_patterns(struct wl_explanation *explanation);

#endif
