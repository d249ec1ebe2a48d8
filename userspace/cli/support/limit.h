/* SPDX-License-Identifier: GPL-2.0-or-later */
/* --max: turns a report into a check. */
#ifndef CLI_LIMIT_H
#define CLI_LIMIT_H

#include "support/input.h"

#define MAX_OPTION(max_ns) \
	OPTION("max", OPTION_TIME, max_ns, "TIME", "exit with 1 if a delay is longer than this")
#define BLOCKED_OPTION(flag)                       \
	OPTION("blocked", OPTION_FLAG, flag, NULL, \
	       "count waits for locks and devices as delays too")

/* Returns the exit status, and says why where it is not 0. @max_ns is WL_UNKNOWN for no limit. */
int check_limit(const struct wl_trace *trace, uint64_t max_ns, const struct wl_task_id *task,
		uint64_t worst_ns);

#endif
