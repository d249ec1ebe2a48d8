/* SPDX-License-Identifier: GPL-2.0-or-later */
/* --max: turns a report into a check. */
#ifndef CLI_LIMIT_H
#define CLI_LIMIT_H

#include "support/input.h"

#define MAX_OPTION(max_ns)                         \
	OPTION("max", OPTION_TIME, max_ns, "TIME", \
	       "exit with 1 if a delay, cycle or span is longer than this")

/* The longest window of the chosen tasks, ended or not. */
struct worst {
	const struct wl_task_id *task; /* NULL if they had none at all */
	uint64_t ns;
	bool suggest_rt; /* it is a normal task's, and real-time ones were chosen too */
};

/* Returns the exit status, and says why where it is not 0. @max_ns is WL_UNKNOWN for no limit. */
int check_limit(const struct wl_trace *trace, const struct wl_ranking *ranking, uint64_t max_ns,
		const struct worst *worst);

#endif
