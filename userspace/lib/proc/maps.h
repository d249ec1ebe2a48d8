/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The code that running processes have mapped, and its files, by way of /proc. */
#ifndef WL_PROC_MAPS_H
#define WL_PROC_MAPS_H

#include "unwind/spaces.h"

/* Adds every process to @spaces. Returns 0 or -ENOMEM. */
int wl_proc_read_mappings(struct wl_spaces *spaces);

/* For wl_spaces.find_live_file: finds a file that is deleted, or in another mount namespace. */
void wl_proc_find_file(int pid, const struct wl_mapping *mapping);

#endif
