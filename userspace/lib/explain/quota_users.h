/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Who used up a cgroup's quota. That happened before the wait, and on any CPU. */
#ifndef WL_EXPLAIN_QUOTA_USERS_H
#define WL_EXPLAIN_QUOTA_USERS_H

#include "explain/phase.h"

/*
 * Gives each quota in @plan, as its origin, the busiest thread of the process that ran most in
 * that period. It takes a pass, unless no such task's cgroup is known. Returns 0 or -errno.
 */
int wl_find_quota_users(struct wl_plan *plan, const struct wl_tracker *tracker,
			struct wl_error *error);

#endif
