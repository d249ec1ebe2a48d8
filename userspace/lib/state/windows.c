// SPDX-License-Identifier: LGPL-2.1-or-later
#include "state/windows.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>

#include "base/text.h"
#include "model/markers.h"
#include "state/open_wait.h"
#include "state/thresholds.h"

/* Spans that match and lie deeper than this in others that match are not seen. */
#define MAX_NESTED_SPANS 8
/* Where cycles are not ranked, they are followed for so many tasks, and for real-time ones. */
#define MAX_UNRANKED_TASKS 4096

struct begun_span {
	struct wl_bounds bounds;
	unsigned int depth;
	char name[WL_SPAN_NAME_SIZE];
};

/* A thread's spans, from the outermost one that matches. */
struct begun_spans {
	unsigned int depth, count;
	struct begun_span matching[MAX_NESTED_SPANS];
};

const char *wl_window_kind_name(enum wl_window_kind kind)
{
	static const char *const names[] = {
		[WL_DELAY] = "delay", [WL_BLOCK] = "block", [WL_CYCLE] = "cycle", [WL_SPAN] = "span"
	};

	return names[kind];
}

void wl_ranking_add_recorded(struct wl_ranking *ranking, const struct wl_trace *trace)
{
	if (!ranking->blocked && !ranking->cycles && !ranking->span && !ranking->chain) {
		ranking->cycles = wl_trace_has_flag(trace, WL_FACT_CYCLES);
		ranking->span = wl_trace_fact(trace, WL_FACT_SPAN);
		ranking->chain = wl_trace_has_flag(trace, WL_FACT_CHAIN);
	}
	ranking->blocked |= wl_trace_is_about_block(trace);
}

static bool counts(const struct wl_finder *finder, const struct wl_bounds *bounds)
{
	return bounds->start_ns >= finder->tracker.whole_from_ns &&
	       wl_selection_counts(finder->tracker.selection, bounds->base_prio);
}

static int report(struct wl_finder *finder, struct wl_task *task, const struct wl_bounds *bounds)
{
	return counts(finder, bounds) ? finder->on_window(task, bounds, finder->context) : 0;
}

static bool wants(const struct wl_finder *finder, enum wl_window_kind kind)
{
	return finder->all_kinds || wl_ranks(&finder->ranking, kind);
}

static uint64_t due_ns(const struct wl_finder *finder, const struct wl_wait *wait)
{
	return finder->ranking.chain && !wl_wait_is_block(wait) ? wait->chain_ns : wait->due_ns;
}

static struct wl_bounds bounds_of_wait(const struct wl_finder *finder, const struct wl_wait *wait)
{
	bool block = finder->ranking.blocked && wl_wait_is_block(wait);

	return (struct wl_bounds){ .kind = block ? WL_BLOCK : WL_DELAY,
				   .start_ns = block ? wait->out_ns : due_ns(finder, wait),
				   .end_ns = wait->end_ns,
				   .runnable_ns = wait->runnable_ns,
				   .running_ns = wait->end_ns,
				   .cpu = wait->cpu,
				   .prio = wait->prio,
				   .base_prio = wait->base_prio,
				   .wait = wait };
}

static struct wl_bounds bounds_of_cycle(const struct wl_cycle *cycle, uint64_t end_ns)
{
	return (struct wl_bounds){ .kind = WL_CYCLE,
				   .start_ns = cycle->start_ns,
				   .end_ns = end_ns,
				   .runnable_ns = cycle->runnable_ns,
				   .running_ns = cycle->running_ns,
				   .cpu = cycle->cpu,
				   .prio = cycle->prio,
				   .base_prio = cycle->base_prio };
}

static int end_cycle(struct wl_finder *finder, struct wl_task *task, uint64_t end_ns,
		     bool by_marker)
{
	struct wl_bounds bounds = bounds_of_cycle(&wl_extras_of(task)->cycle, end_ns);

	if (!bounds.start_ns)
		return 0;
	task->extras->cycle.start_ns = 0;
	bounds.by_marker = by_marker;
	return end_ns != WL_UNKNOWN ? report(finder, task, &bounds) : 0;
}

