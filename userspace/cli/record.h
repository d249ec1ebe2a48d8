/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One run of the recorder, shared by its options, its steps and its report. */
#ifndef CLI_RECORD_H
#define CLI_RECORD_H

#include "capture/save.h"
#include "options.h"
#include "record_child.h"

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
	ENDING_ERROR,
	/* A flight recorder saves its buffers only on those that follow. */
	ENDING_THRESHOLD,
	ENDING_SIGNAL,
	ENDING_MARKER,
	ENDING_TASK_EXIT,
};

struct recording {
	const struct record_options *options;
	struct child child;
	struct wl_session session;
	struct wl_spool spool;
	struct wl_output output;
	struct wl_facts facts;
	struct wl_save save;
	struct wl_notes warnings;
	struct wl_error error;
	int signal_fd;

	uint64_t start_ns, stop_ns;
	enum ending ending;
	bool saved;
	int command_status; /* -1 if there is none */
};

/* Records, saves and cleans up. Returns an exit status; on failure it has said why. */
int record_run(struct recording *recording);

const char *ending_name(enum ending ending);
void report_start(const struct recording *recording);
void report_progress(const struct recording *recording);
/* To standard error. */
void report_end(const struct recording *recording);
void report_json(const struct recording *recording);

#endif
