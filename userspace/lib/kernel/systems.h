/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Most tools name an event without its system. */
#ifndef WL_KERNEL_SYSTEMS_H
#define WL_KERNEL_SYSTEMS_H

#include <stddef.h>

/* Writes "sched:sched_switch" for "sched_switch", and "unknown:" before what is not known. */
void wl_add_system(char *out, size_t size, const char *name);

#endif