/* Before 7.3, a task that arms an expired timer may still sleep until that has fired. */
static bool ends_cycle(const struct wl_task *task, const struct wl_wait *wait)
{
	const struct wl_cycle *cycle = &wl_extras_of(task)->cycle;

	return wl_wait_is_rest(wait) && !(cycle->start_ns && cycle->overrun_ns &&
					  wait->out_ns - cycle->overrun_ns <= WL_SCHEDULER_NS);
}

static int begin_cycle(struct wl_finder *finder, struct wl_task *task, struct wl_cycle cycle)
{
	if (!task->extras && !finder->ranking.cycles && !wl_is_real_time(cycle.base_prio) &&
	    finder->tracker.extras_count >= MAX_UNRANKED_TASKS)
		return 0;
	if (!wl_tracker_extras(&finder->tracker, task))
		return -ENOMEM;
	task->extras->cycle = cycle;
	return 0;
}

static struct wl_cycle cycle_after(const struct wl_finder *finder, const struct wl_wait *wait)
{
	return (struct wl_cycle){ .start_ns = due_ns(finder, wait),
				  .runnable_ns = wait->runnable_ns,
				  .running_ns = wait->end_ns,
				  .prio = wait->prio,
				  .base_prio = wait->base_prio,
				  .cpu = wait->cpu };
}

static __attribute__((flatten)) int on_wait(struct wl_task *task, const struct wl_wait *wait,
					    void *context)
{
	struct wl_finder *finder = context;
	struct wl_bounds bounds;

	/* What kind of sleep it was is sure only now: its stack follows the switch. */
	if (wants(finder, WL_CYCLE) && ends_cycle(task, wait)) {
		int ret = end_cycle(finder, task, wait->out_ns, false) ?:
				  begin_cycle(finder, task, cycle_after(finder, wait));

		if (ret)
			return ret;
	}
	if (!wants(finder, WL_DELAY))
		return 0;
	bounds = bounds_of_wait(finder, wait);
	return report(finder, task, &bounds);
}

/* A task that has overrun its period goes on to its next cycle without a sleep. */
static int on_timer_start(struct wl_finder *finder, struct wl_task *task,
			  const struct wl_event *event)
{
	const struct wl_extras *extras = wl_extras_of(task);
	uint64_t asked_ns = event->timer.softexpires_ns ?: event->timer.expires_ns;
	uint64_t start_ns = event->timer.expires_ns + extras->alarm.offset_ns;
	uint64_t last_ns = extras->cycle.start_ns ?: task->wait.due_ns;
	int ret;

	if (asked_ns + extras->alarm.offset_ns > event->ts_ns + WL_SKEW_NS || start_ns <= last_ns ||
	    !last_ns || event->flags & (WL_IN_HARDIRQ | WL_IN_SOFTIRQ) ||
	    !wl_plays(wl_function_at(finder->tracker.functions, event->timer.function),
		      WL_ROLE_SLEEP_TIMER))
		return 0;
	ret = end_cycle(finder, task, event->ts_ns, false);
	start_ns = WL_MIN(start_ns, event->ts_ns);
	return ret   ?:
		       begin_cycle(finder, task,
				   (struct wl_cycle){ .start_ns = start_ns,
						      .runnable_ns = start_ns,
						      .running_ns = start_ns,
						      .overrun_ns = event->ts_ns,
						      .prio = task->priority.now,
						      .base_prio = task->priority.base,
						      .cpu = (short)event->cpu });
}

