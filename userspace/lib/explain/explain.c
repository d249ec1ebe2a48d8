// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/explain.h"

#include <errno.h>

#include "explain/finish.h"
#include "explain/hindsight.h"
#include "explain/patterns.h"
#include "explain/phases.h"
#include "explain/pick.h"
#include "explain/quota_users.h"
#include "explain/replay.h"

/* So many of the worst windows are compared, to tell a pattern from an accident. */
#define PATTERN_WINDOWS 40
/* Fewer, where those that are not shown would hold more events than this. */
#define PATTERN_EVENTS 250000

static int replay_plan(struct wl_replay_job *job, struct wl_tally *tallies, size_t count,
		       struct wl_error *error)
{
	int ret = wl_replay(job, error), changed = wl_hindsight_apply(job->plan);

	if (!changed)
		changed = !!job->plan->raised.count;
	if (ret || changed <= 0)
		return ret ?: changed ? wl_fail_memory(error) : 0;
	for (size_t i = 0; i < count; i++) {
		wl_tally_free(&tallies[i]);
		wl_window_clear(tallies[i].window);
	}
	wl_plan_sort(job->plan);
	ret = wl_find_quota_users(job->plan, job->tracker, error);
	if (ret)
		return ret;
	job->is_first = false;
	return wl_replay(job, error);
}

/* The windows after the first @ranked are typical ones. */
static int explain_windows(struct wl_tracker *tracker, const struct wl_explain_options *options,
			   size_t ranked, struct wl_explanation *explanation,
			   struct wl_error *error)
{
	size_t count = explanation->windows.count;
	struct wl_tally *tallies = calloc(count + 1, sizeof(*tallies));
	struct wl_ranges ranges = { 0 };
	struct wl_plan plan = { 0 };
	struct wl_replay_job job = { .tracker = tracker,
				     .plan = &plan,
				     .ranges = &ranges,
				     .paths = &explanation->paths,
				     .is_first = true };
	int ret;

	if (!tallies)
		return wl_fail_memory(error);
	for (size_t i = 0; i < count; i++) {
		tallies[i].window = &explanation->windows.items[i];
		tallies[i].shown = i < options->top || i >= ranked;
	}
	ret = wl_plan_phases(tracker, tallies, count, options->ranking.chain, &plan, error);
	if (!ret && wl_plan_ranges(tallies, count, tracker->trace, &ranges))
		ret = wl_fail_memory(error);
	if (!ret)
		ret = replay_plan(&job, tallies, count, error);
	for (size_t i = 0; i < count; i++) {
		if (!ret && wl_finish_window(&tallies[i], tracker->trace, job.event_cost_ns))
			ret = wl_fail_memory(error);
		wl_tally_free(&tallies[i]);
	}
	explanation->has_stacks = job.has_stacks;
	explanation->calls = job.calls;
	wl_vec_free(&ranges.list);
	wl_plan_free(&plan);
	free(tallies);
	return ret;
}

