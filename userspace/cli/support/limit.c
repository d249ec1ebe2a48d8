// SPDX-License-Identifier: GPL-2.0-or-later
#include "support/limit.h"

#include "support/terminal.h"

int check_limit(const struct wl_trace *trace, const struct wl_ranking *ranking, uint64_t max_ns,
		const struct worst *worst)
{
	const char *kind = ranking->span ? "span" : ranking->cycles ? "cycle" : "wait";

	if (max_ns == WL_UNKNOWN)
		return EXIT_DONE;
	fflush(stdout);
	if (!worst->task)
		return fail("--max has nothing to judge: the trace holds no %s of these tasks",
			    kind);
	if (worst->ns > max_ns) {
		say("%s %s%s %s %s, more than the --max of %s%s", show_task(worst->task).text,
		    wl_ranks(ranking, WL_DELAY) ? "was delayed" : "had a ",
		    wl_ranks(ranking, WL_DELAY) ? "" : kind,
		    wl_ranks(ranking, WL_DELAY) ? "by" : "of", show_duration(worst->ns).text,
		    show_duration(max_ns).text,
		    worst->suggest_rt ?
			    "; it had no real-time policy, and --rt counts only those that do" :
			    "");
		return EXIT_OVER_MAX;
	}
	if (!trace->loss)
		return EXIT_DONE;
	say("no counted delay is over --max, but a longer one may lie among the lost events");
	return EXIT_PARTIAL;
}
