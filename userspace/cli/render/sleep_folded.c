// SPDX-License-Identifier: GPL-2.0-or-later
/* One line per stack, "task;outermost;...;innermost microseconds", as flame graph tools read it. */
#include <inttypes.h>
#include <string.h>

#include "render/sleep.h"
#include "support/command.h"
#include "support/terminal.h"

struct line {
	char *frames;
	uint64_t ns;
};

/* A semicolon would start a frame, and a leading '#' makes some tools skip the line. */
static void put_frame(FILE *out, const char *escaped)
{
	for (const char *c = escaped; *c; c++) {
		if (*c == ';' || (*c == '#' && c == escaped))
			fprintf(out, "\\x%02x", *c);
		else
			fputc(*c, out);
	}
}

static void put_stack(FILE *out, const struct wl_sleep_stack *stack, const char *suffix)
{
	for (unsigned int i = 0; i < stack->depth; i++) {
		fputc(';', out);
		put_frame(out, show_text(stack->frames[i].function).text);
		fputs(suffix, out);
	}
}

static char *fold(const struct wl_sleep_row *row)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return NULL;
	put_frame(out, show_task(&row->task).text);
	put_stack(out, row->user_stack, "");
	/* FlameGraph's mark of a kernel function. */
	put_stack(out, row->stack, "_[k]");
	if (!fclose(out))
		return text;
	free(text);
	return NULL;
}

static int by_frames(const void *a, const void *b)
{
	return strcmp(((const struct line *)a)->frames, ((const struct line *)b)->frames);
}

/* Rows that differ only in state or in source lines fold into one line. */
static void print_lines(struct line *lines, size_t count)
{
	wl_sort(lines, count, sizeof(*lines), by_frames);
	for (size_t i = 0; i < count; i++) {
		if (i + 1 < count && !by_frames(&lines[i], &lines[i + 1]))
			lines[i + 1].ns += lines[i].ns;
		else
			printf("%s %" PRIu64 "\n", lines[i].frames,
			       (lines[i].ns + NS_PER_US / 2) / NS_PER_US);
	}
}

int sleep_print_folded(const struct wl_sleeps *sleeps, size_t rows)
{
	struct line *lines = calloc(rows + 1, sizeof(*lines));
	size_t count = 0;

	if (!lines)
		return fail("out of memory");
	for (; count < rows; count++) {
		lines[count].frames = fold(&sleeps->rows.items[count]);
		lines[count].ns = sleeps->rows.items[count].total_ns;
		if (!lines[count].frames)
			break;
	}
	if (count == rows)
		print_lines(lines, count);
	for (size_t i = 0; i < count; i++)
		free(lines[i].frames);
	free(lines);
	return count == rows ? EXIT_DONE : fail("out of memory");
}
