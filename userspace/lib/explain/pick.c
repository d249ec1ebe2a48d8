// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/pick.h"

#include <errno.h>

#include "explain/focus.h"
#include "explain/reported.h"
#include "explain/shortlist.h"
#include "explain/usual.h"
#include "model/markers.h"
#include "state/counted.h"
#include "state/thresholds.h"

/* Among a machine's tasks, so many have notes. Those that were asked for always do. */
#define MAX_NOTES 2048

/* What puts a window before longer ones. Each counts for more than all before it. */
enum rank {
	REAL_TIME = 1 << 0,
	CHOSEN = 1 << 1,
	OVER_MAX = 1 << 2,
};

/* A task's data in the tracker. */
struct notes {
	struct wl_usual usual;
	/* A thread takes its name after it first runs, so the worst of an unselected one is kept.
	 */
	struct wl_candidate *kept;
};

struct picker {
	struct wl_finder *finder;
	const struct wl_explain_options *options;
	struct wl_explanation *explanation;
	struct wl_focus focus;
	struct wl_shortlist shortlist;
	bool rt_first;
	bool own_choice; /* the user has chosen tasks */
	struct wl_candidate marker_cycle;
	struct wl_aside real_time_block;
	size_t note_count;
	bool lost_in_stretch;
};

static void keep_longer(struct wl_aside *aside, const struct wl_task *task, uint64_t start_ns,
			uint64_t end_ns)
{
	if (end_ns - start_ns > aside->ns)
		*aside = (struct wl_aside){ task->id, start_ns, end_ns - start_ns, 0 };
}

static bool touches(const struct wl_bounds *bounds, struct wl_range time)
{
	return bounds->start_ns <= time.to && bounds->end_ns >= time.from;
}

static unsigned int rank_of(const struct picker *picker, const struct wl_task *task,
			    const struct wl_bounds *bounds)
{
	const struct wl_focus *focus = &picker->focus;
	unsigned int rank = picker->rt_first && wl_is_real_time(bounds->base_prio) ? REAL_TIME : 0;

	/* A new thread has its parent's policy, which it may drop as soon as it runs. */
	if (bounds->wait && bounds->wait->is_first && wl_bounds_ns(bounds) < WL_WORTH_A_LINE_NS)
		rank = 0;
	if (task->id.tid == focus->caught_tid &&
	    touches(bounds, (struct wl_range){ focus->caught_ns, focus->caught_ns }))
		rank |= CHOSEN;
	/* Among those that fail, the longest is the one that the check names. */
	if (picker->options->has_max && wl_bounds_ns(bounds) > picker->options->max_ns)
		rank = OVER_MAX;
	return rank;
}

static int offer(struct picker *picker, const struct wl_task *task, const struct wl_bounds *bounds,
		 unsigned int rank, struct wl_candidate **added)
{
	struct wl_explanation *explanation = picker->explanation;

	if (!touches(bounds, picker->focus.time) &&
	    (rank < OVER_MAX || picker->options->at_ns != WL_UNKNOWN))
		return 0;
	if (!wl_is_real_time(bounds->base_prio))
		keep_longer(&explanation->other, task, bounds->start_ns, bounds->end_ns);
	return wl_shortlist_offer(&picker->shortlist, task, bounds, rank, added);
}

static int count_window(struct picker *picker, const struct wl_task *task,
			const struct wl_bounds *bounds)
{
	struct wl_explanation *explanation = picker->explanation;
	const struct wl_wait *wait = bounds->wait;

	explanation->count++;
	explanation->has_real_time |= wl_is_real_time(bounds->base_prio);
	keep_longer(&explanation->worst, task, bounds->start_ns, bounds->end_ns);
	if (bounds->kind == WL_DELAY && wait && wl_wait_is_block(wait)) {
		keep_longer(&explanation->block, task, wait->out_ns, wait->end_ns);
		if (wl_is_real_time(bounds->base_prio))
			keep_longer(&picker->real_time_block, task, wait->out_ns, wait->end_ns);
	}
	return offer(picker, task, bounds, rank_of(picker, task, bounds), NULL);
}

static int keep_for_later(struct picker *picker, const struct wl_task *task, struct notes *notes,
			  const struct wl_bounds *bounds)
{
	if (notes->kept && wl_bounds_ns(&notes->kept->bounds) >= wl_bounds_ns(bounds))
		return 0;
	if (!notes->kept)
		notes->kept = wl_arena_zalloc(&picker->finder->tracker.arena, sizeof(*notes->kept));
	if (!notes->kept)
		return -ENOMEM;
	wl_candidate_set(notes->kept, task, bounds);
	return 0;
}

static bool deserves_notes(const struct picker *picker, const struct wl_task *task,
			   const struct wl_bounds *bounds)
{
	const struct wl_selection *selection = picker->options->selection;

	return picker->note_count < MAX_NOTES || (!task->selected && task->has_parents_name) ||
	       wl_is_real_time(bounds->base_prio) ||
	       (task->selected && selection && !wl_selection_is_all(selection));
}

