/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * One life cycle for `record`, `watch` and `stream --live`: open, start, an update now and then,
 * stop, close. Whoever holds it moves its pages: to a spool, or through a trace of its feed.
 */
#ifndef WL_RECORD_RECORDER_H
#define WL_RECORD_RECORDER_H

#include "record/recording.h"
#include "record/settings.h"
#include "record/stolen.h"
#include "record/user_stacks.h"
#include "record/watched.h"
#include "state/windows.h"

/* Which lines of a trace_marker are recorded. */
enum wl_marker_choice {
	WL_MARKERS_OF_INSTANCE,
	WL_MARKERS_OF_TROUBLE, /* the top level's too, but perhaps not those of spans and counters
				*/
	WL_MARKERS_ALL,
};

/* What it points to must outlive the recorder. */
struct wl_recorder_options {
	struct wl_trace_options trace;
	/* The tasks of interest. The recorder turns its ids into those that events have. */
	struct wl_selection *selection;
	struct wl_ranking ranking;
	int command_pid; /* chosen, with its descendants, unless @selection chooses; or 0 */
	bool user_stacks;
	/*
	 * Its events are judged as they come, and only the latest are kept. Calls come too fast for
	 * that, so they go to a second instance, which is read only at a catch.
	 */
	bool watches;
	enum wl_marker_choice markers;
};

/* Zeroed memory can be closed. */
struct wl_recorder {
	struct wl_recorder_options options;
	struct wl_feed feed;
	struct wl_feed calls; /* where it watches, and there are any */
	struct wl_description description;
	struct wl_census census;
	struct wl_watched watched;
	struct wl_kallsyms kallsyms;
	struct wl_user_stacks user_stacks;
	struct wl_settings settings;
	struct wl_stolen stolen;
	struct wl_facts facts; /* those that never change */
	WL_VEC(int) own_tids;
	uint64_t start_ns, stop_ns;
	uint64_t renewed_ns, renewed_births; /* of the kernel's tables of timers */
	struct wl_notes warnings;	     /* they outlast wl_recorder_close() */
};

/* These return 0 or -errno. wl_recorder_close() follows either way. */
int wl_recorder_open(struct wl_recorder *recorder, const struct wl_recorder_options *options,
		     struct wl_error *error);
/* Before the start: this thread of the process works for the recorder. */
int wl_recorder_add_thread(struct wl_recorder *recorder, int tid, struct wl_error *error);
int wl_recorder_start(struct wl_recorder *recorder, struct wl_error *error);
/* Takes in what has changed beside the events. Call it each wl_recorder_period_ns(). */
int wl_recorder_update(struct wl_recorder *recorder, struct wl_error *error);
/* The buffers keep what they hold. */
void wl_recorder_stop(struct wl_recorder *recorder);
/* After the stop, before the last recording is taken: reads what changes unannounced. */
int wl_recorder_catch_up(struct wl_recorder *recorder, struct wl_error *error);
/* Leaves the machine as it was found, or adds to the warnings. Its recordings stay usable. */
void wl_recorder_release(struct wl_recorder *recorder);
/* The same, and frees the rest. */
void wl_recorder_close(struct wl_recorder *recorder);

uint64_t wl_recorder_period_ns(const struct wl_recorder *recorder);
/* As WL_FACT_MECHANISM, or NULL. */
const char *wl_recorder_mechanism(const struct wl_recorder *recorder);
/* Symbols and a decoder for a trace of its feed. */
int wl_recorder_dictionary(struct wl_recorder *recorder, struct wl_dictionary *dictionary,
			   struct wl_error *error);

/*
 * Fills @recording with all that @feed, one of its own, has of @range: the pages too, if it has
 * rings. Call wl_recording_free() either way.
 */
int wl_recorder_take(struct wl_recorder *recorder, const struct wl_feed *feed,
		     struct wl_range range, struct wl_recording *recording, struct wl_error *error);

#endif
