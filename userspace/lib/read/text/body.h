/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tells which event the text after the columns is. */
#ifndef WL_READ_TEXT_BODY_H
#define WL_READ_TEXT_BODY_H

#include "read/text/record.h"

/* Sets @class, and for an event all but its stack, from @columns. */
void wl_text_parse_body(struct wl_text_record *record, struct wl_text_types *types);

#endif
