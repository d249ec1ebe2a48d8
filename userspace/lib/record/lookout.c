// SPDX-License-Identifier: LGPL-2.1-or-later
#include "record/lookout.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "model/markers.h"
#include "proc/resources.h"
#include "proc/system.h"
#include "state/thresholds.h"
#include "tracefs/watcher.h"

/* A recording goes on for this long after its window, for the stack or marker that follows. */
#define TAIL_NS NS_PER_MS
/* It starts this long before what its window needs: a timer is armed just before the sleep. */
#define LEAD_NS (5 * NS_PER_MS)
/* A cycle or a span is compared with those before it. */
#define PEERS_NS NS_PER_S
/* A window that is a catch already gets this long to end, so that its length is known. */
#define PATIENCE_NS (2 * NS_PER_S)
/* A task runs on for a moment after the census has heard of its exit. */
#define EXIT_NS (100 * NS_PER_MS)
#define SCAN_NS (50 * NS_PER_MS)
/* Calls are overwritten within tens of milliseconds, so a catch of them cannot wait as long. */
#define CALLS_SETTLE_NS (4 * NS_PER_MS)
/* About an eighth of a ring goes by between two looks at the open windows. */
#define RING_BYTES_PER_EVENT 512
#define TASKS_PER_RENEWAL 2048
#define CHANGES_PER_RENEWAL 8192
#define REPLAY_NS (20 * NS_PER_MS)
#define MOST_TIMERS 65536
#define MOST_TASKS_GONE 16384

static void end_pass_at(struct wl_lookout *lookout, uint64_t ts_ns)
{
	lookout->limit_ns = WL_MIN(lookout->limit_ns, ts_ns);
	wl_feed_trace_limit(lookout->trace, lookout->limit_ns);
}

static uint64_t length_of(const struct wl_catch *catch)
{
	return catch->kind == WL_CAUGHT_WINDOW ? catch->end_ns - catch->start_ns : UINT64_MAX;
}

static void add_pending(struct wl_lookout *lookout, const struct wl_catch *catch)
{
	struct wl_catch *pending = lookout->pending, *least = pending;

	end_pass_at(lookout, catch->to_ns);
	if (lookout->pending_count < WL_MOST_PENDING) {
		pending[lookout->pending_count++] = *catch;
		return;
	}
	lookout->figures.passed_over++;
	for (size_t i = 1; i < WL_MOST_PENDING; i++)
		if (length_of(&pending[i]) < length_of(least))
			least = &pending[i];
	if (length_of(least) < length_of(catch))
		*least = *catch;
}

static uint64_t needs_from(const struct wl_bounds *bounds)
{
	uint64_t from_ns = bounds->start_ns;

	if (bounds->wait)
		from_ns = WL_MIN(from_ns, bounds->wait->out_ns);
	else
		from_ns -= WL_MIN(from_ns, PEERS_NS);
	return from_ns - WL_MIN(from_ns, LEAD_NS);
}

/* With --cpu, a task that seems to wait may have been taken to another CPU, and run there. */
static bool may_have_run_unseen(struct wl_recorder *recorder, const struct wl_task *task,
				const struct wl_bounds *bounds)
{
	const uint8_t *recorded = recorder->options.trace.cpu_bits;
	int tid = recorder->census.contained ? task->id.ns_tid : task->id.tid;

	if (!recorded || (bounds->wait && !bounds->wait->preempted && !bounds->open) ||
	    (tid && !wl_may_run_outside(tid, recorded)))
		return false;
	wl_note(&recorder->warnings,
		"a task that may leave the CPUs of --cpu is caught only when it "
		"runs late after a wake-up; pin it, or record every CPU");
	return true;
}

