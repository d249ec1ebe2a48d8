// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/text/fields.h"

#include "base/text.h"

#define COMM_CHARS 15

static void add(struct wl_text_fields *fields, struct span name, struct span value)
{
	if (fields->count < WL_MAX_TEXT_FIELDS)
		fields->items[fields->count++] = (struct wl_text_field){ name, value };
}

void wl_text_fields_add(struct wl_text_fields *fields, const char *name, struct span value)
{
	add(fields, span_of(name), value);
}

static bool take_name(struct span *text, struct span *name)
{
	struct span rest = *text;

	take(&rest, "[");
	*name = take_while(&rest, is_word);
	if (span_empty(*name) || is_digit(*name->at) || !take(&rest, "="))
		return false;
	*text = rest;
	return true;
}

/* Where the field after this value starts. */
static const char *next_field(struct span text)
{
	while (!span_empty(text)) {
		struct span rest, name;

		take_while(&text, is_not_space);
		take_spaces(&text);
		rest = text;
		if (take_name(&rest, &name))
			break;
	}
	return text.at;
}

/*
 * A name or a path may itself hold " pid=1". So it ends at the field that is known to follow it:
 * the last such within the length that it can have, or else the first. Returns NULL if none does.
 */
static const char *end_of_name(struct span name, struct span text)
{
	static const struct {
		const char *name, *follower;
		size_t longest;
	} names[] = {
		{ "comm", "pid=", COMM_CHARS },
		{ "prev_comm", "prev_pid=", COMM_CHARS },
		{ "next_comm", "next_pid=", COMM_CHARS },
		{ "child_comm", "child_pid=", COMM_CHARS },
		{ "newcomm", "oom_score_adj=", COMM_CHARS },
		{ "oldcomm", "newcomm=", COMM_CHARS },
		{ "filename", "pid=", SIZE_MAX },
	};
	const char *end = NULL;
	size_t i = 0;

	while (i < ARRAY_SIZE(names) && !span_is(name, names[i].name))
		i++;
	for (const char *at = text.at; i < ARRAY_SIZE(names) && at < text.end; at++) {
		if (end && (size_t)(at - text.at) > names[i].longest)
			break;
		if (is_space(*at) &&
		    span_starts((struct span){ at + 1, text.end }, names[i].follower))
			end = at;
	}
	return end;
}

static bool is_name_field(struct span name)
{
	return span_ends(name, "comm") || span_ends(name, "name");
}

/* Without the punctuation and the unit that follow it. */
static struct span bare_value(struct span value, bool bracketed)
{
	drop_spaces(&value);
	if (drop(&value, "==>") || drop(&value, " [ns]") || drop(&value, ",") ||
	    (bracketed && drop(&value, "]")))
		drop_spaces(&value);
	return value;
}

void wl_text_fields_split(struct wl_text_fields *fields, struct span body)
{
	while (!span_empty(body) && fields->count < WL_MAX_TEXT_FIELDS) {
		bool bracketed = *body.at == '[';
		struct span name, value;

		if (!take_name(&body, &name))
			name = span_of("text");
		value = (struct span){ body.at,
				       is_name_field(name) ? end_of_name(name, body) : NULL };
		if (value.end) {
			body.at = value.end + 1;
		} else {
			body.at = value.end = next_field(body);
			value = bare_value(value, bracketed);
		}
		add(fields, name, value);
	}
}

void wl_text_fields_split_arguments(struct wl_text_fields *fields, struct span body)
{
	struct span name, value;

	while (take_until(&body, ": ", &name)) {
		if (!take_until(&body, ", ", &value)) {
			value = body;
			body.at = body.end;
		}
		add(fields, name, value);
	}
}

struct span wl_text_field(const struct wl_text_fields *fields, const char *name)
{
	size_t length = strlen(name);

	for (size_t i = 0; i < fields->count; i++)
		if (span_length(fields->items[i].name) == length &&
		    !memcmp(fields->items[i].name.at, name, length))
			return fields->items[i].value;
	return (struct span){ 0 };
}

/* %p and %lx print no "0x", so digits alone do not show the base. */
static bool is_hex_field(const struct wl_text_field *field)
{
	static const char *const names[] = { "hrtimer", "timer", "tasklet",
					     "work",	"csd",	 "clone_flags" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (span_is(field->name, names[i]))
			return true;
	return span_starts(field->value, "0x") ||
	       (span_length(field->value) == 16 &&
		(span_starts(field->value, "0000") || span_starts(field->value, "ff")));
}

static enum wl_field_type read_number(const struct wl_text_field *field, uint64_t *number)
{
	struct span value = field->value;

	if (is_name_field(field->name) || span_is(field->name, "buf") ||
	    span_is(field->name, "text"))
		return WL_FIELD_TEXT;
	if (is_hex_field(field))
		return wl_span_hex(value, number) ? WL_FIELD_UNSIGNED : WL_FIELD_TEXT;
	if (wl_span_decimal(value, number))
		return *number > INT64_MAX ? WL_FIELD_UNSIGNED : WL_FIELD_SIGNED;
	if (!take(&value, "-") || !wl_span_decimal(value, number) || *number > INT64_MAX)
		return WL_FIELD_TEXT;
	*number = -*number;
	return WL_FIELD_SIGNED;
}

void wl_text_field_emit(const struct wl_text_field *field, wl_field_fn emit, void *context)
{
	char name[64];
	struct wl_field typed = { .name = name,
				  .text = field->value.at,
				  .length = span_length(field->value) };

	wl_copy_text(name, sizeof(name), field->name.at, span_length(field->name));
	typed.type = read_number(field, &typed.number);
	emit(&typed, context);
}
