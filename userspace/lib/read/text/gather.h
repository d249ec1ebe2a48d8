/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gathers a line and those that continue it into a record. */
#ifndef WL_READ_TEXT_GATHER_H
#define WL_READ_TEXT_GATHER_H

#include "read/text/record.h"

/* Reads the next record into @record, whose @trace is set. Returns 1, 0 at the end, or -errno. */
int wl_text_read_record(struct wl_text_record *record, struct wl_lines *lines,
			struct wl_text_types *types, struct wl_error *error);

#endif