static __attribute__((noinline)) int catch_window(struct wl_lookout *lookout,
						  const struct wl_task *task,
						  const struct wl_bounds *bounds, bool ended)
{
	uint64_t now_ns = lookout->trace->last_ns;
	uint64_t *caught_ns = wl_map_get(&lookout->caught_open, task->id.tid);
	struct wl_catch catch = { .tid = task->id.tid,
				  .start_ns = bounds->start_ns,
				  .end_ns = bounds->end_ns,
				  .armed_ns = bounds->wait && bounds->wait->by_timer ?
						      needs_from(bounds) :
						      bounds->start_ns,
				  .needs_ns = needs_from(bounds),
				  .to_ns = ended ? now_ns + TAIL_NS : now_ns,
				  .open = bounds->open,
				  .again = caught_ns && *caught_ns == bounds->start_ns,
				  .real_time = wl_is_real_time(bounds->base_prio) };

	if ((catch.again && !ended) || may_have_run_unseen(lookout->recorder, task, bounds))
		return 0;
	if (!ended && !caught_ns) {
		caught_ns = malloc(sizeof(*caught_ns));
		if (!caught_ns || wl_map_put(&lookout->caught_open, catch.tid, caught_ns)) {
			free(caught_ns);
			return -ENOMEM;
		}
	}
	if (!ended)
		*caught_ns = bounds->start_ns;
	wl_copy_text(catch.comm, sizeof(catch.comm), task->id.comm ?: "", SIZE_MAX);
	lookout->figures.worst_ns = WL_MAX(lookout->figures.worst_ns, length_of(&catch));
	if (!lookout->options.threshold_ns)
		lookout->bar_ns = length_of(&catch);
	add_pending(lookout, &catch);
	return 0;
}

static bool is_own(const struct wl_lookout *lookout, const struct wl_task *task)
{
	const struct wl_recorder *recorder = lookout->recorder;

	for (size_t i = 0; i < recorder->own_tids.count; i++)
		if (recorder->own_tids.items[i] == task->id.tid)
			return true;
	return false;
}

/* This is the one place that decides what a catch is. */
static inline bool is_catch(struct wl_lookout *lookout, const struct wl_task *task,
			    const struct wl_bounds *bounds)
{
	struct wl_lookout_figures *figures = &lookout->figures;
	uint64_t ns = bounds->end_ns - bounds->start_ns;
	bool real_time = wl_is_real_time(bounds->base_prio);

	if (unlikely(real_time && !figures->has_rt)) {
		figures->has_rt = true;
		if (lookout->options.rt_first)
			lookout->bar_ns = lookout->options.threshold_ns;
	}
	if (real_time || !lookout->options.rt_first || !figures->has_rt)
		return ns > lookout->bar_ns;
	if (ns > figures->other_ns) {
		figures->other_ns = ns;
		figures->other_tid = task->id.tid;
		wl_copy_text(figures->other_comm, WL_COMM_SIZE, task->id.comm ?: "", SIZE_MAX);
	}
	return false;
}

static int on_window(struct wl_task *task, const struct wl_bounds *bounds, void *context)
{
	struct wl_lookout *lookout = context;
	struct wl_lookout_figures *figures = &lookout->figures;

	/* An event that became visible late can put the two ends out of order. */
	if (!task->selected || lookout->replaying || bounds->end_ns < bounds->start_ns ||
	    is_own(lookout, task))
		return 0;
	figures->wakeups += !bounds->wait || !bounds->wait->preempted;
	figures->worst_ns = WL_MAX(figures->worst_ns, bounds->end_ns - bounds->start_ns);
	if (unlikely(is_catch(lookout, task, bounds)) && catch_window(lookout, task, bounds, true))
		return -ENOMEM;
	return lookout->options.on_window ?
		       lookout->options.on_window(task, bounds, lookout->options.context) :
		       0;
}

static void on_marker(struct wl_lookout *lookout, const struct wl_event *event)
{
	uint64_t ts_ns = event->ts_ns;

	if (lookout->options.any_marker ||
	    !wl_marker_is_annotation(event->marker.text, event->marker.length))
		add_pending(lookout, &(struct wl_catch){
					     .kind = WL_CAUGHT_MARKER,
					     .tid = event->tid,
					     .start_ns = ts_ns,
					     .end_ns = ts_ns,
					     .needs_ns = ts_ns - WL_MIN(ts_ns, WL_MARKER_REACH_NS),
					     .to_ns = ts_ns,
					     .real_time = lookout->figures.has_rt });
}

static __attribute__((noinline)) int visit_unusual(struct wl_lookout *lookout,
						   const struct wl_event *event)
{
	if (lookout->replaying)
		return wl_finder_feed(event, lookout->finder);
	if (event->kind == WL_MARKER) {
		on_marker(lookout, event);
	} else if (event->kind == WL_LOST) {
		lookout->figures.gaps++;
		lookout->figures.lost_events +=
			event->lost.count == WL_UNKNOWN ? 0 : event->lost.count;
	}
	if (!lookout->events_to_scan)
		end_pass_at(lookout, event->ts_ns);
	return wl_finder_feed(event, lookout->finder);
}

static int visit(const struct wl_event *event, void *context)
{
	struct wl_lookout *lookout = context;

	if (unlikely(!--lookout->events_to_scan || event->kind == WL_MARKER ||
		     event->kind == WL_LOST))
		return visit_unusual(lookout, event);
	return wl_finder_feed(event, lookout->finder);
}

