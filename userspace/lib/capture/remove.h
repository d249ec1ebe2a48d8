/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Takes down triggers and dynamic events, from what tracefs says of them and no other record. */
#ifndef WL_CAPTURE_REMOVE_H
#define WL_CAPTURE_REMOVE_H

#include "capture/instance.h"

/* The top-level event whose trigger hands an instance the lines written to trace_marker. */
#define WL_MARKER_EVENT "ftrace/print"

/* Removes the triggers on @event whose text holds @word. Returns how many went. */
int wl_remove_triggers(const struct wl_instance *instance, const char *event, const char *word);

void wl_remove_histograms(const struct wl_instance *instance);

/* Removes what the removal of the instance's directory would leave behind, or trip over. */
void wl_remove_dependents(const struct wl_instance *instance);

#endif
