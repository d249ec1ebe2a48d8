/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The COMMAND that is recorded or counted. It is held until the kernel is ready to watch it. */
#ifndef CLI_RECORD_CHILD_H
#define CLI_RECORD_CHILD_H

#include <sys/types.h>

#include "base/util.h"

/* Zeroed memory is no command. */
struct child {
	pid_t pid;
	const char *name;
	int gate_fd;
	bool released, ended;
	int status; /* once it has ended, as a shell gives it: 128 + N for signal N */
};

/*
 * Forks. Call it before blocking signals or opening what must close with this process. These two
 * return an exit status, and on failure have said why.
 */
int child_prepare(struct child *child, char **argv, bool stdout_to_stderr);
/* Lets it exec. A command that cannot be run is a failure. */
int child_release(struct child *child);

/* Never blocks. */
bool child_has_ended(struct child *child);
/* Gives it @grace_ns to end by itself, then sends SIGTERM. Returns its status, or -1 for none. */
int child_finish(struct child *child, uint64_t grace_ns);

#endif
