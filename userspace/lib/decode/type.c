// SPDX-License-Identifier: LGPL-2.1-or-later
#include "decode/type.h"

#include <errno.h>
#include <event-parse.h>
#include <pthread.h>
#include <stdio.h>

#include "base/text.h"
#include "decode/fill.h"

#define MAX_FIELDS 512
#define MAX_LINE 512
#define COMMON_PID_OFFSET 4

/*
 * libtraceevent trusts its input, and a trace file is not to be trusted. So it is given only field
 * lines of this shape, and never the print format, which is C code that it would evaluate.
 */
#define WORD "[A-Za-z_][A-Za-z0-9_]*"
#define GAP "( +| *\\*+ *)"
#define PLAIN_TYPE WORD "(" GAP WORD ")*" GAP
#define DYNAMIC_TYPE "__(data|rel)_loc( " WORD ")+( ?\\*)?\\[\\] "
#define FIELD_SHAPE                                                              \
	"^\tfield:(" PLAIN_TYPE "|" DYNAMIC_TYPE ")" WORD "(\\[[0-9]{0,5}\\])?;" \
	"\toffset:[0-9]{1,5};\tsize:[0-9]{1,5};(\tsigned:[01];)?$"

/* The tokeniser turns mac80211's macros, such as VIF_PR_FMT, into strings wherever they stand. */
#define MACRO_SUFFIX "_PR_FMT"

/* The library's tokeniser keeps its state in globals. */
static pthread_mutex_t parser_lock = PTHREAD_MUTEX_INITIALIZER;

/* An array's length may be any C expression, or a macro. The size says as much. */
static void simplify_array_length(char *line)
{
	char *open = strrchr(line, '['), *close = open ? strstr(open, "];") : NULL;

	if (!close || open + 1 + strspn(open + 1, "0123456789") == close)
		return;
	open[1] = '1';
	memmove(open + 2, close, strlen(close) + 1);
}

/* All the fields go in the library's list of common ones, which a blank line ends. */
static char *safe_format(struct wl_decoder *decoder, const char *text, size_t *size)
{
	char *safe = NULL, line[MAX_LINE];
	size_t fields = 0, length;
	FILE *out;

	if (!decoder->has_shape && regcomp(&decoder->shape, FIELD_SHAPE, REG_EXTENDED | REG_NOSUB))
		return NULL;
	decoder->has_shape = true;
	out = open_memstream(&safe, size);
	if (out) {
		fputs("name: event\nID: 1\nformat:\n", out);
		for (; *text && fields < MAX_FIELDS; text += length + !!text[length]) {
			length = strcspn(text, "\n");
			wl_copy_text(line, sizeof(line), text, length);
			simplify_array_length(line);
			if (!regexec(&decoder->shape, line, 0, NULL, 0) &&
			    !strstr(line, MACRO_SUFFIX))
				fields += fprintf(out, "%s\n", line) > 0;
		}
		fputs("\n\nprint fmt: \"\"\n", out);
		fclose(out);
	}
	return safe;
}

static bool names_code(const char *name)
{
	static const char *const names[] = { "function", "func",      "ip",	  "parent_ip",
					     "handler",	 "call_site", "callsite", "callback" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(name, names[i]))
			return true;
	return false;
}

static enum wl_meaning meaning_of(const struct tep_format_field *from,
				  const struct wl_type_field *field, unsigned int long_size)
{
	bool is_pointer = strchr(from->type, '*');
	bool is_char = strstr(from->type, "char") && !strstr(from->type, "unsigned");

	if (field->placement != WL_PLACED_FIXED || from->flags & TEP_FIELD_IS_ARRAY)
		return is_char && !is_pointer ? WL_MEANS_TEXT : WL_MEANS_ARRAY;
	if (field->size > 8 || field->size & (field->size - 1))
		return WL_MEANS_ARRAY;
	if (is_pointer && is_char)
		return WL_MEANS_STRING;
	if (field->size == long_size && (is_pointer || strstr(from->type, "unsigned long")) &&
	    names_code(from->name))
		return WL_MEANS_CODE;
	return WL_MEANS_NUMBER;
}

static int add_field(struct wl_decoder *decoder, struct wl_type *type,
		     const struct tep_format_field *from)
{
	struct wl_type_field *field = &type->fields[type->field_count];
	unsigned int element = from->elementsize;

	if (wl_starts_with(from->name, "common_")) {
		if (!strcmp(from->name, "common_pid"))
			type->has_flags = from->offset == COMMON_PID_OFFSET;
		return 0;
	}
	field->name = wl_intern_string(&decoder->trace->strings, from->name);
	if (!field->name)
		return -ENOMEM;
	field->offset = from->offset;
	field->size = from->size;
	field->element_size = element == 2 || element == 4 || element == 8 ? element : 1;
	field->is_signed = from->flags & TEP_FIELD_IS_SIGNED;
	if (!field->size)
		field->placement = WL_PLACED_TAIL;
	else if (field->size == 4 && wl_starts_with(from->type, "__data_loc"))
		field->placement = WL_PLACED_DYNAMIC;
	else if (field->size == 4 && wl_starts_with(from->type, "__rel_loc"))
		field->placement = WL_PLACED_RELATIVE;
	field->meaning = meaning_of(from, field, decoder->layout.long_size);
	/* An array, such as a stack, may be recorded shorter than it is declared. */
	if (field->placement >= WL_PLACED_DYNAMIC ||
	    (field->meaning != WL_MEANS_ARRAY && field->meaning != WL_MEANS_TEXT))
		type->min_size = WL_MAX(type->min_size, field->offset + field->size);
	type->field_count++;
	return 0;
}

static int add_fields(struct wl_decoder *decoder, struct wl_type *type,
		      const struct tep_format_field *first)
{
	size_t count = 1;
	int ret = 0;

	for (const struct tep_format_field *field = first; field; field = field->next)
		count++;
	type->fields = wl_arena_zalloc(&decoder->arena, count * sizeof(*type->fields));
	if (!type->fields)
		return -ENOMEM;
	for (; first && !ret; first = first->next)
		ret = add_field(decoder, type, first);
	return ret;
}

static int parse_fields(struct wl_decoder *decoder, struct wl_type *type)
{
	struct tep_handle *tep = tep_alloc();
	struct tep_event *event = NULL;
	size_t size;
	char *safe = safe_format(decoder, type->text, &size);
	int ret = tep && safe ? 0 : -ENOMEM;

	if (!ret) {
		tep_set_long_size(tep, (int)decoder->layout.long_size);
		pthread_mutex_lock(&parser_lock);
		tep_parse_format(tep, &event, safe, size, "whylate");
		pthread_mutex_unlock(&parser_lock);
	}
	if (event)
		ret = add_fields(decoder, type, event->format.common_fields);
	free(safe);
	tep_free(tep);
	return ret;
}

int wl_type_parse(struct wl_decoder *decoder, struct wl_type *type)
{
	int ret;

	type->field_count = 0;
	type->min_size = WL_RECORD_MIN_BYTES;
	ret = parse_fields(decoder, type);
	if (ret)
		return ret;
	if (type->row && !wl_type_bind(type, wl_layout_swaps(decoder->layout))) {
		wl_note(&decoder->trace->warnings,
			"the format of %s lacks fields that whylate needs, so it is not analysed",
			type->name);
		type->row = NULL;
	}
	type->parsed = true;
	return 0;
}
