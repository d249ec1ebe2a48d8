// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/focus.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "model/markers.h"
#include "state/thresholds.h"

static int note_marker(const struct wl_event *event, void *context)
{
	struct wl_explanation *explanation = context;

	if (event->kind != WL_MARKER ||
	    wl_marker_is_annotation(event->marker.text, event->marker.length))
		return 0;
	explanation->marker_ns = event->ts_ns;
	explanation->marker =
		wl_arena_string(&explanation->arena, event->marker.text, event->marker.length);
	return explanation->marker ? 0 : -ENOMEM;
}

/* A recording that a marker froze is about what came just before the marker. */
static int look_before_marker(struct wl_trace *trace, struct wl_focus *focus,
			      struct wl_explanation *explanation, struct wl_error *error)
{
	struct wl_query query = { .kinds = WL_KIND(WL_MARKER) };
	int ret = wl_trace_walk(trace, &query, note_marker, explanation, error);

	if (explanation->marker) {
		focus->time.to = explanation->marker_ns;
		focus->time.from = focus->time.to - WL_MIN(focus->time.to, WL_MARKER_REACH_NS);
	}
	return ret;
}

/* "TID:START_NS:END_NS". A window that was open ends with the last event, before END_NS. */
static void read_catch(const char *text, struct wl_focus *focus)
{
	uint64_t start_ns, end_ns;
	int tid;

	if (sscanf(text, "%9d:%" SCNu64 ":%" SCNu64, &tid, &start_ns, &end_ns) != 3)
		return;
	focus->caught_tid = tid;
	focus->caught_ns = strstr(text, ":open") ? start_ns + (end_ns - start_ns) / 2 : end_ns - 1;
}

int wl_find_focus(struct wl_trace *trace, const struct wl_explain_options *options,
		  struct wl_focus *focus, struct wl_explanation *explanation,
		  struct wl_error *error)
{
	const char *frozen_by = wl_trace_fact(trace, WL_FACT_FROZEN_BY);
	const char *caught = wl_trace_fact(trace, WL_FACT_CAUGHT);
	uint64_t at_ns = options->at_ns;

	*focus = (struct wl_focus){ .time = { 0, UINT64_MAX }, .caught_tid = WL_NO_TID };
	if (at_ns != WL_UNKNOWN) {
		/* Timestamps are copied to the microsecond: such a one stands for all of it. */
		focus->time =
			(struct wl_range){ at_ns, at_ns + (at_ns % NS_PER_US ? 0 : NS_PER_US - 1) };
		return 0;
	}
	if (options->whole)
		return 0;
	if (caught)
		read_catch(caught, focus);
	if (options->stretch.to || !frozen_by || strcmp(frozen_by, "marker") != 0)
		return 0;
	return look_before_marker(trace, focus, explanation, error);
}

static int find_only_task(const struct wl_tracker *tracker, struct wl_range stretch,
			  const struct wl_task **found, struct wl_error *error)
{
	*found = NULL;
	wl_vec_for_each(each, &tracker->tasks) {
		const struct wl_task *task = *each;

		if (!task->selected || (task->state == WL_DEAD && task->since_ns <= stretch.from))
			continue;
		if (*found && (*found)->id.tid != task->id.tid)
			return wl_fail(
				error, EINVAL,
				"--from and --to explain one thread, but several are chosen; "
				"say which, such as --task %d or --task %d",
				(*found)->id.tid, task->id.tid);
		*found = *found ?: task;
	}
	return *found ? 0 : wl_fail(error, ESRCH, "that task had ended before --from");
}

int wl_focus_on_stretch(const struct wl_tracker *tracker, struct wl_range stretch,
			struct wl_explanation *explanation, struct wl_error *error)
{
	const struct wl_trace *trace = tracker->trace;
	uint64_t first_ns = WL_MAX(trace->first_ns, trace->source->covered_from_ns);
	const struct wl_task *task;
	struct wl_window *window;
	int ret = find_only_task(tracker, stretch, &task, error);

	if (ret || !task)
		return ret;
	stretch.from = WL_MAX(stretch.from, first_ns);
	stretch.to = WL_MIN(stretch.to, task->state == WL_DEAD ? task->since_ns : trace->last_ns);
	if (stretch.from >= stretch.to)
		return wl_fail(error, ERANGE,
			       "--from and --to lie outside the trace, which covers %" PRIu64
			       ".%06" PRIu64 " to %" PRIu64 ".%06" PRIu64,
			       first_ns / NS_PER_S, first_ns % NS_PER_S / NS_PER_US,
			       trace->last_ns / NS_PER_S, trace->last_ns % NS_PER_S / NS_PER_US);
	window = wl_vec_add(&explanation->windows);
	if (!window)
		return wl_fail_memory(error);
	*window = (struct wl_window){ .kind = WL_SPAN,
				      .task = task->id,
				      .start_ns = stretch.from,
				      .end_ns = stretch.to,
				      .duration_ns = stretch.to - stretch.from,
				      .runnable_ns = stretch.from,
				      .cpu = -1,
				      .prio = task->priority.base,
				      .base_prio = task->priority.base };
	explanation->count = 1;
	explanation->is_chosen = true;
	explanation->worst = (struct wl_aside){ task->id, stretch.from, window->duration_ns, 0 };
	return 0;
}
