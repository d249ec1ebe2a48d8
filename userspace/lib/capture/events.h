/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The two halves of what a session records. */
#ifndef WL_CAPTURE_EVENTS_H
#define WL_CAPTURE_EVENTS_H

#include "capture/session.h"

/* The scheduler, interrupts and timers, and the triggers that take stacks. */
int wl_enable_events(struct wl_session *session, struct wl_error *error);

/* Sets the session's @mechanism, or fails if this kernel has none for its detail. */
int wl_choose_calls(struct wl_session *session, struct wl_error *error);
int wl_prepare_calls(struct wl_session *session, struct wl_error *error);
int wl_enable_calls(struct wl_session *session, struct wl_error *error);
void wl_disable_calls(struct wl_session *session);

#endif