static void drop_windows(struct wl_explanation *explanation, size_t kept)
{
	while (explanation->windows.count > kept)
		wl_window_free(&explanation->windows.items[--explanation->windows.count]);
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

static const struct wl_window *typical_among(const struct wl_window *windows, size_t count,
					     const struct wl_window *window)
{
	for (size_t i = 0; window->typical_start_ns && i < count; i++)
		if (windows[i].task.tid == window->task.tid &&
		    windows[i].start_ns == window->typical_start_ns)
			return &windows[i];
	return NULL;
}

const struct wl_window *wl_typical_window(const struct wl_explanation *explanation,
					  const struct wl_window *window)
{
	return typical_among(explanation->typical.items, explanation->typical.count, window);
}

/* The median cycle or span of each task is explained too, after the @ranked windows. */
static int add_typical_windows(struct wl_explanation *explanation, size_t ranked)
{
	for (size_t i = 0; i < ranked; i++) {
		const struct wl_window *window = &explanation->windows.items[i];
		struct wl_window typical = *window;

		if (!window->typical_start_ns ||
		    typical_among(explanation->windows.items + ranked,
				  explanation->windows.count - ranked, window))
			continue;
		typical.start_ns = typical.runnable_ns = window->typical_start_ns;
		typical.duration_ns = window->typical_ns;
		typical.end_ns = typical.start_ns + typical.duration_ns;
		typical.open = false;
		if (!wl_vec_add(&explanation->windows))
			return -ENOMEM;
		explanation->windows.items[explanation->windows.count - 1] = typical;
	}
	return 0;
}

static int compare_with_typical(struct wl_explanation *explanation, size_t ranked)
{
	while (explanation->windows.count > ranked) {
		struct wl_window *slot = wl_vec_add(&explanation->typical);

		if (!slot)
			return -ENOMEM;
		*slot = explanation->windows.items[--explanation->windows.count];
	}
	wl_vec_for_each(window, &explanation->windows) {
		const struct wl_window *typical = wl_typical_window(explanation, window);

		if (typical)
			wl_compare_windows(window, typical);
	}
	return 0;
}

static void find_real_window(struct wl_explanation *explanation)
{
	uint64_t best_ns = 0;

	if (!explanation->windows.count || !wl_window_is_mostly_tracer(explanation->windows.items))
		return;
	wl_vec_for_each(window, &explanation->windows) {
		if (wl_window_is_mostly_tracer(window) ||
		    window->duration_ns - window->tracer_ns <= best_ns)
			continue;
		best_ns = window->duration_ns - window->tracer_ns;
		explanation->real = (struct wl_aside){ window->task, window->start_ns,
						       window->duration_ns, window->typical_ns };
	}
}

static int set_runners_up_apart(struct wl_explanation *explanation, size_t shown)
{
	while (explanation->windows.count > shown) {
		struct wl_window *slot = wl_vec_add(&explanation->runners_up);

		if (!slot)
			return -ENOMEM;
		*slot = explanation->windows.items[--explanation->windows.count];
	}
	return 0;
}

static int explain_picked(struct wl_tracker *tracker, const struct wl_explain_options *options,
			  struct wl_explanation *explanation, struct wl_error *error)
{
	size_t ranked;
	int ret;

	drop_windows(explanation, affordable_windows(tracker->trace, explanation, options->top));
	ranked = explanation->windows.count;
	if (add_typical_windows(explanation, ranked))
		return wl_fail_memory(error);
	ret = explain_windows(tracker, options, ranked, explanation, error);
	if (ret)
		return ret;
	if (compare_with_typical(explanation, ranked))
		return wl_fail_memory(error);
	find_real_window(explanation);
	if (wl_find_patterns(explanation) || set_runners_up_apart(explanation, options->top))
		return wl_fail_memory(error);
	return 0;
}

int wl_explain(struct wl_trace *trace, const struct wl_explain_options *options,
	       struct wl_explanation *explanation, struct wl_error *error)
{
	size_t count = options->at_ns == WL_UNKNOWN && !options->no_runners_up ?
			       WL_MAX(options->top, PATTERN_WINDOWS) :
			       options->top;
	struct wl_finder finder;
	int ret = wl_finder_init(&finder, trace, options->selection, &options->ranking);

	*explanation = (struct wl_explanation){ .marker_ns = WL_UNKNOWN };
	if (ret)
		ret = wl_fail_memory(error);
	else
		ret = wl_pick_windows(&finder, options, count, explanation, error);
	explanation->has_timers = trace->kinds & WL_KIND(WL_TIMER_ENTRY);
	if (!ret)
		ret = explain_picked(&finder.tracker, options, explanation, error);
	explanation->function_table = finder.tracker.functions;
	finder.tracker.functions = NULL;
	wl_finder_free(&finder);
	return ret;
}

void wl_explanation_free(struct wl_explanation *explanation)
{
	drop_windows(explanation, 0);
	wl_vec_free(&explanation->windows);
	wl_vec_for_each(window, &explanation->runners_up)
		wl_window_free(window);
	wl_vec_free(&explanation->runners_up);
	wl_vec_for_each(window, &explanation->typical)
		wl_window_free(window);
	wl_vec_free(&explanation->typical);
	wl_vec_free(&explanation->patterns);
	wl_functions_free(explanation->function_table);
	explanation->function_table = NULL;
	wl_paths_free(&explanation->paths);
	wl_arena_free(&explanation->arena);
}
