// SPDX-License-Identifier: LGPL-2.1-or-later
/* Puts a field's value where its row says. */
#include "base/text.h"
#include "kernel/events.h"
#include "kernel/flags.h"

static void *member_of(struct wl_event *event, const struct wl_row_field *field)
{
	return (char *)event + field->member;
}

void wl_store_number(struct wl_event *event, const struct wl_row_field *field, uint64_t number)
{
	void *member = member_of(event, field);

	switch (field->value) {
	case WL_VALUE_INT:
	case WL_VALUE_PRIO:
	case WL_VALUE_LATE_CAUSE:
		*(int *)member = (int)number;
		break;
	case WL_VALUE_TID:
		*(int *)member = WL_MAX((int)number, WL_NO_TID);
		break;
	case WL_VALUE_CPU:
		*(int *)member = number < WL_MAX_CPUS ? (int)number : -1;
		break;
	case WL_VALUE_BOOL:
		*(bool *)member = number;
		break;
	case WL_VALUE_NUMBER:
	case WL_VALUE_TIME:
	case WL_VALUE_POINTER:
	case WL_VALUE_FUNCTION:
	case WL_VALUE_FUNCTION_OFFSET:
		*(uint64_t *)member = number;
		break;
	case WL_VALUE_SUCCESS:
		if (!number)
			event->kind = WL_OTHER;
		break;
	case WL_VALUE_PREV_STATE:
		wl_set_prev_state(event, number);
		break;
	default:
		break;
	}
}

void wl_store_text(struct wl_event *event, const struct wl_row_field *field, const char *text,
		   size_t length, char room[WL_STRING_SIZE])
{
	void *member = member_of(event, field);
	const char *slash;

	switch (field->value) {
	case WL_VALUE_COMM:
		wl_copy_text(member, WL_COMM_SIZE, text, length);
		break;
	case WL_VALUE_PROGRAM:
		slash = memrchr(text, '/', length);
		if (slash) {
			length -= slash + 1 - text;
			text = slash + 1;
		}
		wl_copy_text(member, WL_KERNEL_COMM_SIZE, text, length);
		break;
	case WL_VALUE_STRING:
		wl_copy_text(room, WL_STRING_SIZE, text, length);
		*(const char **)member = length ? room : NULL;
		break;
	case WL_VALUE_MARKER:
		event->marker.text = text;
		event->marker.length = length - (length && text[length - 1] == '\n');
		break;
	default:
		break;
	}
}

void wl_store_absent(struct wl_event *event, const struct wl_row_field *field)
{
	if (field->value == WL_VALUE_PRIO)
		*(int *)member_of(event, field) = WL_NO_PRIO;
	else if (field->value >= WL_VALUE_INT && field->value <= WL_VALUE_CPU)
		*(int *)member_of(event, field) = -1;
}
