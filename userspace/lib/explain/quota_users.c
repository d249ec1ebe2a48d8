// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/quota_users.h"

#include <errno.h>
#include <string.h>

#include "base/text.h"
#include "explain/machine.h"
#include "model/limits.h"

#define DEFAULT_PERIOD_NS (100 * NS_PER_MS)

/* The part of a quota's period before it ran out. */
struct period {
	struct wl_phase *phase;
	const char *cgroup;
	struct wl_range time;
	struct wl_map threads, processes; /* their time, as a uint64_t */
};

struct survey {
	const struct wl_tracker *tracker;
	WL_VEC(struct period) periods; /* by their start */
	size_t first;		       /* those before it are over */
	uint64_t *switched_ns;	       /* by CPU */
	struct wl_arena arena;
};

/* cpu.max is "QUOTA PERIOD", in microseconds. */
static uint64_t period_ns(const struct wl_trace *trace, const char *cgroup)
{
	const char *value = wl_recorded_setting(trace, WL_CGROUP_ROOT "%s/cpu.max", cgroup);

	value = value ? strchr(value, ' ') : NULL;
	return value ? strtoull(value, NULL, 10) * NS_PER_US : DEFAULT_PERIOD_NS;
}

static int add_period(struct survey *survey, struct wl_phase *phase)
{
	struct wl_trace *trace = survey->tracker->trace;
	struct period *period = wl_vec_add(&survey->periods);
	uint64_t refill_ns = phase->quota.time.to;

	if (!period)
		return -ENOMEM;
	period->phase = phase;
	period->cgroup =
		wl_limiting_cgroup(trace, phase->task.cgroup, "cpu.max") ?: phase->task.cgroup;
	/* A debt may take several periods to repay. */
	period->time.from = refill_ns - WL_MIN(refill_ns, period_ns(trace, period->cgroup));
	if (period->time.from >= phase->quota.time.from)
		period->time.from =
			phase->quota.time.from -
			WL_MIN(phase->quota.time.from, period_ns(trace, period->cgroup));
	period->time.to = phase->quota.time.from;
	return 0;
}

static bool is_in(const char *cgroup, const char *parent)
{
	return cgroup && wl_starts_with(cgroup, parent) && strchr("/", cgroup[strlen(parent)]);
}

static int add_time(struct survey *survey, struct wl_map *map, int id, uint64_t ns)
{
	uint64_t *sum = wl_map_get(map, id);

	if (!sum)
		sum = wl_arena_zalloc(&survey->arena, sizeof(*sum));
	if (!sum)
		return -ENOMEM;
	*sum += ns;
	return wl_map_put(map, id, sum);
}

static int add_turn(struct survey *survey, const struct wl_event_task *ran, struct wl_range turn)
{
	struct wl_task_id task = { .tid = ran->tid };

	if (ran->tid <= 0 || wl_is_real_time(ran->prio))
		return 0;
	wl_trace_describe(survey->tracker->trace, &task);
	for (size_t i = survey->first; i < survey->periods.count; i++) {
		struct period *period = &survey->periods.items[i];
		uint64_t ns = wl_range_ns(wl_range_clip(turn, period->time.from, period->time.to));

		if (period->time.from > turn.to)
			break;
		if (ns && is_in(task.cgroup, period->cgroup) &&
		    (add_time(survey, &period->threads, task.tid, ns) ||
		     add_time(survey, &period->processes, task.pid ?: task.tid, ns)))
			return -ENOMEM;
	}
	return 0;
}

/* Every task of a throttled cgroup has left its CPU by the refill. */
static int on_switch(const struct wl_event *event, void *context)
{
	struct survey *survey = context;
	struct wl_range turn = { survey->switched_ns[event->cpu], event->ts_ns };

	survey->switched_ns[event->cpu] = event->kind == WL_SWITCH ? event->ts_ns : 0;
	while (survey->first < survey->periods.count &&
	       survey->periods.items[survey->first].phase->quota.time.to < event->ts_ns)
		survey->first++;
	if (survey->first == survey->periods.count)
		return 1;
	return event->kind == WL_SWITCH && turn.from ?
		       add_turn(survey, &event->sched_switch.prev, turn) :
		       0;
}

static void name_user(const struct survey *survey, const struct period *period)
{
	uint64_t most[2] = { 0 };

	wl_map_for_each(slot, &period->threads) {
		const struct wl_task *task = wl_tracker_task(survey->tracker, (int)slot->key);
		const uint64_t *process_ns =
			task ? wl_map_get(&period->processes, task->id.pid ?: task->id.tid) : NULL;
		uint64_t own_ns = *(const uint64_t *)slot->value;

		if (!process_ns ||
		    (WL_ORDER(*process_ns, most[0]) ?: WL_ORDER(own_ns, most[1])) <= 0)
			continue;
		most[0] = *process_ns;
		most[1] = own_ns;
		period->phase->quota.origin = task->id;
	}
}

static int by_start(const void *left, const void *right)
{
	const struct period *a = left, *b = right;

	return WL_ORDER(a->time.from, b->time.from);
}

int wl_find_quota_users(struct wl_plan *plan, const struct wl_tracker *tracker,
			struct wl_error *error)
{
	const struct wl_query query = { .kinds = WL_KIND(WL_SWITCH) | WL_KIND(WL_LOST) };
	struct survey survey = { .tracker = tracker,
				 .switched_ns = calloc(WL_MAX_CPUS, sizeof(uint64_t)) };
	int ret = survey.switched_ns ? 0 : -ENOMEM;

	wl_vec_for_each(phase, &plan->phases)
		if (!ret && wl_range_ns(phase->quota.time) && phase->task.cgroup)
			ret = add_period(&survey, phase);
	wl_vec_sort(&survey.periods, by_start);
	if (ret)
		ret = wl_fail_memory(error);
	else if (survey.periods.count)
		ret = wl_trace_walk(tracker->trace, &query, on_switch, &survey, error);
	wl_vec_for_each(period, &survey.periods) {
		name_user(&survey, period);
		wl_map_free(&period->threads);
		wl_map_free(&period->processes);
	}
	wl_vec_free(&survey.periods);
	wl_arena_free(&survey.arena);
	free(survey.switched_ns);
	return ret;
}
