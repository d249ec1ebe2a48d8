/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeps each distinct stack once, so that equal stacks are equal pointers. */
#ifndef WL_SUMMARY_SLEEP_STACKS_H
#define WL_SUMMARY_SLEEP_STACKS_H

#include "kernel/functions.h"
#include "summary/sleep_result.h"

extern const struct wl_sleep_stack wl_no_stack;

/* A kernel stack, and the context that it shows. */
struct wl_seen_stack {
	const struct wl_sleep_stack *whole;
	const struct wl_sleep_stack *handler; /* without the code that an interrupt stopped */
	enum wl_waker_kind context;	      /* WL_WAKER_UNKNOWN if it is no handler's */
	const char *timer_callback;	      /* or NULL */
	bool queued_wakeup;		      /* it carries out a wake-up for another CPU */
};

struct wl_sleep_stacks {
	struct wl_functions *functions;
	struct wl_pool *kept; /* where the stacks go */
	struct wl_pool addresses;
	struct wl_map by_addresses;
};

/* Both return NULL when out of memory. */
const struct wl_seen_stack *wl_keep_kernel_stack(struct wl_sleep_stacks *stacks,
						 const struct wl_stack *stack);
const struct wl_sleep_stack *wl_keep_user_stack(struct wl_sleep_stacks *stacks,
						const struct wl_user_stack *stack);

void wl_sleep_stacks_free(struct wl_sleep_stacks *stacks);

#endif
