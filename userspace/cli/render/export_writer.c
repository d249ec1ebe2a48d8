// SPDX-License-Identifier: GPL-2.0-or-later
#include "render/export_writer.h"

#include <errno.h>

static void write_index(struct page_writer *writer, const char *key, struct page_table *table,
			const void *item)
{
	size_t *index = item ? wl_map_get(&table->indexes, (uintptr_t)item) : NULL;

	if (item && !index) {
		size_t next = table->items.count;
		const void **slot;

		index = wl_arena_copy(&writer->pool.arena, &next, sizeof(next));
		slot = index ? wl_vec_add(&table->items) : NULL;
		if (slot)
			*slot = item;
		writer->failed |= !slot || wl_map_put(&table->indexes, (uintptr_t)item, index);
	}
	json_uint(&writer->json, key, index ? *index : WL_UNKNOWN);
}

void page_name(struct page_writer *writer, const char *key, const char *name)
{
	const char *interned = name ? wl_intern_string(&writer->pool, name) : NULL;

	writer->failed |= name && !interned;
	write_index(writer, key, &writer->names, interned);
}

void page_path(struct page_writer *writer, const char *key, const struct wl_path *path)
{
	write_index(writer, key, &writer->paths, path);
}

void page_sentence(const char *text, void *context)
{
	json_string(context, NULL, text);
}

static void free_table(struct page_table *table)
{
	wl_map_free(&table->indexes);
	wl_vec_free(&table->items);
}

/* Writing a path can add its caller to the table, and its name to the other. */
int page_writer_finish(struct page_writer *writer)
{
	struct json *json = &writer->json;

	json_array(json, "paths");
	for (size_t i = 0; i < writer->paths.items.count; i++) {
		const struct wl_path *path = writer->paths.items.items[i];

		json_array(json, NULL);
		page_path(writer, NULL, path->caller);
		page_name(writer, NULL, path->function->name);
		if (path->function->module || path->function->in_user)
			page_name(writer, NULL, path->function->module);
		if (path->function->in_user)
			json_bool(json, NULL, true);
		json_array_end(json);
	}
	json_array_end(json);
	json_array(json, "names");
	wl_vec_for_each(name, &writer->names.items)
		json_string(json, NULL, *name);
	json_array_end(json);
	json_object_end(json);
	free_table(&writer->names);
	free_table(&writer->paths);
	wl_pool_free(&writer->pool);
	return writer->failed ? -ENOMEM : 0;
}
