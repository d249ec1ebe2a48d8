/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The two halves of what a session records. */
#ifndef WL_CAPTURE_EVENTS_H
#define WL_CAPTURE_EVENTS_H

#include <stdio.h>

#include "capture/session.h"

#define WL_CALL_EVENT_PATH "function/function_call"

/* The scheduler, interrupts and timers, and the triggers that take stacks. */
int wl_enable_events(struct wl_session *session, struct wl_error *error);

/* Sets the session's @mechanism, or fails if this kernel has none for its detail. */
int wl_choose_calls(struct wl_session *session, struct wl_error *error);
int wl_prepare_calls(struct wl_session *session, struct wl_error *error);
int wl_enable_calls(struct wl_session *session, struct wl_error *error);
void wl_disable_calls(struct wl_session *session);

/* Refuses globs that are not plain, or too long together for one filter. */
int wl_check_function_globs(const char *const *globs, size_t count, struct wl_error *error);
/* The kernel accepts a list if any of it matches, so a typing error needs a try of its own. */
int wl_try_function_globs(const struct wl_instance *instance, const char *const *globs,
			  size_t count, struct wl_error *error);
int wl_fail_no_function(const char *glob, struct wl_error *error);
/* The predicate of function:function_call that matches any of @globs. */
void wl_print_function_filter(FILE *out, const char *const *globs, size_t count);

#endif
