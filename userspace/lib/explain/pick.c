// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/pick.h"

#include <errno.h>
#include <string.h>

/* A marker reports trouble that happened at most this long before it. */
#define MARKER_REACH_NS NS_PER_S

struct candidate {
	const struct wl_task *task;
	struct wl_wait wait;
	uint64_t ns;
};

struct picker {
	struct wl_tracker *tracker;
	struct wl_explanation *explanation;
	bool blocked;
	struct wl_range span;	       /* a window must touch it */
	WL_VEC(struct candidate) best; /* worst first */
	size_t count;
};

static void keep_longer(struct wl_aside *aside, const struct wl_task *task, uint64_t start_ns,
			uint64_t ns)
{
	if (ns > aside->ns)
		*aside = (struct wl_aside){ task->id, start_ns, ns };
}

static int offer(struct picker *picker, const struct wl_task *task, const struct wl_wait *wait)
{
	struct wl_explanation *explanation = picker->explanation;
	uint64_t start_ns = wl_wait_start_ns(wait, picker->blocked), ns = wait->end_ns - start_ns;
	size_t place = picker->best.count;

	explanation->waits++;
	keep_longer(&explanation->worst, task, start_ns, ns);
	if (!picker->blocked && wl_wait_is_block(wait))
		keep_longer(&explanation->block, task, wait->out_ns, wait->end_ns - wait->out_ns);
	if (start_ns > picker->span.to || wait->end_ns < picker->span.from)
		return 0;
	while (place && picker->best.items[place - 1].ns < ns)
		place--;
	if (place == picker->count)
		return 0;
	if (picker->best.count < picker->count && !wl_vec_add(&picker->best))
		return -ENOMEM;
	memmove(&picker->best.items[place + 1], &picker->best.items[place],
		(picker->best.count - 1 - place) * sizeof(struct candidate));
	picker->best.items[place] = (struct candidate){ task, *wait, ns };
	return 0;
}

/* A thread takes its name after it first runs, so the worst wait of an unselected one is kept. */
static int on_wait(struct wl_task *task, const struct wl_wait *wait, void *context)
{
	struct picker *picker = context;
	struct wl_wait *kept = task->data;

	if (task->selected)
		return offer(picker, task, wait);
	if (kept && kept->end_ns - wl_wait_start_ns(kept, picker->blocked) >=
			    wait->end_ns - wl_wait_start_ns(wait, picker->blocked))
		return 0;
	if (!kept)
		task->data = kept = wl_arena_zalloc(&picker->tracker->arena, sizeof(*kept));
	if (!kept)
		return -ENOMEM;
	*kept = *wait;
	return 0;
}

static int finish(struct picker *picker)
{
	struct wl_tracker *tracker = picker->tracker;

	wl_vec_for_each(each, &tracker->tasks) {
		const struct wl_task *task = *each;
		uint64_t open_ns = wl_open_delay_ns(tracker, task, picker->blocked);

		if (!task->selected)
			continue;
		if (task->data && offer(picker, task, task->data))
			return -ENOMEM;
		keep_longer(&picker->explanation->open, task, tracker->trace->last_ns - open_ns,
			    open_ns);
	}
	wl_vec_for_each(candidate, &picker->best) {
		struct wl_window *window;

		if (!candidate->task->selected)
			continue;
		window = wl_vec_add(&picker->explanation->windows);
		if (!window)
			return -ENOMEM;
		window->task = candidate->task->id;
		window->wait = candidate->wait;
		window->duration_ns = candidate->ns;
		window->start_ns = candidate->wait.end_ns - candidate->ns;
		window->blocked = picker->blocked && wl_wait_is_block(&candidate->wait);
	}
	return 0;
}

static int note_marker(const struct wl_event *event, void *context)
{
	struct wl_explanation *explanation = context;

	if (event->kind != WL_MARKER)
		return 0;
	explanation->marker_ns = event->ts_ns;
	explanation->marker =
		wl_arena_string(&explanation->arena, event->marker.text, event->marker.length);
	return explanation->marker ? 0 : -ENOMEM;
}

/* A recording that a marker froze is about what came just before the marker. */
static int look_before_marker(struct picker *picker, struct wl_error *error)
{
	struct wl_explanation *explanation = picker->explanation;
	struct wl_query query = { .kinds = WL_KIND(WL_MARKER) };
	struct wl_trace *trace = picker->tracker->trace;
	const char *frozen_by = wl_trace_fact(trace, WL_FACT_FROZEN_BY);
	int ret;

	if (!frozen_by || strcmp(frozen_by, "marker") != 0)
		return 0;
	ret = wl_trace_walk(trace, &query, note_marker, explanation, error);
	if (explanation->marker) {
		picker->span.to = explanation->marker_ns;
		picker->span.from = picker->span.to - WL_MIN(picker->span.to, MARKER_REACH_NS);
	}
	return ret;
}

int wl_pick_windows(struct wl_tracker *tracker, const struct wl_explain_options *options,
		    size_t count, struct wl_explanation *explanation, struct wl_error *error)
{
	struct picker picker = { .tracker = tracker,
				 .explanation = explanation,
				 .blocked = options->blocked,
				 .span = { 0, UINT64_MAX },
				 .count = count };
	int ret = 0;

	/* Timestamps are copied to the microsecond: such a one stands for all of it. */
	if (options->at_ns != WL_UNKNOWN)
		picker.span = (struct wl_range){
			options->at_ns,
			options->at_ns + (options->at_ns % NS_PER_US ? 0 : NS_PER_US - 1)
		};
	else
		ret = look_before_marker(&picker, error);
	tracker->on_wait = on_wait;
	tracker->context = &picker;
	if (!ret)
		ret = wl_tracker_run(tracker, error);
	if (!ret && finish(&picker))
		ret = wl_fail_memory(error);
	wl_tracker_rewind(tracker);
	wl_vec_free(&picker.best);
	return ret;
}
