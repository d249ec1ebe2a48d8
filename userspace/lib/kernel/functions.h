/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Kernel functions, and the parts that some of them play. All names the analysis knows are here. */
#ifndef WL_KERNEL_FUNCTIONS_H
#define WL_KERNEL_FUNCTIONS_H

#include "model/trace.h"

enum wl_role {
	WL_ROLE_OWN_TIMER = 1 << 0, /* the callback of a task's sleep, timerfd or POSIX timer */
	WL_ROLE_FUTEX = 1 << 1,
	WL_ROLE_FUTEX_SLEEP = 1 << 2, /* the last futex function before the sleep */
	WL_ROLE_SCHEDULE = 1 << 3,
	WL_ROLE_IRQ_GLUE = 1 << 4, /* runs around a handler, outside the hardirq count */
	WL_ROLE_IRQ_START = 1 << 5,
	WL_ROLE_IRQ_STUB = 1 << 6, /* on a stack, the interrupted code comes next */
	WL_ROLE_SOFTIRQ_LOOP = 1 << 7,
	WL_ROLE_KERNEL_ENTRY = 1 << 8, /* from user mode, or the root of a kernel thread */
	WL_ROLE_USER_EXIT = 1 << 9,
	WL_ROLE_ENABLES_IRQS = 1 << 10, /* entered with interrupts off, it leaves them on */
	WL_ROLE_THROTTLE = 1 << 11,
	WL_ROLE_UNTHROTTLE = 1 << 12,
	WL_ROLE_LEAF =
		1 << 13, /* a delay loop or clock read: its caller decides to spend the time */
	WL_ROLE_TRACEPOINT = 1 << 14, /* on a stack, it and all that it called are the tracer's */
	WL_ROLE_TIMER_LOOP = 1 << 15, /* calls timers' callbacks */
	WL_ROLE_WAKEUP = 1 << 16,
	WL_ROLE_QUEUED_WAKEUP = 1 << 17, /* finishes a wake-up that another CPU began */
	WL_ROLE_TICK = 1 << 18,
	WL_ROLE_TRAMPOLINE = 1 << 19,
	WL_ROLE_IRQ_TO_KERNEL = 1 << 20,  /* only an interrupt of kernel mode calls it */
	WL_ROLE_SCHEDULE_START = 1 << 21, /* the first call of __schedule(), which is not traced */
};

/* There is one per name, so pointers can be compared. */
struct wl_function {
	const char *name;   /* without what compilers add, such as ".isra.0" and ".cold" */
	const char *module; /* or NULL */
	unsigned int roles;
	bool unnamed; /* the trace has no symbol for it, and @name is its address */
};

/* These stand where a function would. */
extern const struct wl_function wl_user_mode;
extern const struct wl_function wl_untraced_code;

struct wl_functions;

struct wl_functions *wl_functions_new(struct wl_trace *trace);
void wl_functions_free(struct wl_functions *functions);

/* NULL for address 0, and when out of memory. */
const struct wl_function *wl_function_at(struct wl_functions *functions, uint64_t address);

static inline bool wl_plays(const struct wl_function *function, unsigned int roles)
{
	return function && function->roles & roles;
}

/* The addresses of the functions with WL_ROLE_FUTEX. */
struct wl_range wl_futex_addresses(const struct wl_trace *trace);

/* Whether a task of this name is a kernel thread that runs softirqs. */
bool wl_is_softirq_thread(const char *comm);
/* Whether it is a CPU's stopper, which outranks every task whatever priority it shows. */
bool wl_is_stopper(const char *comm);

#endif
