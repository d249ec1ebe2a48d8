// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/explain.h"

#include <errno.h>

#include "explain/pick.h"
#include "explain/replay.h"

/* So many of the worst windows are compared, to tell a pattern from an accident. */
#define PATTERN_WINDOWS 40
/* Fewer, where those that are not shown would hold more events than this. */
#define PATTERN_EVENTS 250000

const char *wl_cause_name(enum wl_cause cause)
{
	static const char *const names[] = {
		[WL_CAUSE_BLOCKED] = "blocked",
		[WL_CAUSE_HARDIRQ] = "hardirq",
		[WL_CAUSE_SOFTIRQ] = "softirq",
		[WL_CAUSE_IRQS_OFF] = "irqs-off",
		[WL_CAUSE_THROTTLED] = "throttled",
		[WL_CAUSE_IDLE_EXIT] = "idle-exit",
		[WL_CAUSE_SCHEDULER] = "scheduler",
		[WL_CAUSE_HIGHER_PRIORITY] = "higher-priority",
		[WL_CAUSE_PREEMPT_OFF] = "preempt-off",
		[WL_CAUSE_RUN_QUEUE] = "run-queue",
		[WL_CAUSE_UNKNOWN] = "unknown",
	};

	return names[cause];
}

/* How much of a path's outer end is known depends on how early the replay met it. */
static bool same_path(const struct wl_path *a, const struct wl_path *b)
{
	if (!a || !b)
		return a == b;
	for (; a && b; a = a->caller, b = b->caller)
		if (a->function != b->function)
			return false;
	return true;
}

static int add_to_patterns(struct wl_explanation *explanation, const struct wl_window *window)
{
	const struct wl_share *share = &window->shares.items[0];
	/* A function that holds little of the cause does not mark the window. */
	const struct wl_path *path =
		share->function.self_ns >= share->ns / 2 ? share->function.path : NULL;
	struct wl_pattern *pattern;

	explanation->pattern_windows++;
	wl_vec_for_each(known, &explanation->patterns) {
		if (known->cause == share->cause && known->what == share->what &&
		    same_path(known->path, path)) {
			known->count++;
			return 0;
		}
	}
	pattern = wl_vec_add(&explanation->patterns);
	if (!pattern)
		return -ENOMEM;
	*pattern = (struct wl_pattern){ share->cause, path, share->what, 1, window->duration_ns };
	return 0;
}

static int by_count(const void *left, const void *right)
{
	const struct wl_pattern *a = left, *b = right;

	return a->count != b->count ? WL_ORDER(b->count, a->count) : WL_ORDER(b->max_ns, a->max_ns);
}

static int explain_windows(struct wl_tracker *tracker, size_t shown,
			   struct wl_explanation *explanation, struct wl_error *error)
{
	size_t count = explanation->windows.count;
	struct wl_tally *tallies = calloc(count + 1, sizeof(*tallies));
	struct wl_plan plan = { 0 };
	uint64_t event_cost_ns = 0;
	int ret;

	if (!tallies)
		return wl_fail_memory(error);
	for (size_t i = 0; i < count; i++) {
		tallies[i].window = &explanation->windows.items[i];
		tallies[i].shown = i < shown;
	}
	ret = wl_plan_stints(tracker, tallies, count, &plan, error);
	if (!ret)
		ret = wl_replay(tracker, &plan, explanation, &event_cost_ns, error);
	for (size_t i = 0; i < count; i++) {
		if (!ret && (wl_tally_finish(&tallies[i], event_cost_ns) ||
			     add_to_patterns(explanation, tallies[i].window)))
			ret = wl_fail_memory(error);
		wl_tally_free(&tallies[i]);
	}
	if (explanation->patterns.count)
		wl_sort(explanation->patterns.items + 1, explanation->patterns.count - 1,
			sizeof(struct wl_pattern), by_count);
	wl_vec_free(&plan.stints);
	free(tallies);
	return ret;
}

static void drop_windows(struct wl_explanation *explanation, size_t kept)
{
	while (explanation->windows.count > kept) {
		struct wl_window *window =
			&explanation->windows.items[--explanation->windows.count];

		wl_vec_free(&window->shares);
		wl_vec_free(&window->functions);
		wl_vec_free(&window->timeline);
		wl_vec_free(&window->holders);
	}
}

static size_t affordable_windows(const struct wl_trace *trace,
				 const struct wl_explanation *explanation, size_t shown)
{
	double cpu_ns = (double)(trace->last_ns - trace->first_ns) * WL_MAX(trace->source->cpus, 1);
	double left_ns = cpu_ns / (double)(trace->events + 1) * PATTERN_EVENTS;
	size_t count = shown;

	for (; count < explanation->windows.count; count++) {
		left_ns -= (double)explanation->windows.items[count].duration_ns;
		if (left_ns < 0 && trace->events > PATTERN_EVENTS)
			break;
	}
	return count;
}

int wl_explain(struct wl_trace *trace, const struct wl_explain_options *options,
	       struct wl_explanation *explanation, struct wl_error *error)
{
	size_t count =
		options->at_ns == WL_UNKNOWN ? WL_MAX(options->top, PATTERN_WINDOWS) : options->top;
	struct wl_tracker tracker;
	int ret = wl_tracker_init(&tracker, trace, options->selection);

	*explanation = (struct wl_explanation){ .marker_ns = WL_UNKNOWN };
	if (ret)
		ret = wl_fail_memory(error);
	else
		ret = wl_pick_windows(&tracker, options, count, explanation, error);
	explanation->has_timers = trace->kinds & WL_KIND(WL_TIMER_ENTRY);
	drop_windows(explanation, affordable_windows(trace, explanation, options->top));
	if (!ret)
		ret = explain_windows(&tracker, options->top, explanation, error);
	drop_windows(explanation, options->top);
	explanation->function_table = tracker.functions;
	tracker.functions = NULL;
	wl_tracker_free(&tracker);
	return ret;
}

void wl_explanation_free(struct wl_explanation *explanation)
{
	drop_windows(explanation, 0);
	wl_vec_free(&explanation->windows);
	wl_vec_free(&explanation->patterns);
	wl_functions_free(explanation->function_table);
	explanation->function_table = NULL;
	wl_paths_free(&explanation->paths);
	wl_arena_free(&explanation->arena);
}
