/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A run of the recorder beside its COMMAND. Every way out of one leads through the same clean-up:
 * signals wait in a descriptor, and a guardian outlives SIGKILL.
 */
#ifndef CLI_RUN_H
#define CLI_RUN_H

#include <signal.h>

#include "support/guardian.h"
#include "support/recording_options.h"

enum ending {
	ENDING_NONE,
	ENDING_COMMAND,
	ENDING_DURATION,
	ENDING_INTERRUPT,
	ENDING_SIZE,
	/* A flight recorder saves its buffers only on those that follow. */
	ENDING_ERROR,
	ENDING_THRESHOLD,
	ENDING_SIGNAL,
	ENDING_MARKER,
	ENDING_TASK_EXIT,
};

/* The caller zeroes it, and sets @options. */
struct run {
	const struct recording_options *options;
	struct wl_selection selection;
	struct wl_recorder recorder;
	struct wl_error error;
	enum ending ending;
	int command_status; /* after run_close(); -1 if there is none */

	struct guardian guardian;
	struct child child;
	int signal_fd;
	sigset_t signals_before;
	size_t warnings_said;
};

/*
 * These return an exit status, and say what failed. run_close() follows either way. @directory is
 * where files will be written.
 */
int run_prepare(struct run *run, const char *directory);
int run_open(struct run *run, struct wl_recorder_options wanted);
/* Starts the recorder and says so. COMMAND still waits. */
int run_start(struct run *run);

/* Sleeps for the recorder's period, or less if the run should end. Returns why it should. */
enum ending run_wait(struct run *run);
/* From the start to the stop, or until now. */
uint64_t run_duration_ns(const struct run *run);
/* Says the recorder's warnings that are new. */
void run_warn(struct run *run);
/* Cleans up, and ends COMMAND. The recorder's warnings stay until run_free(). */
void run_close(struct run *run);
void run_free(struct run *run);

/* As "stopped_by". */
const char *ending_name(enum ending ending);

#endif
