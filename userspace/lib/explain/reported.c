// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/reported.h"

#include "state/thresholds.h"

/* The earliest that the task can have been due. */
static uint64_t earliest_due_ns(const struct wl_task *task)
{
	const struct wl_wait *wait = &task->wait;

	if (wait->end_ns != wl_extras_of(task)->cycle.running_ns)
		return 0;
	/* The task counts from the time that it asked for, the kernel from that and the slack. */
	if (wait->by_timer && !wait->timer_unseen)
		return wait->due_ns - WL_MIN(WL_SCHEDULER_NS, wait->due_ns);
	return wait->out_ns == WL_UNKNOWN ? 0 : wait->out_ns;
}

static uint64_t length_ns(const struct wl_trace *trace, const struct wl_task *task, uint64_t figure,
			  uint64_t marker_ns)
{
	const struct wl_cycle *cycle = &wl_extras_of(task)->cycle;
	uint64_t longest_ns = marker_ns - earliest_due_ns(task);
	bool ns_fit =
		figure <= longest_ns && figure + WL_SKEW_NS >= cycle->running_ns - cycle->start_ns;
	/* An excerpt contradicts nothing, but it may hold a window of just that many nanoseconds.
	 */
	bool only_ns = figure * NS_PER_US > marker_ns - trace->first_ns &&
		       figure >= cycle->running_ns - cycle->start_ns &&
		       figure <= marker_ns - cycle->start_ns;

	if (figure * NS_PER_US <= longest_ns && !only_ns)
		return figure * NS_PER_US;
	return ns_fit ? figure : 0;
}

bool wl_reported_window(const struct wl_trace *trace, const struct wl_task *task, uint64_t figure,
			uint64_t marker_ns, struct wl_bounds *bounds)
{
	const struct wl_cycle *cycle = &wl_extras_of(task)->cycle;
	uint64_t ns = cycle->start_ns ? length_ns(trace, task, figure, marker_ns) : 0;
	uint64_t end_ns = cycle->running_ns;

	/* It read the clock somewhere between getting the CPU and writing the marker. */
	if (cycle->start_ns + ns > end_ns && cycle->start_ns + ns <= marker_ns)
		end_ns = cycle->start_ns + ns;
	end_ns = WL_MAX(end_ns, earliest_due_ns(task) + ns);
	*bounds = (struct wl_bounds){ .kind = WL_DELAY,
				      .start_ns = end_ns - ns,
				      .end_ns = end_ns,
				      .runnable_ns = WL_MAX(cycle->runnable_ns, end_ns - ns),
				      .running_ns = cycle->running_ns,
				      .cpu = cycle->cpu,
				      .prio = cycle->prio,
				      .base_prio = cycle->base_prio };
	return ns;
}
