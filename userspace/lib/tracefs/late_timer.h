/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Takes a kernel stack in a timer interrupt that comes late. Such an interrupt lands on the
 * instruction that turned interrupts back on, so the stack shows who had them off.
 */
#ifndef WL_TRACEFS_LATE_TIMER_H
#define WL_TRACEFS_LATE_TIMER_H

#include "tracefs/files.h"

/* @threshold_ns is the shortest delay of interest, or 0. It needs histogram triggers to act. */
int wl_late_timer_arm(const struct wl_instance *instance, uint64_t threshold_ns,
		      struct wl_error *error);

/* The kernel's tables never forget a timer, and ignore new ones once full. This empties them. */
void wl_late_timer_renew(const struct wl_instance *instance);

#endif
