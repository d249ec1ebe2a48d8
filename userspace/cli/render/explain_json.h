/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An explanation, and its parts, as JSON. */
#ifndef CLI_EXPLAIN_JSON_H
#define CLI_EXPLAIN_JSON_H

#include "render/json.h"
#include "render/report.h"

void report_write_json(const struct report *report);

void json_window(struct json *json, const char *key, const struct wl_trace *trace,
		 const struct wl_window *window);
/* What makes it that finding, without its figures, as members of the object that is open. */
void json_finding_members(struct json *json, const struct wl_finding *finding);

#endif
