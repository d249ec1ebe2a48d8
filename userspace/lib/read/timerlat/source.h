/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A trace of the timerlat tracer, with the events that it implies in place of its own. */
#ifndef WL_READ_TIMERLAT_SOURCE_H
#define WL_READ_TIMERLAT_SOURCE_H

#include "model/trace.h"

/* Wraps the trace's source. @name is for messages. */
int wl_timerlat_open(struct wl_trace *trace, const char *name, struct wl_error *error);

#endif
