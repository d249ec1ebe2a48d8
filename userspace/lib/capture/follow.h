/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Keeps the ids of some threads and of all that they start. The kernel does the bookkeeping, in
 * the pid filter of an instance that records nothing else.
 */
#ifndef WL_CAPTURE_FOLLOW_H
#define WL_CAPTURE_FOLLOW_H

#include "base/vec.h"
#include "capture/instance.h"

/* Zeroed memory follows nobody, and can be closed. */
struct wl_follow {
	struct wl_instance instance;
	const char *list; /* the file that holds the ids */
	int fork_fd;	  /* for poll(), once a thread was added: readable after a fork */
	WL_VEC(int) tids; /* ascending, in the initial pid namespace, as of the last refresh */
};

int wl_follow_add(struct wl_follow *follow, int tid, struct wl_error *error);
/* Returns whether @tids changed, or -ENOMEM. */
int wl_follow_refresh(struct wl_follow *follow);
/* Makes @fork_fd ignore the forks of all but @tids. It takes a grace period of the kernel. */
void wl_follow_aim(const struct wl_follow *follow);
int wl_follow_close(struct wl_follow *follow, struct wl_error *error);

#endif
