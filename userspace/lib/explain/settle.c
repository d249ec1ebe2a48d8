// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/settle.h"

#include <errno.h>

#include "explain/causes.h"
#include "explain/reasons.h"
#include "state/thresholds.h"

/* One charge, with what is the same for all of its time. */
struct settling {
	const struct wl_ended_gap *ended;
	struct wl_evidence evidence;
	struct wl_share share;
	bool first; /* it begins the gap */
};

static int settle_part(struct settling *settling, struct wl_range time,
		       const struct wl_sample *sample)
{
	struct wl_evidence evidence = settling->evidence;
	const struct wl_phase *phase = evidence.phase;
	const struct wl_state *state = evidence.state;
	struct wl_share share = settling->share;
	struct wl_bar bar = { time.from,       time.to,	       state->cpu, share.cause,
			      state->task->id, state->handler, NULL,	   false };
	struct wl_naming naming = { 0 };
	size_t index = WL_NO_SHARE;

	if (!wl_range_ns(time))
		return 0;
	/* No function runs while a CPU sleeps. */
	if (wl_causes[share.cause].has_code && (share.cause != WL_CAUSE_UNKNOWN || bar.task.tid))
		naming = wl_name_bar(settling->ended, &bar, sample);
	naming.entered &= settling->first;
	settling->first = false;
	if (!phase->block) {
		evidence.time = time;
		evidence.path = sample && sample->path && naming.path &&
						sample->path->depth > naming.path->depth ?
					sample->path :
					naming.path;
		evidence.locked = sample && sample->locked;
		wl_find_reason(&evidence, &share);
		if (wl_tally_share(phase->tally, &share, wl_range_ns(time), &index))
			return -ENOMEM;
	}
	return wl_tally_bar(phase->tally, &bar, index, phase->block, &naming);
}

/* Each instant goes with the nearer of the stacks taken before and after it. */
static int settle_between(struct settling *settling, const struct wl_sample *before,
			  const struct wl_sample *after)
{
	struct wl_range time = settling->evidence.time;
	uint64_t middle_ns;

	if (!before || !after)
		return settle_part(settling, time, before ? before : after);
	middle_ns = before->ts_ns + (after->ts_ns - before->ts_ns) / 2;
	if (settle_part(settling, wl_range_clip(time, 0, middle_ns), before))
		return -ENOMEM;
	return settle_part(settling, wl_range_clip(time, middle_ns, UINT64_MAX), after);
}

/* The stack of the interrupt that ended the interval, among the samples from @first on. */
static const struct wl_sample *late_sample(const struct wl_gap *gap, size_t first,
					   const struct wl_state *state)
{
	while (first < gap->samples.count && gap->samples.items[first].ts_ns < state->interval.to)
		first++;
	if (!state->ends_in_interrupt || first == gap->samples.count ||
	    gap->samples.items[first].by_nmi ||
	    gap->samples.items[first].ts_ns - state->interval.to > WL_LATE_STACK_NS)
		return NULL;
	return &gap->samples.items[first];
}

/* @later is the first sample after the charge's start. */
static int settle_charge(const struct wl_setting *setting, const struct wl_ended_gap *ended,
			 const struct wl_charge *charge, size_t later, bool first)
{
	const struct wl_gap *gap = ended->gap;
	const struct wl_sample *late = late_sample(gap, later, &charge->state);
	const struct wl_sample *before = later ? &gap->samples.items[later - 1] : NULL;
	const struct wl_sample *after =
		later < gap->samples.count ? &gap->samples.items[later] : NULL;
	struct settling settling = { .ended = ended,
				     .evidence = { .setting = setting,
						   .phase = charge->phase,
						   .time = charge->time,
						   .prio = charge->prio,
						   .state = &charge->state,
						   .business = charge->state.business,
						   .late_stack = late ? late->path : NULL },
				     .first = first };
	enum wl_cause cause;
	bool masked;

	settling.share = wl_judge(&settling.evidence);
	cause = settling.share.cause;
	/* An interrupt's stack shows where interrupts came back on, and nothing of what went
	 * before. */
	masked = cause == WL_CAUSE_IRQS_OFF || cause == WL_CAUSE_UNKNOWN ||
		 charge->state.irqs >= WL_IRQS_OFF_AT_START;
	if (before &&
	    ((masked && !before->by_nmi) || before->ts_ns + WL_SAMPLE_REACH_NS < charge->time.from))
		before = NULL;
	if (after &&
	    ((masked && !after->by_nmi) || after->ts_ns > charge->time.to + WL_SAMPLE_REACH_NS))
		after = NULL;
	/* Where no call says more, that is the best lead: the code there had turned them off. */
	if (masked && !before && !after &&
	    (settling.share.suspects || !ended->calls->stacks[ended->context].frames.count))
		after = gap->callback ? NULL : late;
	return settle_between(&settling, before, after);
}

int wl_settle_gap(const struct wl_setting *setting, const struct wl_ended_gap *ended)
{
	const struct wl_gap *gap = ended->gap;
	size_t later = 0;

	wl_vec_for_each(charge, &gap->charges) {
		/* Windows that overlap each have their own charges, so time can step back. */
		while (later && gap->samples.items[later - 1].ts_ns > charge->time.from)
			later--;
		while (later < gap->samples.count &&
		       gap->samples.items[later].ts_ns <= charge->time.from)
			later++;
		if (settle_charge(setting, ended, charge, later,
				  charge == gap->charges.items ||
					  charge->time.from < gap->charges.items->time.to))
			return -ENOMEM;
	}
	return 0;
}
