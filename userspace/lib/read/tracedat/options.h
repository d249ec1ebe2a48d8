/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The options of a trace.dat: its buffers, clocks, statistics and whylate's own facts. */
#ifndef WL_READ_TRACEDAT_OPTIONS_H
#define WL_READ_TRACEDAT_OPTIONS_H

#include "read/tracedat/file.h"

/* Reads up to the closing option, which in version 7 gives the @next section of options. */
int dat_read_options(struct dat_file *file, struct wl_reader *reader, uint64_t *next,
		     struct wl_error *error);

#endif
