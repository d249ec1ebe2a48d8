/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gives the charges of a gap that has ended their cause, function and reason. */
#ifndef WL_EXPLAIN_SETTLE_H
#define WL_EXPLAIN_SETTLE_H

#include "explain/evidence.h"
#include "explain/naming.h"

/* Returns 0 or -ENOMEM. */
int wl_settle_gap(const struct wl_setting *setting, const struct wl_ended_gap *ended);

#endif
