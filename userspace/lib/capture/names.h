/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The names of the running kernel's functions and tasks. */
#ifndef WL_CAPTURE_NAMES_H
#define WL_CAPTURE_NAMES_H

#include "base/util.h"

/* These give text to free(), or NULL: the code in /proc/kallsyms, and "TID NAME" lines. */
char *wl_function_names(void);
char *wl_task_names(void);

/* Looks in what wl_function_names() gave, which may be NULL. Returns 0 if it is not there. */
uint64_t wl_function_address(const char *names, const char *function);

/* Whether the ids in /proc are those of trace events. */
bool wl_in_initial_pid_namespace(void);

/* Calls @visit for each thread of the recorder's pid namespace, with its id there. */
void wl_for_each_thread(void (*visit)(int tid, const char *comm, void *context), void *context);

#endif