static int begin_span(struct wl_finder *finder, const struct wl_task *task,
		      const struct wl_event *event, const struct wl_marker *marker)
{
	struct begun_spans *spans = wl_map_get(&finder->spans, task->id.tid);
	struct begun_span *span;
	char name[1024];

	wl_copy_text(name, sizeof(name), marker->name, marker->name_length);
	if (spans)
		spans->depth++;
	if (fnmatch(finder->ranking.span, name, 0) && strcmp(finder->ranking.span, name) != 0)
		return 0;
	if (!spans) {
		spans = calloc(1, sizeof(*spans));
		if (!spans || wl_map_put(&finder->spans, task->id.tid, spans)) {
			free(spans);
			return -ENOMEM;
		}
	}
	if (spans->count == MAX_NESTED_SPANS)
		return 0;
	span = &spans->matching[spans->count++];
	span->depth = spans->depth;
	wl_copy_text(span->name, sizeof(span->name), marker->name, marker->name_length);
	span->bounds = (struct wl_bounds){ .kind = WL_SPAN,
					   .start_ns = event->ts_ns,
					   .runnable_ns = event->ts_ns,
					   .running_ns = event->ts_ns,
					   .cpu = event->cpu,
					   .prio = task->priority.now,
					   .base_prio = task->priority.base,
					   .name = span->name };
	return 0;
}

static int end_span(struct wl_finder *finder, struct wl_task *task, uint64_t ts_ns)
{
	struct begun_spans *spans = wl_map_get(&finder->spans, task->id.tid);
	struct begun_span *span = spans ? &spans->matching[spans->count - 1] : NULL;
	int ret;

	if (!spans || span->depth != spans->depth--)
		return 0;
	span->bounds.end_ns = ts_ns;
	ret = report(finder, task, &span->bounds);
	if (!--spans->count)
		free(wl_map_remove(&finder->spans, task->id.tid));
	return ret;
}

static int on_marker(struct wl_finder *finder, const struct wl_event *event)
{
	struct wl_marker marker = wl_marker_read(event->marker.text, event->marker.length);
	struct wl_task *task = wl_tracker_meet(&finder->tracker, event, event->tid);

	if (!task)
		return -ENOMEM;
	if (marker.kind < WL_MARKS_BEGIN)
		return end_cycle(finder, task, event->ts_ns, true);
	if (!finder->ranking.span || marker.kind == WL_MARKS_OTHER)
		return 0;
	return marker.kind == WL_MARKS_BEGIN ? begin_span(finder, task, event, &marker) :
					       end_span(finder, task, event->ts_ns);
}

static void forget_spans(struct wl_finder *finder)
{
	wl_map_for_each(slot, &finder->spans)
		free(slot->value);
	wl_map_free(&finder->spans);
}

static __attribute__((noinline)) int feed_and_follow(struct wl_finder *finder,
						     const struct wl_event *event)
{
	int ret = wl_tracker_feed(event, &finder->tracker);
	struct wl_task *task;

	switch (ret ? WL_OTHER : event->kind) {
	case WL_TIMER_START:
		task = finder->tracker.cpus[event->cpu]->task;
		return wants(finder, WL_CYCLE) && task && task->id.tid == event->tid && event->tid ?
			       on_timer_start(finder, task, event) :
			       0;
	case WL_MARKER:
		return event->tid > 0 ? on_marker(finder, event) : 0;
	case WL_SWITCH:
		task = finder->tracker.cpus[event->cpu]->prev;
		if (unlikely(task->state == WL_DEAD))
			free(wl_map_remove(&finder->spans, task->id.tid));
		return 0;
	case WL_RENAME:
		/* A task that takes its name, by exec or otherwise, is starting up. */
		task = wl_tracker_task(&finder->tracker, event->task.tid);
		if (task && task->extras && !wl_is_real_time(task->extras->cycle.base_prio))
			task->extras->cycle.start_ns = 0;
		return 0;
	case WL_LOST:
		forget_spans(finder);
		return 0;
	default:
		return ret;
	}
}

int wl_finder_feed(const struct wl_event *event, void *context)
{
	struct wl_finder *finder = context;
	uint64_t followed = WL_KIND(WL_TIMER_START) | WL_KIND(WL_MARKER) | WL_KIND(WL_RENAME) |
			    WL_KIND(WL_LOST) | (finder->spans.count ? WL_KIND(WL_SWITCH) : 0);

	return WL_KIND(event->kind) & followed ? feed_and_follow(finder, event) :
						 wl_tracker_feed(event, &finder->tracker);
}

