// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/hindsight.h"

#include <errno.h>

#include "explain/causes.h"
#include "state/thresholds.h"

/* Another normal task that had the CPU during the phase. */
struct rival {
	struct wl_task_id task;
	uint64_t ns, turn_ns, last_ns;
	unsigned int long_turns;
	uint64_t in_turn_ns;
	bool outweighs; /* by its nice value */
};

struct wl_hindsight {
	struct wl_map rivals; /* by thread id; only where a quota was refilled in the phase */
	uint64_t idle_ns;     /* when the CPU was first left idle beside the task, or 0 */
	bool was_busy;
	/* The last stretch in which calls showed a cgroup throttled on the CPU. */
	struct wl_range throttled;
	uint64_t throttling_ns;
	struct wl_task_id throttled_task;
	bool own; /* it was throttled itself, on its way off the CPU */
};

static bool may_have_quota(const struct wl_phase *phase)
{
	return !wl_is_real_time(phase->prio) &&
	       !(phase->task.cgroup && phase->task.cgroup[0] == '/' && !phase->task.cgroup[1]);
}

static bool has_refill(const struct wl_phase *phase)
{
	return phase->refill_ns > phase->time.from;
}

static int see_rival(struct wl_hindsight *hindsight, const struct wl_evidence *evidence)
{
	const struct wl_state *state = evidence->state;
	struct rival *rival = wl_map_get(&hindsight->rivals, state->task->id.tid);
	uint64_t ns = wl_range_ns(evidence->time);

	if (!rival) {
		rival = calloc(1, sizeof(*rival));
		if (!rival || wl_map_put(&hindsight->rivals, state->task->id.tid, rival)) {
			free(rival);
			return -ENOMEM;
		}
	}
	if (rival->turn_ns != state->turn_ns)
		rival->in_turn_ns = 0;
	rival->long_turns += rival->in_turn_ns <= NS_PER_MS && rival->in_turn_ns + ns > NS_PER_MS;
	rival->in_turn_ns += ns;
	rival->task = state->task->id;
	rival->outweighs = state->priority.now < evidence->prio;
	rival->turn_ns = state->turn_ns;
	rival->ns += ns;
	rival->last_ns = evidence->time.to;
	return 0;
}

static void see_throttling(const struct wl_phase *phase, struct wl_range time,
			   const struct wl_throttling *throttling)
{
	struct wl_hindsight *hindsight = phase->hindsight;

	hindsight->throttled.to = time.to;
	if (hindsight->own || hindsight->throttling_ns == throttling->from_ns)
		return;
	hindsight->throttled.from = time.from;
	hindsight->throttling_ns = throttling->from_ns;
	hindsight->throttled_task = throttling->task->id;
	hindsight->own = throttling->task->id.tid == phase->task.tid && phase->preempted &&
			 throttling->from_ns + NS_PER_MS >= phase->since_ns;
}

int wl_hindsight_see(struct wl_phase *phase, const struct wl_evidence *evidence,
		     const struct wl_throttling *throttling)
{
	const struct wl_state *state = evidence->state;
	struct wl_hindsight *hindsight = phase->hindsight;
	bool quota = may_have_quota(phase) && (has_refill(phase) || throttling->from_ns);
	bool idle = !state->task->id.tid;

	if (phase->kind != WL_QUEUED || phase->block || (!quota && phase->ran_on < 0))
		return 0;
	if (!hindsight)
		hindsight = phase->hindsight = calloc(1, sizeof(*hindsight));
	if (!hindsight)
		return -ENOMEM;
	hindsight->was_busy |= !idle;
	if (idle && !hindsight->idle_ns && wl_is_passed_over(evidence))
		hindsight->idle_ns = WL_MAX(state->turn_ns, phase->time.from);
	if (throttling->from_ns)
		see_throttling(phase, evidence->time, throttling);
	if (!quota || idle || wl_is_real_time(state->priority.now) ||
	    state->task->id.tid == phase->task.tid ||
	    (has_refill(phase) && evidence->time.from >= phase->refill_ns))
		return 0;
	return see_rival(hindsight, evidence);
}

static bool same_cgroup(const struct wl_task_id *a, const struct wl_task_id *b)
{
	return a->cgroup && a->cgroup == b->cgroup;
}

