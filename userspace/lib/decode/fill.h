/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fills an event from a record, as its row in the table of events says. */
#ifndef WL_DECODE_FILL_H
#define WL_DECODE_FILL_H

#include "decode/record.h"

/* Sets the steps and @fill. Returns whether the type has every field that its row needs. */
bool wl_type_bind(struct wl_type *type, bool swap);

#endif
