/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The time of day of a trace's timestamps, to match against logs. */
#ifndef CLI_WALL_TIME_H
#define CLI_WALL_TIME_H

#include "support/terminal.h"

/* Nanoseconds since 1970, or WL_UNKNOWN where the recording does not say. */
uint64_t wall_time_ns(const struct wl_trace *trace, uint64_t ts_ns);
/* "2031-03-04 10:21:07.123456 UTC", in this machine's time zone. */
struct shown show_wall_time(uint64_t wall_ns);

#endif
