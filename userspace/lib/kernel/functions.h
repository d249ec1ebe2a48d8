/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Kernel functions, and the parts that some of them play. All names the analysis knows are here. */
#ifndef WL_KERNEL_FUNCTIONS_H
#define WL_KERNEL_FUNCTIONS_H

#include "model/trace.h"

#define WL_ROLE(bit) (UINT64_C(1) << (bit))

/* Timers' callbacks. */
#define WL_ROLE_OWN_TIMER WL_ROLE(0)	/* it belongs to the task that it wakes */
#define WL_ROLE_SLEEP_TIMER WL_ROLE(1)	/* the timeout of a sleep */
#define WL_ROLE_KERNEL_TIMER WL_ROLE(2) /* no task's own, whoever armed it */
#define WL_ROLE_TICK WL_ROLE(3)
#define WL_ROLE_QUOTA_TIMER WL_ROLE(4)	  /* refills a cgroup's quota */
#define WL_ROLE_RT_TIMER WL_ROLE(5)	  /* refills the real-time tasks' share */
#define WL_ROLE_DEADLINE_TIMER WL_ROLE(6) /* refills a deadline task, or starts the fair server */
#define WL_ROLE_TIMER_LOOP WL_ROLE(7)	  /* calls them */

/* The way into and out of the kernel. */
#define WL_ROLE_IRQ_GLUE WL_ROLE(8) /* runs around a handler, outside the hardirq count */
#define WL_ROLE_IRQ_START WL_ROLE(9)
#define WL_ROLE_IRQ_STUB WL_ROLE(10)	  /* on a stack, the interrupted code comes next */
#define WL_ROLE_IRQ_TO_KERNEL WL_ROLE(11) /* only an interrupt of kernel mode calls it */
#define WL_ROLE_SOFTIRQ_LOOP WL_ROLE(12)
#define WL_ROLE_KERNEL_ENTRY WL_ROLE(13) /* from user mode, or the root of a kernel thread */
#define WL_ROLE_USER_EXIT WL_ROLE(14)
#define WL_ROLE_EXIT_WORK WL_ROLE(15) /* the task's own work, done on the way to user mode */

/* The scheduler. */
#define WL_ROLE_SCHEDULE WL_ROLE(16)
#define WL_ROLE_SCHEDULE_START                                             \
	WL_ROLE(17) /* the first call of __schedule(), which is not traced \
		     */
#define WL_ROLE_WAKEUP WL_ROLE(18)
#define WL_ROLE_QUEUED_WAKEUP WL_ROLE(19) /* finishes a wake-up that another CPU began */
#define WL_ROLE_THROTTLE WL_ROLE(20)	  /* a cgroup has used its quota on this CPU */
#define WL_ROLE_MAY_THROTTLE                                                \
	WL_ROLE(21) /* the same where the scheduler calls it to pick a task \
		     */
#define WL_ROLE_PICK WL_ROLE(22)
#define WL_ROLE_UNTHROTTLE WL_ROLE(23)
#define WL_ROLE_YIELD WL_ROLE(39)
#define WL_ROLE_FUTEX WL_ROLE(24)
#define WL_ROLE_FUTEX_SLEEP WL_ROLE(25) /* the last futex function before the sleep */
#define WL_ROLE_PI_FUTEX WL_ROLE(26)

/* What a path says. */
#define WL_ROLE_ENABLES_IRQS WL_ROLE(27) /* entered with interrupts off, it leaves them on */
#define WL_ROLE_LEAF WL_ROLE(28)	 /* a delay loop or clock read */
#define WL_ROLE_PRIMITIVE WL_ROLE(29)	 /* its caller is the one to go and read */
#define WL_ROLE_TRACEPOINT WL_ROLE(30)	 /* it and all that it called are the tracer's */
#define WL_ROLE_TRAMPOLINE WL_ROLE(31)

/* The evidence of reasons. */
#define WL_ROLE_CONSOLE WL_ROLE(40)
#define WL_ROLE_STOP_MACHINE WL_ROLE(41)
#define WL_ROLE_CALL_LOOP WL_ROLE(42)	 /* runs the functions that other CPUs have sent */
#define WL_ROLE_ROUTINE_CALL WL_ROLE(43) /* one of those that is the scheduler's own */
#define WL_ROLE_TLB_FLUSH WL_ROLE(44)
#define WL_ROLE_SYNC_CORE WL_ROLE(45)
#define WL_ROLE_WORK_LOOP WL_ROLE(46)
#define WL_ROLE_PACKETS WL_ROLE(47)
#define WL_ROLE_FAULT WL_ROLE(48)
#define WL_ROLE_RECLAIM WL_ROLE(49)
#define WL_ROLE_CGROUP_RECLAIM WL_ROLE(50)
#define WL_ROLE_COMPACTION WL_ROLE(51)
#define WL_ROLE_LOCK_WAIT WL_ROLE(52)
#define WL_ROLE_RWSEM_WAIT WL_ROLE(53)
#define WL_ROLE_MMAP_LOCK WL_ROLE(54) /* the only rwsem that it takes itself is mmap_lock */
#define WL_ROLE_DISK_WAIT WL_ROLE(55)
#define WL_ROLE_DISPATCH WL_ROLE(56)   /* calls an interrupt's handler, or a timer's */
#define WL_ROLE_SETS_CLOCK WL_ROLE(57) /* programs the next timer interrupt */
#define WL_RECLAIM_ROLES (WL_ROLE_RECLAIM | WL_ROLE_CGROUP_RECLAIM | WL_ROLE_COMPACTION)

/* There is one per name, so pointers can be compared. */
struct wl_function {
	const char *name;   /* without what compilers add, such as ".isra.0" and ".cold" */
	const char *module; /* or NULL */
	uint64_t roles;
	bool unnamed; /* the trace has no symbol for it, and @name is its address */
	bool in_user; /* it is a program's, and @module is its "file.c:12" */
	/* As far as wl_function_count_call() was told: */
	uint64_t calls;
	const char *traced_as; /* its whole symbol, which the function tracer's filter takes */
};

/* These stand where a function would. */
extern const struct wl_function wl_user_mode;
extern const struct wl_function wl_untraced_code;

struct wl_functions;

struct wl_functions *wl_functions_new(struct wl_trace *trace);
void wl_functions_free(struct wl_functions *functions);

/* NULL for address 0, and when out of memory. */
const struct wl_function *wl_function_at(struct wl_functions *functions, uint64_t address);

/* A function of a program. NULL when out of memory. */
const struct wl_function *wl_user_function(struct wl_functions *functions,
					   const struct wl_user_frame *frame);
/* The trace has a call of the function at @address, which is not 0. */
void wl_function_count_call(struct wl_functions *functions, uint64_t address);

static inline bool wl_plays(const struct wl_function *function, uint64_t roles)
{
	return function && function->roles & roles;
}

/* The addresses of the functions with WL_ROLE_FUTEX. */
struct wl_range wl_futex_addresses(const struct wl_trace *trace);

/* Whether a task of this name is a kernel thread that runs softirqs. */
bool wl_is_softirq_thread(const char *comm);
/* Whether it is one of the well-known threads that never run in user mode. */
bool wl_is_kernel_thread(const char *comm);
/* Whether it is a CPU's stopper, which outranks every task whatever priority it shows. */
bool wl_is_stopper(const char *comm);

#endif
