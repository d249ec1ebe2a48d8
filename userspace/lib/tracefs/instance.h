/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A private tracefs instance. Its owner holds a lock on its directory, so that others can tell
 * what a killed owner left from what is in use.
 */
#ifndef WL_TRACEFS_INSTANCE_H
#define WL_TRACEFS_INSTANCE_H

#include "tracefs/files.h"

/* Clears what killed runs left, then makes an instance: tracing off, `mono` clock, options set. */
int wl_instance_create(struct wl_instance *instance, struct wl_error *error);

/*
 * Removes the instance with its triggers, and the dynamic events named "NAME_...", or fails and
 * says what stays. Its files must be closed. Zeroed memory is left alone.
 */
int wl_instance_destroy(struct wl_instance *instance, struct wl_error *error);

/*
 * Notes in @left the name of each run that ended and left something. With @remove it clears them,
 * and notes why wherever it cannot. Returns how many instances of the process @pid are in use.
 */
int wl_find_leftovers(bool remove, int pid, struct wl_notes *left);

#endif