int wl_finder_init(struct wl_finder *finder, struct wl_trace *trace, struct wl_selection *selection,
		   const struct wl_ranking *ranking)
{
	int ret;

	*finder = (struct wl_finder){ .ranking = *ranking };
	ret = wl_tracker_init(&finder->tracker, trace, selection);
	finder->tracker.on_wait = on_wait;
	finder->tracker.context = finder;
	return ret;
}

void wl_finder_free(struct wl_finder *finder)
{
	forget_spans(finder);
	wl_tracker_free(&finder->tracker);
}

struct wl_query wl_finder_query(const struct wl_finder *finder)
{
	struct wl_query query = wl_tracker_query(&finder->tracker);

	if (wants(finder, WL_CYCLE) || finder->ranking.span)
		query.kinds |= WL_KIND(WL_MARKER);
	return query;
}

/* Whether the task has left its CPU for a rest, and has not run since. */
static bool is_resting(const struct wl_task *task)
{
	return (task->state == WL_SLEEPING || task->state == WL_RUNNABLE) &&
	       ends_cycle(task, &task->wait);
}

int wl_finder_finish(struct wl_finder *finder, int ret, struct wl_error *error)
{
	for (size_t i = 0; !ret && i < finder->tracker.tasks.count; i++) {
		struct wl_task *task = finder->tracker.tasks.items[i];

		if (is_resting(task) && end_cycle(finder, task, task->wait.out_ns, false))
			ret = wl_fail_memory(error);
	}
	return wl_tracker_finish(&finder->tracker, ret, error);
}

int wl_finder_run(struct wl_finder *finder, struct wl_error *error)
{
	struct wl_query query = wl_finder_query(finder);

	return wl_finder_finish(
		finder, wl_trace_walk(finder->tracker.trace, &query, wl_finder_feed, finder, error),
		error);
}

static void keep_longer(const struct wl_finder *finder, struct wl_bounds *longest,
			struct wl_bounds bounds, bool open)
{
	bounds.open = open;
	if (bounds.start_ns && bounds.end_ns != WL_UNKNOWN && counts(finder, &bounds) &&
	    bounds.end_ns - bounds.start_ns > longest->end_ns - longest->start_ns)
		*longest = bounds;
}

bool wl_finder_open(const struct wl_finder *finder, const struct wl_task *task,
		    struct wl_bounds *bounds, struct wl_wait *wait)
{
	const struct begun_spans *spans = wl_map_get(&finder->spans, task->id.tid);
	bool waits = wl_open_wait(&finder->tracker, task, wait), resting = is_resting(task);
	uint64_t now_ns = finder->tracker.trace->last_ns;

	*bounds = (struct wl_bounds){ 0 };
	if (task->state == WL_DEAD)
		return false;
	if (waits && wl_ranks(&finder->ranking, WL_DELAY))
		keep_longer(finder, bounds, bounds_of_wait(finder, wait), true);
	if (finder->ranking.cycles && task->state != WL_UNSEEN)
		keep_longer(finder, bounds,
			    bounds_of_cycle(&wl_extras_of(task)->cycle,
					    resting ? task->wait.out_ns : now_ns),
			    !resting);
	if (finder->ranking.cycles && resting && waits) {
		struct wl_cycle next = cycle_after(finder, wait);

		keep_longer(finder, bounds, bounds_of_cycle(&next, now_ns), true);
	}
	if (spans) {
		struct wl_bounds outermost = spans->matching[0].bounds;

		outermost.end_ns = now_ns;
		keep_longer(finder, bounds, outermost, true);
	}
	return bounds->end_ns;
}

uint64_t wl_finder_open_ns(const struct wl_finder *finder, const struct wl_task *task)
{
	struct wl_bounds bounds;
	struct wl_wait wait;

	wl_finder_open(finder, task, &bounds, &wait);
	return bounds.end_ns - bounds.start_ns;
}
