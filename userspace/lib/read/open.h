/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Opens trace files of any format as one stream of events. */
#ifndef WL_READ_OPEN_H
#define WL_READ_OPEN_H

#include "model/trace.h"

struct wl_open_options {
	const char *const *paths; /* "-" is standard input */
	size_t path_count;
	const char *kallsyms; /* a file of symbols, or NULL */
	bool same_clock;      /* merge files that do not name their clock */
	bool only_events;     /* are wanted, as the files have them: no analysis follows */
};

int wl_trace_open(const struct wl_open_options *options, struct wl_trace **trace,
		  struct wl_error *error);

#endif
