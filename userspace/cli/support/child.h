/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The COMMAND that is recorded or counted. It is held until the kernel is ready to watch it. */
#ifndef CLI_CHILD_H
#define CLI_CHILD_H

#include <sys/types.h>

#include "base/util.h"

struct child_options {
	char **argv; /* NULL for no command */
	bool stdout_to_stderr;
	bool as_user;
};

#define AS_USER_OPTION(flag)                       \
	OPTION("as-user", OPTION_FLAG, flag, NULL, \
	       "under sudo, run COMMAND as the user, not as root")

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
int child_prepare(struct child *child, const struct child_options *options);
/* Lets it exec. A command that cannot be run is a failure. */
int child_release(struct child *child);

/* Never blocks. */
bool child_has_ended(struct child *child);
/*
 * One that has not ended gets @grace_ns to, and then it and all that it started get SIGTERM.
 * Returns its status, or -1 for none.
 */
int child_finish(struct child *child, uint64_t grace_ns);

#endif
