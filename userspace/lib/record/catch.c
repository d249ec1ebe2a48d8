// SPDX-License-Identifier: LGPL-2.1-or-later
#include "record/catch.h"

#include <inttypes.h>

/* An event that both instances take is this close in time in the two. */
#define TWIN_NS (100 * NS_PER_US)

/* The forks that made these threads may have been overwritten long ago. */
static void add_descendants(const struct wl_lookout *lookout, struct wl_facts *facts)
{
	struct wl_selection *selection = lookout->recorder->options.selection;

	wl_vec_for_each(task, &lookout->finder->tracker.tasks)
		if ((*task)->selected && !wl_selection_matches(selection, &(*task)->id))
			wl_facts_add(facts, WL_FACT_TID, "%d", (*task)->id.tid);
}

/* Without its start, a window would look shorter than it was. The events alone last longer. */
static const struct wl_feed *choose_feed(struct wl_recorder *recorder, const struct wl_catch *catch)
{
	uint64_t events_ns = wl_feed_whole_since(&recorder->feed, catch->to_ns), calls_ns;
	bool is_window = catch->kind == WL_CAUGHT_WINDOW;

	if (is_window && events_ns > catch->start_ns)
		wl_note(&recorder->warnings,
			"the buffers held less time than a delay took; give a larger --buffer");
	if (!recorder->calls.rings.count)
		return &recorder->feed;
	calls_ns = wl_feed_whole_since(&recorder->calls, catch->to_ns);
	if (calls_ns <= (is_window ? WL_MAX(catch->armed_ns, events_ns) : catch->start_ns))
		return &recorder->calls;
	wl_note(&recorder->warnings,
		"the calls at the start of a delay were overwritten before it was caught, so its "
		"recording has only events; give a larger --buffer, or narrow them with --functions");
	return &recorder->feed;
}

int wl_take_catch(struct wl_lookout *lookout, const struct wl_catch *catch, size_t context_bytes,
		  const char *frozen_by, struct wl_recording *recording, struct wl_error *error)
{
	struct wl_recorder *recorder = lookout->recorder;
	struct wl_range range = { .to = catch->to_ns };
	int ret = wl_feed_drain(&recorder->calls, catch->to_ns + TWIN_NS, error);
	const struct wl_feed *feed;

	*recording = (struct wl_recording){ 0 };
	if (ret)
		return ret;
	feed = choose_feed(recorder, catch);
	range.from = WL_MIN(catch->needs_ns, wl_feed_time_within(feed, context_bytes));
	/* What lies before a gap in the calls belongs to an earlier catch. */
	if (feed == &recorder->calls) {
		range.from = WL_MAX(range.from, wl_feed_whole_since(feed, catch->to_ns));
		range.to += TWIN_NS;
	}
	ret = wl_recorder_take(recorder, feed, range, recording, error);
	if (ret)
		return ret;
	wl_lookout_take_counts(lookout);
	add_descendants(lookout, &recording->facts);
	wl_facts_add(&recording->facts, WL_FACT_FROZEN_BY, "%s", frozen_by);
	if (catch->kind == WL_CAUGHT_WINDOW)
		wl_facts_add(&recording->facts, WL_FACT_CAUGHT, "%d:%" PRIu64 ":%" PRIu64 "%s",
			     catch->tid, catch->start_ns, catch->end_ns,
			     catch->open ? ":open" : "");
	return recording->facts.out_of_memory ? wl_fail_memory(error) : 0;
}
