/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads a trace.dat that has lost its end. */
#ifndef WL_READ_TRACEDAT_SALVAGE_H
#define WL_READ_TRACEDAT_SALVAGE_H

#include "read/tracedat/file.h"

/* Finds what it can of a version 7 file whose options are lost. @offset is its first section. */
int dat_salvage(struct dat_file *file, uint64_t offset, struct wl_error *error);

#endif
