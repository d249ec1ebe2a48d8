/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes a recording of a catch, from the recorder's rings, while recording goes on. */
#ifndef WL_RECORD_CATCH_H
#define WL_RECORD_CATCH_H

#include "record/lookout.h"

/*
 * It has the calls, if they were recorded and are still there. Beside what the catch needs, up to
 * @context_bytes of each CPU's earlier pages come with it. @frozen_by is as WL_FACT_FROZEN_BY.
 * Returns 0 or -errno. Call wl_recording_free() either way.
 */
int wl_take_catch(struct wl_lookout *lookout, const struct wl_catch *catch, size_t context_bytes,
		  const char *frozen_by, struct wl_recording *recording, struct wl_error *error);

#endif
