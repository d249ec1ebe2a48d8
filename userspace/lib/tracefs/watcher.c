// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tracefs/watcher.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#define USUAL_GRACE_NS (250 * NS_PER_US)
#define LONGEST_USUAL_GRACE_NS NS_PER_MS
#define GRACES_PER_THRESHOLD 4
#define MOST_TASKS 4096
/* The calls that pass as a gate opens: so many that they take a fraction of the grace. */
#define GRACE_NS_PER_CALL 2000
#define FEWEST_CALLS 32
#define MOST_CALLS 128

bool wl_has_watcher(void)
{
	return wl_instance_has(NULL, "late/call_budget") &&
	       wl_event_exists(NULL, "function/function_call");
}

uint64_t wl_grace_ns(const struct wl_trace_options *options)
{
	uint64_t ns = options->grace_ns;

	if (!ns && options->threshold_ns)
		ns = WL_MIN(options->threshold_ns / GRACES_PER_THRESHOLD, LONGEST_USUAL_GRACE_NS);
	else if (!ns)
		ns = USUAL_GRACE_NS;
	return WL_MAX(ns, WL_SHORTEST_GRACE_NS) / NS_PER_US * NS_PER_US;
}

bool wl_gates_events(const struct wl_trace_options *options)
{
	return options->detail == WL_DETAIL_LATE && !options->needs_history;
}

const char *wl_gate_name(const struct wl_trace_options *options)
{
	if (options->detail != WL_DETAIL_LATE)
		return NULL;
	return wl_gates_events(options) ? "all" : "calls";
}

int wl_watcher_prepare(const struct wl_instance *instance, const struct wl_trace_options *options,
		       struct wl_error *error)
{
	uint64_t grace_ns = wl_grace_ns(options);
	const struct {
		const char *file;
		uint64_t value;
	} settings[] = {
		{ "late/grace_us", grace_ns / NS_PER_US },
		{ "late/timeout_us", (grace_ns + NS_PER_S) / NS_PER_US },
		{ "late/max_tasks", MOST_TASKS },
		{ "late/rt_only", options->rt_only },
		{ "late/stacks", 1 },
		{ "late/call_burst",
		  WL_MAX(WL_MIN(grace_ns / GRACE_NS_PER_CALL, MOST_CALLS), FEWEST_CALLS) },
	};
	int ret = 0;

	if (options->detail != WL_DETAIL_LATE)
		return 0;
	if (!wl_has_watcher())
		return wl_fail(error, ENOTSUP,
			       "this kernel cannot record only while a task is late; use --detail "
			       "events or calls, or " WL_WATCHER_REMEDY);
	for (size_t i = 0; !ret && i < ARRAY_SIZE(settings); i++)
		ret = wl_instance_write(instance, settings[i].file, error, "%" PRIu64,
					settings[i].value);
	return ret ?: wl_instance_write(instance, "late/gate", error, "%s", wl_gate_name(options));
}

int wl_watcher_add_tid(const struct wl_instance *instance, int tid, struct wl_error *error)
{
	int ret = wl_instance_write(instance, "late/tasks", error, "%d", tid);

	/* The kernel counts the tasks for which it has no room. */
	return ret == -ESRCH || ret == -ENOSPC ? 0 : ret;
}

int wl_watcher_add_name(const struct wl_instance *instance, const char *glob,
			struct wl_error *error)
{
	/* A line is one entry, and no name is empty. */
	if (!glob[0] || strchr(glob, '\n'))
		return 0;
	return wl_instance_write(instance, "late/tasks", error, "%s", glob);
}

char *wl_watcher_stats(const struct wl_instance *instance)
{
	return wl_instance_read(instance, "late/stats");
}
