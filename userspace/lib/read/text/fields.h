/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An event's text taken apart into fields, whichever tool spelled it. */
#ifndef WL_READ_TEXT_FIELDS_H
#define WL_READ_TEXT_FIELDS_H

#include "model/event.h"
#include "read/text/span.h"

#define WL_MAX_TEXT_FIELDS 64

struct wl_text_field {
	struct span name, value;
};

struct wl_text_fields {
	struct wl_text_field items[WL_MAX_TEXT_FIELDS];
	size_t count;
};

void wl_text_fields_add(struct wl_text_fields *fields, const char *name, struct span value);
/* Adds each "name=value". What stands before the first is a field named "text". */
void wl_text_fields_split(struct wl_text_fields *fields, struct span body);
/* Adds a system call's "name: hex, name: hex". */
void wl_text_fields_split_arguments(struct wl_text_fields *fields, struct span body);

/* Both pointers are NULL where there is no such field. */
struct span wl_text_field(const struct wl_text_fields *fields, const char *name);

/* Emits @field as a number wherever the kernel stores one. */
void wl_text_field_emit(const struct wl_text_field *field, wl_field_fn emit, void *context);

#endif
