// SPDX-License-Identifier: LGPL-2.1-or-later
#include "state/reserve.h"

#include "state/thresholds.h"

/* A vote in which each real-time task's time counts against the leader's. */
static void count_turn(struct wl_reserve *reserve, int tid, uint64_t ns)
{
	if (tid == reserve->user) {
		reserve->lead_ns = WL_MIN(reserve->lead_ns + ns, NS_PER_S);
	} else if (ns > reserve->lead_ns) {
		reserve->user = tid;
		reserve->lead_ns = WL_MIN(ns - reserve->lead_ns, NS_PER_S);
	} else {
		reserve->lead_ns -= ns;
	}
}

static bool is_limited(int prio)
{
	return wl_is_real_time(prio) && prio != WL_DEADLINE_PRIO;
}

/* After its timer, the fair server shows as a normal task that gets a real-time one's CPU. */
void wl_follow_reserve(const struct wl_tracker *tracker, struct wl_cpu *cpu,
		       const struct wl_event *event)
{
	const struct wl_event_task *prev = &event->sched_switch.prev;
	const struct wl_event_task *next = &event->sched_switch.next;
	uint64_t timer_ns = tracker->timers.deadline_refill_ns;

	if (is_limited(prev->prio))
		count_turn(&cpu->reserve, prev->tid, event->ts_ns - cpu->since_ns);
	if (!next->tid || is_limited(next->prio))
		cpu->reserve.serving = false;
	else if (is_limited(prev->prio) && !wl_is_real_time(next->prio) && timer_ns)
		cpu->reserve.serving = event->ts_ns - timer_ns <= WL_SERVER_START_NS;
}
