/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From an event's fields to the model's event, and to typed fields. */
#ifndef WL_READ_TEXT_PAYLOAD_H
#define WL_READ_TEXT_PAYLOAD_H

#include "read/text/record.h"

/* Fills the union of @event from @body or @fields. False if something is missing. */
bool wl_text_decode(struct wl_text_record *record);
void wl_text_emit_fields(struct wl_text_record *record, wl_field_fn emit, void *context);

#endif
