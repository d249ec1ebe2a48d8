/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The two containers. Version 6 is one sequence; version 7 is sections that options point to. */
#ifndef WL_READ_TRACEDAT_HEADERS_H
#define WL_READ_TRACEDAT_HEADERS_H

#include "read/tracedat/file.h"

int dat_read_headers(struct dat_file *file, struct wl_error *error);

#endif
