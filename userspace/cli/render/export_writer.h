/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the writers of the page's data share. Names and paths are written once, and numbered. */
#ifndef CLI_EXPORT_WRITER_H
#define CLI_EXPORT_WRITER_H

#include "explain/history.h"
#include "explain/surroundings.h"
#include "render/json.h"
#include "render/report.h"
#include "summary/sleep.h"

/* All that the page shows of one trace. */
struct page {
	const struct report *report;
	struct wl_histories histories;
	struct wl_surroundings *surroundings; /* of each window */
	struct wl_sleeps sleeps;
};

struct page_table {
	struct wl_map indexes;
	WL_VEC(const void *) items;
};

struct page_writer {
	struct json json;
	const struct page *page;
	unsigned int coarseness; /* each one halves the number of boxes */
	struct page_table names, paths;
	struct wl_pool pool;
	bool failed;
};

/* These write a number, or null for NULL. */
void page_name(struct page_writer *writer, const char *key, const char *name);
void page_path(struct page_writer *writer, const char *key, const struct wl_path *path);
/* A sentence_fn that adds to the open array of the struct json in @context. */
void page_sentence(const char *text, void *context);

/* Writes what the numbers stand for, and frees the writer. Returns 0 or -ENOMEM. */
int page_writer_finish(struct page_writer *writer);

/* How many of @most things to write at the writer's coarseness. */
static inline size_t page_limit(const struct page_writer *writer, size_t most, size_t least)
{
	return WL_MAX(most >> writer->coarseness, least);
}

#endif
