/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Looks up the settings and counts that a recording has kept of its machine. */
#ifndef WL_EXPLAIN_MACHINE_H
#define WL_EXPLAIN_MACHINE_H

#include "kernel/settings.h"
#include "model/trace.h"

/* The value of the file with that path, or NULL. */
const char *wl_recorded_setting(const struct wl_trace *trace, const char *format, ...)
	WL_PRINTF(2, 3);

/* Whether a setting that the recording lacks may yet exist: other tools' files have none. */
bool wl_settings_unknown(const struct wl_trace *trace);

/*
 * The innermost of @cgroup and those above it that sets a limit in @file, or NULL. For cpu.max,
 * one that has ever been throttled goes first.
 */
const char *wl_limiting_cgroup(struct wl_trace *trace, const char *cgroup, const char *file);

/* How the counts of what cannot be traced moved. Each is WL_UNKNOWN where there is none. */
struct wl_stolen_time {
	uint64_t over_ns; /* the time that they cover */
	uint64_t steal_ns, smis;
};

/* Of @cpu, if the counts cover @time. */
struct wl_stolen_time wl_stolen_around(const struct wl_trace *trace, int cpu, struct wl_range time);

#endif
