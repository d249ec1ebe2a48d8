/* SPDX-License-Identifier: GPL-2.0-or-later */
/* For commands that wait in a system call, and must clean up when they are told to end. */
#ifndef CLI_INTERRUPT_H
#define CLI_INTERRUPT_H

#include <stdbool.h>

/*
 * From here on, Ctrl-C, SIGTERM and their kin make waits fail with EINTR, and a closed pipe makes
 * writes fail with EPIPE. Call it after forking a command, which must not inherit that.
 */
void catch_interrupts(void);
bool interrupted(void);

#endif
