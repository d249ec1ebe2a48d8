/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A small process that cleans up after this one if it is killed while it traces. */
#ifndef CLI_GUARDIAN_H
#define CLI_GUARDIAN_H

#include <sys/types.h>

/* Zeroed memory is none. */
struct guardian {
	pid_t pid;
	int fd; /* it waits for this to close */
};

/*
 * Call it before opening what must close with this process. @directory is where files are being
 * written, or NULL. Returns an exit status, and says what failed.
 */
int guardian_start(struct guardian *guardian, const char *directory);
/* This process has cleaned up for itself. */
void guardian_dismiss(struct guardian *guardian);

#endif
