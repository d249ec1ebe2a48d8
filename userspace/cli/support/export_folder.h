/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A folder of recordings, as `whylate watch` fills one, in place of an export's files. */
#ifndef CLI_EXPORT_FOLDER_H
#define CLI_EXPORT_FOLDER_H

#include <glob.h>

#include "support/options.h"

/* The only operand, if that is a folder; else NULL. */
const char *export_folder_named(const struct operands *operands);

/*
 * Makes the folder's recordings the @operands, in order of name. Returns an exit status, and on
 * failure has said why. They last until globfree(@found), which follows either way.
 */
int export_folder_list(const char *folder, glob_t *found, struct operands *operands);

#endif
