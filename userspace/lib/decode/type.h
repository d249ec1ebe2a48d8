/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the fields of an event type in the text of its format. */
#ifndef WL_DECODE_TYPE_H
#define WL_DECODE_TYPE_H

#include "decode/record.h"

/* Returns 0 or -ENOMEM. A format that makes no sense gives a type without fields. */
int wl_type_parse(struct wl_decoder *decoder, struct wl_type *type);

#endif
