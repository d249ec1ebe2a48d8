/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes JSON. Each function takes the member's key, which is NULL inside an array. */
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include <stdio.h>

#include "model/trace.h"

struct json {
	FILE *out;
	bool compact; /* all on one line */
	int depth;
	bool follows; /* the next member needs a comma */
};

void json_object(struct json *json, const char *key);
void json_object_end(struct json *json);
void json_array(struct json *json, const char *key);
void json_array_end(struct json *json);

/* NULL is written as null. */
void json_string(struct json *json, const char *key, const char *text);
void json_int(struct json *json, const char *key, int64_t number);
/* WL_UNKNOWN is written as null. */
void json_uint(struct json *json, const char *key, uint64_t number);
void json_bool(struct json *json, const char *key, bool value);
/* "tid", "comm" and whatever else is known, as members of the object that is open. */
void json_task_members(struct json *json, const struct wl_task_id *task);
/* An object of those, or null for WL_NO_TID. */
void json_task(struct json *json, const char *key, const struct wl_task_id *task);

/* Opens a command's document with "schema", "warnings" and, unless it is NULL, "trace". */
void json_document(struct json *json, const struct wl_trace *trace,
		   const struct wl_notes *warnings);

#endif
