// SPDX-License-Identifier: LGPL-2.1-or-later
#include "state/timers.h"

#include <errno.h>

#include "state/thresholds.h"

struct armed_timer {
	uint64_t expires_ns;
	uint64_t armed_ns;
	int armed_by;
};

static bool may_be_own(const struct wl_function *function, int armed_by)
{
	if (!function || function->unnamed || function->roles & WL_ROLE_OWN_TIMER)
		return true;
	return armed_by > 0 && !(function->roles & WL_ROLE_KERNEL_TIMER);
}

static int on_start(struct wl_timers *timers, const struct wl_cpu_timers *cpu,
		    const struct wl_event *event)
{
	struct armed_timer *timer = wl_map_get(&timers->armed, event->timer.id);
	bool in_handler = event->flags & WL_HAS_FLAGS ?
				  event->flags & (WL_IN_HARDIRQ | WL_IN_SOFTIRQ) :
				  cpu->hard.active;
	int armed_by = in_handler ? WL_NO_TID : event->tid;

	if (!may_be_own(wl_function_at(timers->functions, event->timer.function), armed_by)) {
		/* Addresses are reused: this one is no longer a task's timer. */
		if (timer)
			free(wl_map_remove(&timers->armed, event->timer.id));
		return 0;
	}
	if (!timer) {
		timer = malloc(sizeof(*timer));
		if (!timer || wl_map_put(&timers->armed, event->timer.id, timer)) {
			free(timer);
			return -ENOMEM;
		}
	}
	timer->expires_ns = event->timer.expires_ns;
	timer->armed_ns = event->ts_ns;
	timer->armed_by = armed_by;
	return 0;
}

/*
 * When the kernel read the @now of this entry, on the trace's clock. A slow callback delays the
 * later entries of its batch, which still carry the old reading. Timers on another clock carry
 * that same reading with their clock's offset.
 */
static uint64_t reading_time(const struct wl_timers *timers, struct wl_cpu_timers *cpu,
			     const struct wl_event *event)
{
	uint64_t now_ns = event->timer.now_ns;
	uint64_t drift_ns = now_ns - cpu->batch_now_ns - (event->ts_ns - cpu->batch_ts_ns);
	bool other_clock = drift_ns + NS_PER_S > 2 * NS_PER_S;
	bool same_batch = now_ns == cpu->batch_now_ns ||
			  (other_clock && event->ts_ns - cpu->last_exit_ns < WL_BATCH_GAP_NS);

	if (!same_batch || !cpu->batch_ts_ns) {
		bool exact = timers->monotonic_trace && event->ts_ns - now_ns < 10 * NS_PER_MS;

		cpu->batch_ts_ns = exact ? now_ns : event->ts_ns;
	}
	cpu->batch_now_ns = now_ns;
	return cpu->batch_ts_ns;
}

static uint64_t expiry_time(const struct armed_timer *timer, uint64_t now_ns, uint64_t read_ns)
{
	/* With slack, a timer may run before its hard expiry. */
	uint64_t late_ns = now_ns > timer->expires_ns ? now_ns - timer->expires_ns : 0;
	uint64_t expiry_ns = now_ns < timer->expires_ns || !now_ns ?
				     WL_UNKNOWN :
				     read_ns - WL_MIN(late_ns, read_ns);

	/* A timer that was armed in the past could not have run before it was armed. */
	return WL_MAX(expiry_ns, timer->armed_ns);
}

static void on_entry(struct wl_timers *timers, struct wl_cpu_timers *cpu,
		     struct wl_callback *callback, const struct wl_event *event)
{
	struct armed_timer *timer = wl_map_remove(&timers->armed, event->timer.id);
	uint64_t read_ns = reading_time(timers, cpu, event);

	*callback = (struct wl_callback){
		.function = wl_function_at(timers->functions, event->timer.function),
		.expiry_ns = timer ? expiry_time(timer, event->timer.now_ns, read_ns) : WL_UNKNOWN,
		.armed_by = timer ? timer->armed_by : WL_NO_TID,
		.id = event->timer.id,
		.offset_ns = read_ns - event->timer.now_ns,
		.tid = event->tid,
		.start_seen = timer,
		.active = true,
	};
	free(timer);
	if (wl_plays(callback->function, WL_ROLE_QUOTA_TIMER))
		timers->quota_refill_ns = event->ts_ns;
	else if (wl_plays(callback->function, WL_ROLE_RT_TIMER))
		timers->rt_refill_ns = event->ts_ns;
	else if (wl_plays(callback->function, WL_ROLE_DEADLINE_TIMER))
		timers->deadline_refill_ns = event->ts_ns;
}

int wl_timers_feed(struct wl_timers *timers, struct wl_cpu_timers *cpu,
		   const struct wl_event *event)
{
	struct wl_callback *callback = wl_is_hard(event) ? &cpu->hard : &cpu->soft;

	if (event->kind == WL_TIMER_START)
		return on_start(timers, cpu, event);
	if (event->kind == WL_TIMER_ENTRY) {
		on_entry(timers, cpu, callback, event);
	} else {
		callback->active = false;
		cpu->last_exit_ns = event->ts_ns;
	}
	return 0;
}

void wl_timers_clear(struct wl_timers *timers)
{
	wl_map_for_each(slot, &timers->armed)
		free(slot->value);
	wl_map_free(&timers->armed);
	timers->quota_refill_ns = timers->rt_refill_ns = timers->deadline_refill_ns = 0;
}

bool wl_is_own_timer(const struct wl_callback *callback, int woken_tid)
{
	return callback->armed_by == woken_tid || wl_plays(callback->function, WL_ROLE_OWN_TIMER);
}
