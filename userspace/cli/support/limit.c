// SPDX-License-Identifier: GPL-2.0-or-later
#include "support/limit.h"

#include "support/terminal.h"

int check_limit(const struct wl_trace *trace, uint64_t max_ns, const struct wl_task_id *task,
		uint64_t worst_ns)
{
	if (max_ns == WL_UNKNOWN)
		return EXIT_DONE;
	fflush(stdout);
	if (worst_ns > max_ns) {
		say("%s was delayed by %s, more than the --max of %s", show_task(task).text,
		    show_duration(worst_ns).text, show_duration(max_ns).text);
		return EXIT_OVER_MAX;
	}
	if (!trace->loss)
		return EXIT_DONE;
	say("no counted delay is over --max, but a longer one may lie among the lost events");
	return EXIT_PARTIAL;
}
