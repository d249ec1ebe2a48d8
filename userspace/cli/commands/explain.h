/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What `whylate -- COMMAND` takes from `whylate explain`. */
#ifndef CLI_EXPLAIN_H
#define CLI_EXPLAIN_H

#include <stdbool.h>

/* Explains a recording that was just made. Returns an exit status. */
int explain_recording(const char *path, bool json, bool blocked, int command_status);

#endif
