/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Follows high-resolution timers, to tell when the task that one wakes was due. */
#ifndef WL_STATE_TIMERS_H
#define WL_STATE_TIMERS_H

#include "kernel/functions.h"
#include "kernel/priority.h"

/* A timer callback under way. */
struct wl_callback {
	const struct wl_function *function; /* NULL if the trace does not give it */
	uint64_t id;
	uint64_t expiry_ns; /* on the trace's clock, or WL_UNKNOWN */
	uint64_t offset_ns; /* the trace's clock less the timer's, modulo 2^64 */
	int armed_by;
	int tid; /* the task that it interrupted, or the thread that runs it */
	bool start_seen;
	bool active;
};

struct wl_cpu_timers {
	struct wl_callback hard, soft;
	/* The kernel reads the clock once for a batch of timers. */
	uint64_t batch_ts_ns, batch_now_ns, last_exit_ns;
};

struct wl_timers {
	struct wl_functions *functions;
	bool monotonic_trace;
	struct wl_map armed;
	/* When the last timer of each kind of limit ran, on any CPU; 0 if none has. */
	uint64_t quota_refill_ns, rt_refill_ns, deadline_refill_ns;
};

/* Takes WL_TIMER_* events. Returns 0 or -ENOMEM. */
int wl_timers_feed(struct wl_timers *timers, struct wl_cpu_timers *cpu,
		   const struct wl_event *event);
/* Forgets every timer. The struct can be used again. */
void wl_timers_clear(struct wl_timers *timers);

/* When the limit on tasks of @prio was last refilled. */
static inline uint64_t wl_last_refill(const struct wl_timers *timers, int prio)
{
	if (prio == WL_DEADLINE_PRIO)
		return timers->deadline_refill_ns;
	return wl_is_real_time(prio) ? timers->rt_refill_ns : timers->quota_refill_ns;
}

/* Whether a timer's callback at @event runs in the interrupt, and not in the softirq. */
static inline bool wl_is_hard(const struct wl_event *event)
{
	return !(event->flags & WL_HAS_FLAGS) || event->flags & WL_IN_HARDIRQ;
}

/* The callback that @event happens in, or NULL. */
static inline const struct wl_callback *wl_enclosing_callback(const struct wl_cpu_timers *cpu,
							      const struct wl_event *event)
{
	const struct wl_callback *callback = wl_is_hard(event) ? &cpu->hard : &cpu->soft;

	return callback->active && callback->tid == event->tid ? callback : NULL;
}

/* Whether the task that @callback wakes was waiting for this timer. */
bool wl_is_own_timer(const struct wl_callback *callback, int woken_tid);

#endif
