// SPDX-License-Identifier: LGPL-2.1-or-later
#include "decode/fields.h"

#include <inttypes.h>
#include <stdio.h>

const uint8_t *wl_field_bytes(const struct wl_record *record, const struct wl_type_field *field,
			      size_t *size)
{
	size_t offset = field->offset;

	*size = field->placement == WL_PLACED_TAIL ? record->size : field->size;
	if (field->placement >= WL_PLACED_DYNAMIC) {
		uint32_t location = wl_load(record->data + offset, 4, record->swap);

		offset = (location & 0xffff) +
			 (field->placement == WL_PLACED_RELATIVE ? offset + 4 : 0);
		*size = location >> 16;
	}
	offset = WL_MIN(offset, record->size);
	*size = WL_MIN(*size, record->size - offset);
	return record->data + offset;
}

const char *wl_field_text(const struct wl_record *record, const struct wl_type_field *field,
			  size_t *length)
{
	const char *text = (const char *)wl_field_bytes(record, field, length);

	*length = strnlen(text, *length);
	return text;
}

/* As the kernel prints an array: {0x1,0x2}. One that is too long ends with dots. */
static const char *array_text(const struct wl_record *record, const struct wl_type_field *field)
{
	char *text = record->decoder->text, *at = text;
	const char *full = text + sizeof(record->decoder->text) - 32;
	size_t size, step = field->element_size;
	const uint8_t *bytes = wl_field_bytes(record, field, &size);

	*at++ = '{';
	for (; size >= step && at < full; bytes += step, size -= step)
		at += sprintf(at, "%s0x%" PRIx64, at == text + 1 ? "" : ",",
			      wl_load(bytes, step, record->swap));
	sprintf(at, "%s}", size >= step ? ",..." : "");
	return text;
}

static void describe(const struct wl_record *record, const struct wl_type_field *from,
		     struct wl_field *field)
{
	const struct wl_symbol *symbol;

	switch (from->meaning) {
	case WL_MEANS_TEXT:
		field->type = WL_FIELD_TEXT;
		field->text = wl_field_text(record, from, &field->length);
		return;
	case WL_MEANS_NUMBER:
		field->number = wl_field_number(record, from);
		return;
	case WL_MEANS_ARRAY:
		field->text = array_text(record, from);
		break;
	case WL_MEANS_CODE:
		field->number = wl_field_number(record, from);
		symbol = wl_symbols_get(record->decoder->trace->symbols, field->number);
		field->text = symbol ? symbol->name : NULL;
		break;
	case WL_MEANS_STRING:
		field->number = wl_field_number(record, from);
		field->text = wl_map_get(&record->decoder->strings, field->number);
		break;
	}
	if (field->text) {
		field->type = WL_FIELD_TEXT;
		field->length = strlen(field->text);
	}
}

void wl_record_fields(const struct wl_record *record, wl_field_fn emit, void *context)
{
	const struct wl_type *type = record->type;

	for (size_t i = 0; type && i < type->field_count; i++) {
		const struct wl_type_field *from = &type->fields[i];
		struct wl_field field = {
			.name = from->name,
			.type = from->is_signed ? WL_FIELD_SIGNED : WL_FIELD_UNSIGNED,
		};

		describe(record, from, &field);
		emit(&field, context);
	}
}
