/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes a trace in Perfetto's own format. docs/export.md says what becomes what. */
#ifndef WL_WRITE_PERFETTO_H
#define WL_WRITE_PERFETTO_H

#include <stdio.h>

#include "explain/explain.h"

struct wl_perfetto;

/* NULL when out of memory. The caller checks @out for errors. */
struct wl_perfetto *wl_perfetto_new(FILE *out);
void wl_perfetto_free(struct wl_perfetto *perfetto);

/* Gives @window a track of its own. Those marked first are listed first. */
void wl_perfetto_mark(struct wl_perfetto *perfetto, const struct wl_window *window,
		      const char *title, const char *verdict);

/* One pass over @trace, after the marks. It stops early if @out fails. Returns 0 or -errno. */
int wl_perfetto_write(struct wl_perfetto *perfetto, struct wl_trace *trace, struct wl_error *error);

#endif
