/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A watch's figures in Prometheus's text format, for node_exporter's text file collector. */
#ifndef CLI_METRICS_H
#define CLI_METRICS_H

#include "render/watch_report.h"

/* Replaces @path at one stroke. Returns 0 or -errno. */
int metrics_write(const char *path, const struct watch_state *state, struct wl_error *error);

#endif
