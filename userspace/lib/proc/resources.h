/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the recorder may take of the machine: which CPUs, and how much room. */
#ifndef WL_PROC_RESOURCES_H
#define WL_PROC_RESOURCES_H

#include "base/util.h"

/*
 * Keeps this thread, and those that it starts, off isolated and nohz_full CPUs and off @studied,
 * which has WL_MAX_CPUS bits or is NULL. Each set is left only if some CPU remains.
 */
void wl_leave_studied_cpus(const uint8_t *studied);

/* Whether the thread @tid may run on a CPU that is not among @bits. False if it is gone. */
bool wl_may_run_outside(int tid, const uint8_t *bits);

/* Gives this thread enough of a busy CPU to keep up with its events. */
void wl_become_reader(void);

/* Bytes that can be taken before the machine, or this process's cgroup, runs out of memory. */
uint64_t wl_available_memory(void);

#endif
