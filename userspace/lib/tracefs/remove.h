/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Takes down triggers and dynamic events, from what tracefs says of them and no other record. */
#ifndef WL_TRACEFS_REMOVE_H
#define WL_TRACEFS_REMOVE_H

#include "tracefs/files.h"

/* The top-level event whose trigger hands an instance the lines written to trace_marker. */
#define WL_MARKER_EVENT "ftrace/print"
/* Every stack trigger on a synthetic event of ours tests this field. */
#define WL_LATE_FIELD "late_ns"

/*
 * Removes what the removal of the instance's directory would leave behind, or trip over. Of an
 * instance that is gone, @instance has only the name.
 */
int wl_remove_dependents(const struct wl_instance *instance, struct wl_error *error);

/* For an instance that has to stay: it no longer costs the machine any time. */
void wl_silence_instance(const struct wl_instance *instance);

#endif