static int run_pass(struct wl_lookout *lookout, uint64_t horizon_ns, struct wl_error *error)
{
	int ret;

	lookout->limit_ns = horizon_ns;
	end_pass_at(lookout, horizon_ns);
	for (size_t i = 0; !lookout->replaying && i < lookout->pending_count; i++)
		end_pass_at(lookout, lookout->pending[i].to_ns);
	ret = wl_trace_walk(lookout->trace, &lookout->query, visit, lookout, error);
	/* Time has passed even where nothing happened. */
	lookout->trace->last_ns = WL_MAX(lookout->trace->last_ns, lookout->limit_ns);
	lookout->done_ns = WL_MAX(lookout->done_ns, lookout->limit_ns);
	return ret;
}

/* With --cpu, or after a gap, the tracker may not have seen the end of a task. */
static bool is_alive(const struct wl_lookout *lookout, const struct wl_task *task)
{
	const struct wl_census_task *known =
		wl_census_find(&lookout->recorder->census, task->id.tid);

	return task->state != WL_DEAD &&
	       task == wl_tracker_task(&lookout->finder->tracker, task->id.tid) &&
	       (!known || !known->gone_ns || known->gone_ns + EXIT_NS > lookout->done_ns);
}

static int add_counted(const struct wl_counted *counted, void *context)
{
	struct wl_lookout_figures *figures = context;

	figures->wakeups += counted->waits;
	figures->worst_ns = WL_MAX(figures->worst_ns, counted->max_ns);
	return 0;
}

void wl_lookout_take_counts(struct wl_lookout *lookout)
{
	if (!wl_watched_counts(&lookout->recorder->watched))
		return;
	lookout->counted_ns = lookout->done_ns;
	lookout->figures.wakeups = 0;
	wl_watched_walk(&lookout->recorder->watched, add_counted, &lookout->figures);
}

/* An open window is caught when it has had its time, or when its start is about to be lost. */
static int scan_open_windows(struct wl_lookout *lookout)
{
	const struct wl_feed *feed = &lookout->recorder->feed;
	uint64_t at_risk_ns = WL_UNKNOWN;
	struct wl_bounds bounds;
	struct wl_wait wait;

	lookout->scanned_ns = lookout->done_ns;
	lookout->events_to_scan = feed->session.buffer_bytes / RING_BYTES_PER_EVENT;
	lookout->watched = 0;
	if (lookout->done_ns - lookout->counted_ns >= NS_PER_S ||
	    lookout->done_ns == lookout->recorder->stop_ns)
		wl_lookout_take_counts(lookout);
	wl_vec_for_each(each, &lookout->finder->tracker.tasks) {
		const struct wl_task *task = *each;

		if (!task->selected || !is_alive(lookout, task) || is_own(lookout, task))
			continue;
		lookout->watched++;
		if (!wl_finder_open(lookout->finder, task, &bounds, &wait) ||
		    !is_catch(lookout, task, &bounds))
			continue;
		if (at_risk_ns == WL_UNKNOWN)
			at_risk_ns = wl_feed_time_within(feed, feed->session.buffer_bytes / 4 * 3);
		if ((lookout->done_ns - bounds.start_ns > lookout->bar_ns + PATIENCE_NS ||
		     bounds.start_ns < at_risk_ns ||
		     lookout->done_ns == lookout->recorder->stop_ns) &&
		    catch_window(lookout, task, &bounds, false))
			return -ENOMEM;
	}
	return 0;
}

static struct wl_task *meet(struct wl_lookout *lookout, int tid)
{
	const struct wl_event nowhere = { .cpu = lookout->recorder->feed.session.cpus.items[0] };

	return wl_tracker_meet(&lookout->finder->tracker, &nowhere, tid);
}

static int on_change(const struct wl_census_task *known, void *context)
{
	struct wl_lookout *lookout = context;
	struct wl_task *task = wl_tracker_task(&lookout->finder->tracker, known->tid);
	const char *cgroup = task ? task->id.cgroup : NULL;

	lookout->changes++;
	if (wl_census_task_tell(known, lookout->trace))
		return -ENOMEM;
	if (!task || task->state == WL_DEAD)
		return 0;
	if (cgroup && known->cgroup && strcmp(cgroup, known->cgroup) != 0)
		task->selected = task->descendant;
	wl_tracker_reconsider(&lookout->finder->tracker, task);
	return 0;
}

