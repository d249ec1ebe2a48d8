/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fills an event from a record, as its row in the table of events says. */
#ifndef WL_DECODE_FILL_H
#define WL_DECODE_FILL_H

#include "decode/record.h"

/* Sets the steps. Returns whether the type has every field that its row needs. */
bool wl_type_bind(struct wl_type *type, bool swap);
/* For a record whose type has a row. */
void wl_fill(const struct wl_record *record, struct wl_event *event);

#endif
