/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One run of the recorder, shared by its options, its steps and its report. */
#ifndef CLI_RECORD_H
#define CLI_RECORD_H

#include "capture/follow.h"
#include "capture/pidns.h"
#include "capture/save.h"
#include "capture/user_stacks.h"
#include "capture/watch.h"
#include "support/options.h"
#include "support/record_child.h"

enum stacks {
	STACKS_NONE = -1,
	STACKS_KERNEL,
	STACKS_USER,
};

struct record_options {
	const char *path;
	int detail; /* enum wl_detail */
	int stacks; /* enum stacks */
	struct words tasks, functions;
	struct cpu_list cpus;
	uint64_t duration_ns, threshold_ns; /* WL_UNKNOWN if not given */
	uint64_t buffer_bytes;
	bool blocked, json;
	char **command;
};

enum ending {
	ENDING_NONE,
	ENDING_COMMAND,
	ENDING_DURATION,
	ENDING_INTERRUPT,
	/* A flight recorder saves its buffers only on those that follow. */
	ENDING_ERROR,
	ENDING_THRESHOLD,
	ENDING_SIGNAL,
	ENDING_MARKER,
	ENDING_TASK_EXIT,
};

struct flight {
	struct wl_watch watch;
	struct wl_follow follow;
	struct words names;		 /* the --task values that are no thread ids */
	struct wl_watch_figures figures; /* from before the watch was last armed; at the end, all */
	unsigned int changes_in_a_row;
	uint64_t tables_checked_ns;
	bool failed; /* the recording's error says why */
};

/* The ids that the kernel's events use, which in a container are not the recorder's. */
struct root_tids {
	int command;		 /* 0 without one */
	int tasks[MAX_WORDS];	 /* of each --task; WL_NO_TID for a name */
	size_t recorder_threads; /* how many of the session's recorder_tids are such ids by now */
};

struct recording {
	const struct record_options *options;
	struct child child;
	struct wl_session session;
	struct wl_spool spool;
	struct wl_output output;
	struct wl_facts facts;
	struct wl_markers markers;
	struct wl_save save;
	struct flight flight;
	struct wl_pidns pidns;
	struct root_tids root_tids;
	struct wl_user_stacks user_stacks;
	struct wl_notes warnings;
	struct wl_error error;
	int signal_fd;

	uint64_t start_ns, stop_ns;
	uint64_t resumed_ns; /* the start, or when the buffers were last emptied */
	uint64_t held_ns;    /* the time for which the file has every CPU */
	enum ending ending;
	bool saved;
	int command_status; /* -1 if there is none */
};

/* Records, saves and cleans up. Returns an exit status; on failure it has said why. */
int record_run(struct recording *recording);

static inline bool is_flight(const struct recording *recording)
{
	return recording->options->threshold_ns != WL_UNKNOWN;
}

/* These two return 0 or -errno, with the recording's error set. */
int flight_start(struct recording *recording);
int flight_arm(struct recording *recording);
/* Readable when flight_keep_up() has work, or -1. */
int flight_fork_fd(const struct recording *recording);
enum ending flight_find_catch(const struct recording *recording);
enum ending flight_keep_up(struct recording *recording, uint64_t run_ns);
struct wl_watch_figures flight_figures(const struct recording *recording);
void flight_add_facts(struct recording *recording);
/* Judges the file that is written but not yet committed. */
bool flight_is_false_alarm(struct recording *recording, uint64_t caught_ns);

/* These two return 0 or -errno, with the recording's error set. Starting again starts afresh. */
int tasks_identify(struct recording *recording);
int tasks_start(struct recording *recording);
/* Adds to the facts and to what is to be saved. */
void tasks_finish(struct recording *recording);
void tasks_free(struct recording *recording);

const char *ending_name(enum ending ending);
void report_start(const struct recording *recording);
void report_progress(const struct recording *recording);
/* To standard error. */
void report_end(const struct recording *recording);
void report_json(const struct recording *recording);

#endif
