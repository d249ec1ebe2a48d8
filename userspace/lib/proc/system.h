/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Small facts of the running system: its one-line files, its clocks and its version. */
#ifndef WL_PROC_SYSTEM_H
#define WL_PROC_SYSTEM_H

#include <stdio.h>
#include <sys/types.h>
#include <time.h>

#include "base/util.h"

#define WL_CLOCKSOURCE_FILE "/sys/devices/system/clocksource/clocksource0/current_clocksource"

/* The first line of a small file, without its newline. Returns whether there was one. */
bool wl_read_line(const char *path, char *line, size_t size);
bool wl_reads_as(const char *path, const char *value);

uint64_t wl_clock_ns(clockid_t clock);
/* The time on the trace's clock, which a time namespace does not shift. */
uint64_t wl_trace_now_ns(void);

/* @version is such as "6.13". */
bool wl_kernel_is_at_least(const char *version);

/* Whether the ids in /proc are those of trace events. */
bool wl_in_initial_pid_namespace(void);

/* Whether this is root by way of sudo, and for whom. @gid gets -1 if sudo does not say. */
bool wl_sudo_user(uid_t *uid, gid_t *gid);

/* What @print writes, as text to free(). NULL when out of memory. */
char *wl_collect_text(void (*print)(FILE *out, const void *context), const void *context);

#endif
