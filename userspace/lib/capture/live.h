/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A running session as a source. Each pass yields, in order, what has happened since the last. */
#ifndef WL_CAPTURE_LIVE_H
#define WL_CAPTURE_LIVE_H

#include "capture/session.h"
#include "model/trace.h"

/*
 * Makes @trace, which is empty, the stream of @session. Close the trace before the session, also
 * after a failure. A pass yields every kind of event, whatever its query.
 */
int wl_live_open(struct wl_trace *trace, const struct wl_session *session, struct wl_error *error);

/* The session has stopped, so the next pass need hold nothing back. */
void wl_live_drain(struct wl_trace *trace);

#endif