/* No fair scheduler lets one task have this much while its equal waits. */
static bool was_skipped(const struct wl_phase *phase)
{
	wl_map_for_each(slot, &phase->hindsight->rivals) {
		const struct rival *rival = slot->value;

		if (!rival->outweighs && !same_cgroup(&rival->task, &phase->task) &&
		    (rival->ns > WL_FAIR_TURN_NS ||
		     (rival->long_turns >= WL_FAIR_TURNS && rival->ns > WL_FAIR_TURN_NS / 2)))
			return true;
	}
	return false;
}

/*
 * The quota ran out when the last of the cgroup's other tasks left the CPU. Without cgroups, such
 * a task is one that was busy, and then got no turn for as long as the late one.
 */
static void begin_after_siblings(const struct wl_phase *phase, struct wl_quota *quota)
{
	uint64_t idle_ns = phase->hindsight->idle_ns;

	wl_map_for_each(slot, &phase->hindsight->rivals) {
		const struct rival *rival = slot->value;
		bool stopped = rival->last_ns + WL_FAIR_TURN_NS < quota->time.to &&
			       (rival->turn_ns < phase->time.from || rival->last_ns == idle_ns);

		if ((phase->task.cgroup && rival->task.cgroup ?
			     same_cgroup(&rival->task, &phase->task) :
			     stopped) &&
		    rival->last_ns > quota->time.from) {
			quota->time.from = WL_MIN(rival->last_ns, quota->time.to);
			quota->origin = rival->task;
		}
	}
}

static struct wl_quota find_quota(const struct wl_phase *phase)
{
	const struct wl_hindsight *hindsight = phase->hindsight;
	const struct wl_task_id *throttled = &hindsight->throttled_task;
	struct wl_quota quota = { .time = wl_range_clip(phase->time, 0, phase->refill_ns),
				  .has_refill = has_refill(phase),
				  .origin = WL_NO_TASK };
	bool by_calls = wl_range_ns(hindsight->throttled);

	/* A timer names no cgroup, so it is the last one before the task ran that freed it. */
	if (by_calls && !quota.has_refill)
		quota.time.to = hindsight->throttled.to;
	if (hindsight->own || (by_calls && same_cgroup(throttled, &phase->task))) {
		quota.time.from = WL_MIN(hindsight->throttled.from, quota.time.to);
		quota.origin = hindsight->own ? WL_NO_TASK : *throttled;
		quota.observed = true;
		return quota;
	}
	if (!hindsight->idle_ns &&
	    (phase->time.to - quota.time.to > WL_FAIR_TURN_NS || !was_skipped(phase)))
		return (struct wl_quota){ 0 };
	quota.has_refill |= by_calls;
	if (by_calls && !(throttled->cgroup && phase->task.cgroup))
		quota.origin = *throttled;
	begin_after_siblings(phase, &quota);
	return quota;
}

/* An idle CPU holds no queued task, so by then the task was on the CPU where it ran. */
static int move_task(struct wl_plan *plan, size_t index)
{
	struct wl_phase *phase = &plan->phases.items[index], moved = *phase;
	const struct wl_hindsight *hindsight = phase->hindsight;
	uint64_t moved_ns = hindsight->was_busy ? hindsight->idle_ns : phase->time.from;

	if (!moved_ns)
		return 0;
	phase->time.to = moved.time.from = moved.since_ns = moved_ns;
	moved.cpu = phase->ran_on;
	moved.hindsight = NULL;
	moved.preempted = false;
	if (!hindsight->was_busy)
		moved.ran_on = -1;
	phase = wl_vec_add(&plan->phases);
	if (!phase)
		return -ENOMEM;
	*phase = moved;
	return 1;
}

static int apply(struct wl_plan *plan, size_t index)
{
	struct wl_phase *phase = &plan->phases.items[index];

	/* A task that a quota has freed may well run elsewhere. */
	if (may_have_quota(phase) && (phase->ran_on < 0 || has_refill(phase)))
		phase->quota = find_quota(phase);
	if (wl_range_ns(phase->quota.time))
		return 1;
	return phase->ran_on >= 0 ? move_task(plan, index) : 0;
}

int wl_hindsight_apply(struct wl_plan *plan)
{
	int changed = 0;

	for (size_t i = 0; i < plan->phases.count; i++) {
		struct wl_hindsight *hindsight = plan->phases.items[i].hindsight;
		int ret = hindsight ? apply(plan, i) : 0;

		changed = changed < 0 || !ret ? changed : ret;
		if (!hindsight)
			continue;
		wl_map_for_each(slot, &hindsight->rivals)
			free(slot->value);
		wl_map_free(&hindsight->rivals);
		free(hindsight);
		plan->phases.items[i].hindsight = NULL;
	}
	return changed;
}
