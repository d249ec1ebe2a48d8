// SPDX-License-Identifier: LGPL-2.1-or-later
#include "write/perfetto_calls.h"

#include <errno.h>

static void end_slices(struct wl_call_tracks *tracks, struct wl_call_track *track, size_t keep,
		       uint64_t ts_ns)
{
	for (; track->open.count > keep; track->open.count--)
		wl_packet_end(tracks->packets, track->id, ts_ns);
}

/* An interrupt's calls end with its last event: what follows may be user mode, or idle. */
static void end_interrupts(struct wl_call_tracks *tracks, enum wl_context from)
{
	for (int context = from; context < WL_CONTEXTS; context++) {
		struct wl_call_track *track = &tracks->by_context[context];

		end_slices(tracks, track, 0, track->last_ns);
	}
}

static uint64_t add_track(struct wl_call_tracks *tracks, enum wl_context context, bool exact)
{
	static const char *const places[WL_CONTEXTS] = { [WL_TASK_CONTEXT] = "tasks",
							 [WL_SOFTIRQ_CONTEXT] = "softirqs",
							 [WL_HARDIRQ_CONTEXT] = "interrupts" };
	char name[80];

	snprintf(name, sizeof(name), "CPU %d calls in %s%s", tracks->cpu, places[context],
		 exact ? "" : " (ends inferred)");
	return wl_packet_track(tracks->packets, name);
}

/* Makes the open slices match the stack, whose top @fresh frames are new calls in any case. */
static int draw_stack(struct wl_call_tracks *tracks, const struct wl_calls *calls,
		      enum wl_context context, size_t fresh, uint64_t ts_ns)
{
	const struct wl_frame *frames = calls->stacks[context].frames.items;
	size_t count = calls->stacks[context].frames.count;
	struct wl_call_track *track = &tracks->by_context[context];
	size_t first = count ? count - 1 : 0, same = 0;

	while (first && !frames[first].root)
		first--;
	while (same < track->open.count && first + same + fresh < count &&
	       track->open.items[same] == frames[first + same].function)
		same++;
	end_slices(tracks, track, same, ts_ns);
	for (size_t i = first + same; i < count; i++) {
		const struct wl_function **open = wl_vec_add(&track->open);

		if (!open)
			return -ENOMEM;
		if (!track->id)
			track->id = add_track(tracks, context, calls->graph);
		*open = frames[i].function;
		wl_packet_begin(tracks->packets, track->id, ts_ns, (*open)->name);
	}
	return 0;
}

int wl_call_tracks_step(struct wl_call_tracks *tracks, struct wl_calls *calls,
			const struct wl_step *step)
{
	const struct wl_event *event = step->event;
	struct wl_call_track *track = &tracks->by_context[step->context];
	bool starts = step->starts_interrupt || (event->kind == WL_SOFTIRQ_ENTRY && !calls->graph);
	int ret;

	end_interrupts(tracks, starts ? step->context : step->context + 1);
	track->last_ns = event->ts_ns;
	ret = wl_calls_take(calls, step);
	if (ret || !(WL_KIND(event->kind) & WL_CALL_KINDS))
		return ret;
	ret = draw_stack(tracks, calls, step->context, event->kind == WL_CALL, event->ts_ns);
	if (!calls->graph && wl_plays(step->function, WL_ROLE_USER_EXIT))
		end_slices(tracks, track, 0, event->ts_ns);
	return ret;
}

void wl_call_tracks_end(struct wl_call_tracks *tracks, uint64_t ts_ns)
{
	end_interrupts(tracks, WL_SOFTIRQ_CONTEXT);
	end_slices(tracks, &tracks->by_context[WL_TASK_CONTEXT], 0, ts_ns);
}

int wl_call_tracks_resume(struct wl_call_tracks *tracks, const struct wl_calls *calls,
			  uint64_t ts_ns)
{
	return draw_stack(tracks, calls, WL_TASK_CONTEXT, 0, ts_ns);
}

void wl_call_tracks_free(struct wl_call_tracks *tracks)
{
	for (int context = 0; context < WL_CONTEXTS; context++)
		wl_vec_free(&tracks->by_context[context].open);
}