/* A new trace and finder, which start at @from_ns. */
static int begin(struct wl_lookout *lookout, uint64_t from_ns)
{
	struct wl_recorder *recorder = lookout->recorder;
	const char *gate = wl_gate_name(&recorder->feed.session.options);
	int ret;

	lookout->trace = wl_trace_of_feed(&lookout->dictionary, &recorder->feed, from_ns);
	lookout->finder = lookout->trace ? calloc(1, sizeof(*lookout->finder)) : NULL;
	if (!lookout->finder || wl_census_tell(&recorder->census, lookout->trace) ||
	    (gate && wl_trace_add_fact(lookout->trace, WL_FACT_GATE, gate)))
		return -ENOMEM;
	ret = wl_finder_init(lookout->finder, lookout->trace, recorder->options.selection,
			     &recorder->options.ranking);
	if (ret)
		return ret;
	lookout->finder->on_window = on_window;
	lookout->finder->context = lookout;
	lookout->query = wl_finder_query(lookout->finder);
	lookout->query.kinds |= WL_KIND(WL_MARKER);
	lookout->changes = 0;
	return 0;
}

static void end(const struct wl_lookout *lookout, struct wl_finder *finder, struct wl_trace *trace)
{
	if (finder) {
		wl_vec_for_each(task, &finder->tracker.tasks)
			if (((*task)->data || (*task)->selected) && lookout->options.on_gone &&
			    !is_own(lookout, *task))
				lookout->options.on_gone(*task, wl_finder_open_ns(finder, *task),
							 lookout->options.context);
		wl_finder_free(finder);
	}
	free(finder);
	wl_trace_close(trace);
}

/* From when a new finder must read to know of the windows that are open. */
static uint64_t replay_from(const struct wl_lookout *lookout)
{
	uint64_t from_ns = lookout->done_ns - REPLAY_NS;
	struct wl_bounds bounds;
	struct wl_wait wait;

	wl_vec_for_each(task, &lookout->finder->tracker.tasks) {
		const uint64_t *caught_ns = wl_map_get(&lookout->caught_open, (*task)->id.tid);

		if ((*task)->selected && wl_finder_open(lookout->finder, *task, &bounds, &wait) &&
		    !(caught_ns && *caught_ns == bounds.start_ns))
			from_ns = WL_MIN(from_ns, needs_from(&bounds));
	}
	return from_ns;
}

/* Hands on what the replay could not show: who is watched, and the timers that are armed. */
static int inherit(struct wl_lookout *lookout, struct wl_finder *old)
{
	struct wl_map *armed = &lookout->finder->tracker.timers.armed, fresh = *armed;

	wl_vec_for_each(each, &old->tracker.tasks) {
		const struct wl_census_task *known =
			wl_census_find(&lookout->recorder->census, (*each)->id.tid);
		struct wl_task *task = *each, *heir;

		if (task->state == WL_DEAD || !task->selected ||
		    (known && known->gone_ns && known->gone_ns + EXIT_NS <= lookout->done_ns)) {
			free(wl_map_remove(&lookout->caught_open, task->id.tid));
			continue;
		}
		heir = meet(lookout, task->id.tid);
		if (!heir)
			return -ENOMEM;
		heir->selected = true;
		heir->descendant = task->descendant;
		heir->data = task->data;
		task->data = NULL;
		task->selected = false;
	}
	/* A timer that was cancelled stays in the table. */
	if (old->tracker.timers.armed.count < MOST_TIMERS) {
		*armed = old->tracker.timers.armed;
		old->tracker.timers.armed = fresh;
	}
	return 0;
}

static int forget_the_past(struct wl_lookout *lookout)
{
	struct wl_recorder *recorder = lookout->recorder;
	uint64_t held_ns = wl_feed_time_within(&recorder->feed, SIZE_MAX);

	wl_kallsyms_forget(&recorder->kallsyms, held_ns);
	if (recorder->census.gone > MOST_TASKS_GONE)
		held_ns = lookout->done_ns;
	return wl_census_forget(&recorder->census, WL_MIN(held_ns, lookout->done_ns - EXIT_NS));
}

/*
 * A tracker keeps every task and name that it has met. To keep memory flat, a new one takes over
 * now and then, and reads the latest events again in silence.
 */
