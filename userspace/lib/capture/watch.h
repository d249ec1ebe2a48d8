/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Measures the delays of chosen tasks inside the kernel, and stops the session at a long one. */
#ifndef WL_CAPTURE_WATCH_H
#define WL_CAPTURE_WATCH_H

#include "capture/session.h"
#include "capture/watch_filter.h"

/* The caller sets the first three. Its triggers go when the session is closed. */
struct wl_watch {
	struct wl_session *session;
	uint64_t threshold_ns;
	bool blocked;

	bool sees_futexes;
	unsigned int generation; /* of the triggers that choose the tasks */
};

struct wl_watch_figures {
	uint64_t wakeups;
	uint64_t worst_ns;
};

/* Empties the session's buffers. Called again, it forgets all it has seen, and its tasks. */
int wl_watch_arm(struct wl_watch *watch, struct wl_error *error);
/* Replaces the choice of tasks, with no moment unwatched. */
int wl_watch_choose(struct wl_watch *watch, const struct wl_watched *watched,
		    struct wl_error *error);

/* Whether it was the threshold that stopped the session. */
bool wl_watch_has_fired(const struct wl_watch *watch);
/* The kernel's tables never forget a task. Once full, they ignore new ones until armed again. */
bool wl_watch_is_full(const struct wl_watch *watch);
struct wl_watch_figures wl_watch_figures(const struct wl_watch *watch);

#endif
