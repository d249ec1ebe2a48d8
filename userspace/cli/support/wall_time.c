// SPDX-License-Identifier: GPL-2.0-or-later
#include "support/wall_time.h"

#include <time.h>

uint64_t wall_time_ns(const struct wl_trace *trace, uint64_t ts_ns)
{
	const char *offset = wl_trace_fact(trace, WL_FACT_WALL_OFFSET);
	uint64_t wall_ns = offset ? ts_ns + (uint64_t)strtoll(offset, NULL, 10) : WL_UNKNOWN;

	return wall_ns <= INT64_MAX ? wall_ns : WL_UNKNOWN;
}

struct shown show_wall_time(uint64_t wall_ns)
{
	time_t seconds = (time_t)(wall_ns / NS_PER_S);
	char day[64] = "", zone[32] = "";
	struct shown shown;
	struct tm local;

	if (localtime_r(&seconds, &local)) {
		strftime(day, sizeof(day), "%F %T", &local);
		strftime(zone, sizeof(zone), "%Z", &local);
	}
	snprintf(shown.text, sizeof(shown.text), "%s.%06u %s", day,
		 (unsigned int)(wall_ns % NS_PER_S / NS_PER_US), zone);
	return shown;
}