static int renew(struct wl_lookout *lookout, struct wl_error *error)
{
	struct wl_finder *old = lookout->finder;
	struct wl_trace *old_trace = lookout->trace;
	size_t events_to_scan = lookout->events_to_scan;
	int ret = begin(lookout, replay_from(lookout));

	lookout->replaying = true;
	ret = ret ?: run_pass(lookout, lookout->done_ns, error);
	lookout->replaying = false;
	lookout->events_to_scan = events_to_scan;
	ret = ret ?: inherit(lookout, old) ?: forget_the_past(lookout);
	end(lookout, old, old_trace);
	if (!ret)
		lookout->tasks_to_renew =
			2 * lookout->finder->tracker.tasks.count + TASKS_PER_RENEWAL;
	return ret;
}

int wl_lookout_init(struct wl_lookout *lookout, struct wl_recorder *recorder,
		    const struct wl_lookout_options *options, struct wl_error *error)
{
	struct wl_selection *selection = recorder->options.selection;
	int ret;

	*lookout = (struct wl_lookout){ .options = *options,
					.recorder = recorder,
					.bar_ns = options->threshold_ns };
	wl_selection_set_recorded(selection);
	ret = wl_recorder_dictionary(recorder, &lookout->dictionary, error);
	if (ret)
		return ret;
	if (begin(lookout, 0))
		return wl_fail_memory(error);
	recorder->census.on_change = on_change;
	recorder->census.context = lookout;
	wl_map_for_each(slot, &recorder->census.tasks)
		if (!meet(lookout, (int)slot->key))
			return wl_fail_memory(error);
	lookout->tasks_to_renew = 2 * lookout->finder->tracker.tasks.count + TASKS_PER_RENEWAL;
	lookout->done_ns = wl_trace_now_ns();
	return scan_open_windows(lookout) ? wl_fail_memory(error) : 0;
}

void wl_lookout_free(struct wl_lookout *lookout)
{
	if (lookout->recorder)
		lookout->recorder->census.on_change = NULL;
	end(lookout, lookout->finder, lookout->trace);
	lookout->finder = NULL;
	lookout->trace = NULL;
	wl_dictionary_free(&lookout->dictionary);
	wl_map_for_each(slot, &lookout->caught_open)
		free(slot->value);
	wl_map_free(&lookout->caught_open);
}

uint64_t wl_lookout_horizon(const struct wl_lookout *lookout)
{
	const struct wl_recorder *recorder = lookout->recorder;

	if (recorder->stop_ns)
		return recorder->stop_ns;
	return wl_trace_now_ns() -
	       (wl_recorder_mechanism(recorder) ? CALLS_SETTLE_NS : WL_SETTLE_NS);
}

static bool take_pending(struct wl_lookout *lookout, struct wl_catch *catch)
{
	bool is_over = lookout->done_ns == lookout->recorder->stop_ns;

	for (size_t i = 0; i < lookout->pending_count; i++) {
		if (lookout->pending[i].to_ns > lookout->done_ns && !is_over)
			continue;
		*catch = lookout->pending[i];
		memmove(&lookout->pending[i], &lookout->pending[i + 1],
			(--lookout->pending_count - i) * sizeof(*catch));
		return true;
	}
	return false;
}

static bool is_time_to_scan(const struct wl_lookout *lookout)
{
	/* The count goes on down, past zero, for the events that share the last one's time. */
	return lookout->events_to_scan - 1 > SIZE_MAX / 2 ||
	       lookout->done_ns - lookout->scanned_ns >= SCAN_NS ||
	       lookout->done_ns == lookout->recorder->stop_ns;
}

int wl_lookout_next(struct wl_lookout *lookout, uint64_t horizon_ns, struct wl_catch *catch,
		    struct wl_error *error)
{
	while (!take_pending(lookout, catch)) {
		int ret = 0;

		if (lookout->done_ns >= horizon_ns)
			return 0;
		if (lookout->finder->tracker.tasks.count > lookout->tasks_to_renew ||
		    lookout->changes > CHANGES_PER_RENEWAL)
			ret = renew(lookout, error);
		if (!ret)
			ret = run_pass(lookout, horizon_ns, error);
		if (!ret && is_time_to_scan(lookout))
			ret = scan_open_windows(lookout);
		if (ret)
			return ret == -ENOMEM ? wl_fail_memory(error) : ret;
	}
	return 1;
}

struct wl_catch wl_lookout_request(const struct wl_lookout *lookout)
{
	return (struct wl_catch){ .kind = WL_CAUGHT_REQUEST,
				  .start_ns = lookout->done_ns,
				  .end_ns = lookout->done_ns,
				  .to_ns = lookout->done_ns,
				  .real_time = lookout->figures.has_rt };
}
