/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns on the events of kernel/events.h, and the triggers that take stacks. */
#ifndef WL_TRACEFS_EVENTS_H
#define WL_TRACEFS_EVENTS_H

#include "tracefs/files.h"
#include "tracefs/options.h"

/* @preemption is the kernel's model, or NULL. */
int wl_enable_events(const struct wl_instance *instance, const struct wl_trace_options *options,
		     const char *preemption, struct wl_error *error);

#endif
