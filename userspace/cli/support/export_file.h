/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The file that an export writes. It takes the place of an earlier one only once it is whole. */
#ifndef CLI_EXPORT_FILE_H
#define CLI_EXPORT_FILE_H

#include <limits.h>
#include <stdio.h>

#include "support/input.h"

struct export_file {
	const char *name; /* as the user gave it; "-" is standard output */
	FILE *stream;
	char target[PATH_MAX]; /* what to replace; empty for a pipe or a device */
};

/*
 * Both return an exit status, and on failure have said why. A file of @input is refused. After a
 * successful open, close keeps the file unless @status is EXIT_FAILED.
 */
int export_file_open(struct export_file *file, const char *name, const struct input *input);
int export_file_close(struct export_file *file, int status);

#endif
