/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Each task's delays as a table, and as JSON. */
#ifndef CLI_LATENCY_H
#define CLI_LATENCY_H

#include "render/json.h"
#include "summary/latency.h"

/* As a member of the array that is open. */
void json_latency_row(struct json *json, const struct wl_task_latency *row);
void latency_write_json(const struct wl_trace *trace, const struct wl_latency *latency);
void latency_print(const struct wl_latency *latency, const struct wl_ranking *ranking,
		   bool histograms);

#endif
