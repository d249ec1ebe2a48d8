/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The packets that describe the traced machine and its tasks. */
#ifndef WL_READ_PERFETTO_ABOUT_H
#define WL_READ_PERFETTO_ABOUT_H

#include "model/trace.h"
#include "read/perfetto/wire.h"

/* These return 0, -ENOMEM, or -E2BIG past the limit of tasks. */
int pf_read_process_tree(struct wl_trace *trace, struct pb tree);
int pf_read_system_info(struct wl_trace *trace, struct pb info);

/* Whether one of Perfetto's own buffers overwrote its oldest packets. */
bool pf_stats_show_wrap(struct pb stats);

#endif
