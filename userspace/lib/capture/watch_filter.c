// SPDX-License-Identifier: LGPL-2.1-or-later
#include "capture/watch_filter.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KERNEL_COMM_LENGTH 15
#define MAX_GLOB_LENGTH 48
#define DIGITS "0123456789"
#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS "_-./"

/* A filter has no escapes, so only plain characters of a name ever reach it. */
static void print_glob(FILE *out, const char *name)
{
	size_t limit = strpbrk(name, "*?[") ? MAX_GLOB_LENGTH : KERNEL_COMM_LENGTH, i;

	for (i = 0; name[i] && i < limit; i++) {
		const char *class_end = name[i] == '[' ? strrchr(name + i, ']') : NULL;

		/* Brackets may be a class, or part of the name. */
		if (class_end) {
			fputc('*', out);
			i = (size_t)(class_end - name);
		} else if (!i && strchr(DIGITS, name[i])) {
			/* The kernel takes a pattern that starts with a digit for a number. */
			fprintf(out, "[%c]", name[i]);
		} else {
			fputc(strchr(PLAIN "*", name[i]) ? name[i] : '?', out);
		}
	}
	if (name[i] && limit == MAX_GLOB_LENGTH)
		fputc('*', out);
}

/* The index after the run of ids from @first that are at most @gap apart. */
static size_t range_end(const struct wl_watched *watched, size_t first, int gap)
{
	size_t end = first + 1;

	while (end < watched->tid_count && watched->tids[end] - watched->tids[end - 1] <= gap)
		end++;
	return end;
}

static int smallest_gap(const struct wl_watched *watched)
{
	for (int gap = 1;; gap *= 2) {
		size_t ranges = 0;

		for (size_t i = 0; i < watched->tid_count; i = range_end(watched, i, gap))
			ranges++;
		if (ranges <= WL_MAX_WATCHED_RANGES)
			return gap;
	}
}

static void print_choice(FILE *out, const struct wl_watched *watched, const char *tid_field,
			 const char *comm_field)
{
	const char *separator = "";
	int gap = smallest_gap(watched);

	for (size_t i = 0, end; i < watched->tid_count; i = end, separator = " || ") {
		end = range_end(watched, i, gap);
		if (end == i + 1)
			fprintf(out, "%s%s == %d", separator, tid_field, watched->tids[i]);
		else
			fprintf(out, "%s(%s >= %d && %s <= %d)", separator, tid_field,
				watched->tids[i], tid_field, watched->tids[end - 1]);
	}
	for (size_t i = 0; i < watched->name_count; i++, separator = " || ") {
		fprintf(out, "%s(%s ~ \"", separator, comm_field);
		print_glob(out, watched->names[i]);
		fprintf(out, "\" && %s > 0)", tid_field);
	}
	if (!separator[0])
		fprintf(out, "%s %s 0", tid_field, watched->everyone ? ">" : "<");
}

char *wl_watch_filter(const struct wl_watched *watched, const char *tid_field,
		      const char *comm_field)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return NULL;
	print_choice(out, watched, tid_field, comm_field);
	if (!fclose(out))
		return text;
	free(text);
	return NULL;
}
