/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The input formats. Each is one source. */
#ifndef WL_READ_FORMAT_H
#define WL_READ_FORMAT_H

#include "model/trace.h"
#include "read/input.h"

struct wl_format {
	bool (*probe)(const void *head, size_t size);
	/*
	 * Adds the file's symbols, task names and facts to @trace. On success the source owns
	 * what @input holds. Fails if nothing can be read.
	 */
	int (*open)(struct wl_trace *trace, const struct wl_input *input, struct wl_source **source,
		    struct wl_error *error);
};

extern const struct wl_format wl_tracedat_format;
extern const struct wl_format wl_perfdata_format;
extern const struct wl_format wl_perfetto_format;
extern const struct wl_format wl_text_format;

/* Whether a text starts as a trace does. Its format's probe takes any text. */
bool wl_text_is_trace(const void *head, size_t size);

#endif
