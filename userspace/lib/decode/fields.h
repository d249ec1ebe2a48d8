/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The fields of any record. */
#ifndef WL_DECODE_FIELDS_H
#define WL_DECODE_FIELDS_H

#include "decode/record.h"

/* These cut the field to what @record holds. Text also ends at its first NUL. */
const uint8_t *wl_field_bytes(const struct wl_record *record, const struct wl_type_field *field,
			      size_t *size);
const char *wl_field_text(const struct wl_record *record, const struct wl_type_field *field,
			  size_t *length);

/* For display: all but the common ones. */
void wl_record_fields(const struct wl_record *record, wl_field_fn emit, void *context);

#endif
