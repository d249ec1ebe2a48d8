// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/text/types.h"

#include <stdio.h>

#include "base/text.h"
#include "kernel/systems.h"

/* Names that stand for another. */
static const char *usual_name(const char *name)
{
	if (!strcmp(name, "function") || !strcmp(name, "funcgraph_entry") ||
	    !strcmp(name, "fgraph_retaddr_entry"))
		return "function_call";
	return strcmp(name, "tracing_mark_write") ? name : "print";
}

static struct wl_text_type *add_type(struct wl_text_types *types, const char *full_name)
{
	struct wl_text_type *type = wl_arena_zalloc(&types->arena, sizeof(*type));

	if (!type || wl_map_put(&types->by_name, (uintptr_t)full_name, type))
		return NULL;
	type->name = full_name;
	type->row = wl_event_row(full_name);
	type->kind = type->row ? type->row->kind : WL_OTHER;
	type->is_system_call = wl_starts_with(full_name, "syscalls:");
	return type;
}

static struct wl_text_type *classify(struct wl_text_types *types, const char *spelling)
{
	const char *colon = strchr(spelling, ':');
	const char *name = usual_name(colon ? colon + 1 : spelling);
	char text[WL_MAX_TYPE_CHARS + 32];
	struct wl_text_type *type;
	const char *full_name;

	if (colon && !wl_starts_with(spelling, "ftrace:"))
		snprintf(text, sizeof(text), "%s", spelling);
	else
		wl_add_system(text, sizeof(text), name);
	full_name = wl_intern_string(types->strings, text);
	if (!full_name)
		return NULL;
	type = wl_map_get(&types->by_name, (uintptr_t)full_name);
	return type ? type : add_type(types, full_name);
}

struct wl_text_type *wl_text_type(struct wl_text_types *types, struct span spelling)
{
	const char *key = wl_intern(types->strings, spelling.at, span_length(spelling));
	struct wl_text_type *type = wl_map_get(&types->by_spelling, (uintptr_t)key);

	if (type || !key)
		return type;
	type = classify(types, key);
	return type && !wl_map_put(&types->by_spelling, (uintptr_t)key, type) ? type : NULL;
}

void wl_text_types_free(struct wl_text_types *types)
{
	wl_map_free(&types->by_spelling);
	wl_map_free(&types->by_name);
	wl_arena_free(&types->arena);
}