static int on_window(struct wl_task *task, const struct wl_bounds *bounds, void *context)
{
	struct picker *picker = context;
	struct wl_explanation *explanation = picker->explanation;
	const struct wl_ranking *ranking = &picker->options->ranking;
	bool ranked = wl_ranks(ranking, bounds->kind);
	struct notes *notes = task->data;

	if (bounds->by_marker && bounds->end_ns == explanation->marker_ns && !ranked &&
	    (task->selected || !picker->own_choice))
		wl_candidate_set(&picker->marker_cycle, task, bounds);
	if (!task->selected && !ranked)
		return 0;
	if (!notes && deserves_notes(picker, task, bounds)) {
		notes = task->data =
			wl_arena_zalloc(&picker->finder->tracker.arena, sizeof(*notes));
		picker->note_count++;
		if (!notes)
			return -ENOMEM;
	}
	if (!task->selected)
		return notes ? keep_for_later(picker, task, notes, bounds) : 0;
	if (notes && wl_usual_add(&notes->usual, bounds, ranking->cycles || explanation->marker))
		return -ENOMEM;
	if (!ranked && bounds->wait)
		keep_longer(&explanation->delay, task, bounds->start_ns, bounds->end_ns);
	return ranked ? count_window(picker, task, bounds) : 0;
}

static int on_marker(struct picker *picker, const struct wl_event *event)
{
	struct wl_marker marker = wl_marker_read(event->marker.text, event->marker.length);
	struct wl_tracker *tracker = &picker->finder->tracker;
	const struct wl_task *task = wl_tracker_task(tracker, event->tid);
	struct wl_candidate *added = NULL;
	struct wl_bounds bounds;

	if (marker.kind != WL_MARKS_LATENCY || !task || (!task->selected && picker->own_choice) ||
	    !wl_ranks(&picker->options->ranking, WL_DELAY))
		return 0;
	if (!wl_reported_window(tracker->trace, task, marker.latency, event->ts_ns, &bounds) ||
	    bounds.start_ns < tracker->whole_from_ns) {
		wl_note(&tracker->trace->warnings,
			"a marker reports a latency, but the trace does not hold that window whole");
		return 0;
	}
	if (!wl_selection_counts(tracker->selection, bounds.base_prio))
		return 0;
	wl_shortlist_remove(&picker->shortlist, task, bounds.running_ns);
	keep_longer(&picker->explanation->worst, task, bounds.start_ns, bounds.end_ns);
	if (offer(picker, task, &bounds, WL_MAX(rank_of(picker, task, &bounds), CHOSEN), &added))
		return -ENOMEM;
	if (added)
		added->reported = true;
	return 0;
}

static int on_event(const struct wl_event *event, void *context)
{
	struct picker *picker = context;

	if (unlikely(event->kind == WL_MARKER) && on_marker(picker, event))
		return -ENOMEM;
	if (unlikely(event->kind == WL_LOST))
		picker->lost_in_stretch |= event->ts_ns < picker->options->stretch.to &&
					   event->lost.until_ns > picker->options->stretch.from;
	return wl_finder_feed(event, picker->finder);
}

/* An open delay is only mentioned, unless it is the one that was caught or that fails the check. */
static int offer_open(struct picker *picker, const struct wl_task *task)
{
	struct wl_bounds bounds;
	struct wl_wait wait;
	unsigned int rank;

	if (!wl_finder_open(picker->finder, task, &bounds, &wait))
		return 0;
	rank = rank_of(picker, task, &bounds);
	keep_longer(&picker->explanation->open, task, bounds.start_ns, bounds.end_ns);
	return bounds.wait && rank < CHOSEN ? 0 : offer(picker, task, &bounds, rank, NULL);
}

static int offer_leftovers(struct picker *picker)
{
	wl_vec_for_each(each, &picker->finder->tracker.tasks) {
		const struct wl_task *task = *each;
		const struct notes *notes = task->data;

		if (!task->selected)
			continue;
		if (notes && notes->kept) {
			struct wl_bounds bounds = notes->kept->bounds;

			bounds.wait = notes->kept->has_wait ? &notes->kept->wait : NULL;
			bounds.name = notes->kept->name;
			if (count_window(picker, task, &bounds))
				return -ENOMEM;
		}
		if (offer_open(picker, task))
			return -ENOMEM;
	}
	return 0;
}

/* A marker is more often about a cycle that overran than about the delay that began it. */
static int offer_marker_cycle(struct picker *picker)
{
	const struct wl_candidate *cycle = &picker->marker_cycle;
	const struct wl_candidate *first = picker->shortlist.best.items;

	if (!cycle->task || picker->options->ranking.span ||
	    (first &&
	     (first->rank >= CHOSEN ||
	      wl_bounds_ns(&cycle->bounds) <= WL_FAR_TIMES * wl_bounds_ns(&first->bounds))))
		return 0;
	return wl_shortlist_offer(&picker->shortlist, cycle->task, &cycle->bounds, CHOSEN, NULL);
}

/* The late waits of a gated trace are no measure of the usual one. */
static int count_all_waits(const struct wl_tracker *tracker, int tid, struct wl_usual *usual)
{
	struct wl_counted counted;

	if (!tracker->gated)
		return 0;
	if (!wl_counted_find(tracker->trace, tid, &counted))
		counted.buckets = "";
	return wl_counted_histogram(&counted, &usual->delays);
}

static int add_windows(struct picker *picker)
{
	struct wl_explanation *explanation = picker->explanation;

	wl_vec_for_each(candidate, &picker->shortlist.best) {
		struct notes *notes = candidate->task->data;
		struct wl_window *window;

		if (!candidate->task->selected && !(candidate->rank & CHOSEN))
			continue;
		window = wl_vec_add(&explanation->windows);
		if (!window)
			return -ENOMEM;
		*window = wl_candidate_window(candidate);
		if (notes &&
		    count_all_waits(&picker->finder->tracker, window->task.tid, &notes->usual))
			return -ENOMEM;
		if (notes)
			wl_usual_describe(&notes->usual, window);
		explanation->is_chosen |= candidate->rank >= CHOSEN;
	}
	return 0;
}

/* Among all of a machine's tasks, or among a program's helpers, some cycle is always long. */
static void mention_unranked(struct picker *picker)
{
	struct wl_explanation *explanation = picker->explanation;
	const struct wl_selection *selection = picker->options->selection;
	const struct wl_window *first = explanation->windows.items;
	bool only_first = !selection || wl_selection_is_all(selection);
	bool only_rt = picker->rt_first && first && wl_is_real_time(first->base_prio);

	explanation->is_rt_first = only_rt;
	if (only_rt)
		explanation->block = picker->real_time_block;
	wl_vec_for_each(each, &picker->finder->tracker.tasks) {
		const struct wl_task *task = *each;
		const struct notes *notes = task->data;

		if (first && task->selected && notes && (!only_rt || notes->usual.real_time) &&
		    (!only_first || task->id.tid == first->task.tid))
			wl_usual_mention(&notes->usual, &task->id, explanation);
	}
}

/* So that --max has the waits that were too short to be recorded, or were overwritten. */
static void take_counted_worst(const struct picker *picker)
{
	const struct wl_tracker *tracker = &picker->finder->tracker;
	struct wl_explanation *explanation = picker->explanation;
	struct wl_counted counted;

	wl_vec_for_each(fact, &tracker->trace->facts) {
		const struct wl_task *task = wl_counted_parse(fact, &counted) ?
						     wl_tracker_task(tracker, counted.task.tid) :
						     NULL;

		if (task && task->selected)
			keep_longer(&explanation->worst, task, 0, counted.max_ns);
	}
}

static int finish(struct picker *picker, struct wl_error *error)
{
	if (picker->lost_in_stretch)
		return wl_fail(
			error, ENODATA,
			"the trace lost events between --from and --to; `whylate stream` shows "
			"where");
	if (picker->options->stretch.to)
		return wl_focus_on_stretch(&picker->finder->tracker, picker->options->stretch,
					   picker->explanation, error);
	if (offer_leftovers(picker) || offer_marker_cycle(picker) || add_windows(picker))
		return wl_fail_memory(error);
	mention_unranked(picker);
	if (wl_ranks(&picker->options->ranking, WL_DELAY))
		take_counted_worst(picker);
	return 0;
}

static int ignore_window(struct wl_task *task, const struct wl_bounds *bounds, void *context)
{
	(void)task;
	(void)bounds;
	(void)context;
	return 0;
}

int wl_pick_windows(struct wl_finder *finder, const struct wl_explain_options *options,
		    size_t count, struct wl_explanation *explanation, struct wl_error *error)
{
	const struct wl_selection *selection = options->selection;
	struct picker picker = {
		.finder = finder,
		.options = options,
		.explanation = explanation,
		.shortlist.limit = count,
		.rt_first = wl_selection_is_rt_first(selection),
		.own_choice = selection && !selection->recorded && !wl_selection_is_all(selection),
	};
	struct wl_trace *trace = finder->tracker.trace;
	struct wl_query query;
	int ret = wl_find_focus(trace, options, &picker.focus, explanation, error);

	finder->all_kinds = true;
	finder->on_window = options->stretch.to ? ignore_window : on_window;
	finder->context = &picker;
	query = wl_finder_query(finder);
	query.again = true;
	if (!ret)
		ret = wl_finder_finish(
			finder, wl_trace_walk(trace, &query, on_event, &picker, error), error);
	if (!ret)
		ret = finish(&picker, error);
	wl_vec_for_each(task, &finder->tracker.tasks)
		if ((*task)->data)
			wl_usual_free(&((struct notes *)(*task)->data)->usual);
	wl_tracker_rewind(&finder->tracker);
	wl_vec_free(&picker.shortlist.best);
	return ret;
}
