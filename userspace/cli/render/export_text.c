// SPDX-License-Identifier: GPL-2.0-or-later
#include "render/export_text.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "render/advice.h"
#include "render/window_text.h"

static void print_report(const struct report *report, const struct wl_window *window)
{
	struct input input = *report->input;
	struct words *files = &input.files.words;
	struct report passed_on = *report;

	for (size_t i = 0; i < files->count; i++)
		files->items[i] = basename(files->items[i]);
	if (input.kallsyms)
		input.kallsyms = basename(input.kallsyms);
	passed_on.input = &input;
	print_window(input.trace, window);
	print_advice(&passed_on, window);
}

static char *read_back(int fd)
{
	off_t size = lseek(fd, 0, SEEK_END);
	char *text = size < 0 ? NULL : calloc(size + 1, 1);

	if (text && pread(fd, text, size, 0) == size)
		return text;
	free(text);
	return NULL;
}

/* The very code that prints the report writes this, so the page cannot fall behind it. */
char *page_window_text(const struct report *report, const struct wl_window *window)
{
	int memory = memfd_create("report", MFD_CLOEXEC), saved = dup(STDOUT_FILENO);
	char *text = NULL;

	if (memory >= 0 && saved >= 0 && dup2(memory, STDOUT_FILENO) >= 0) {
		print_report(report, window);
		if (!fflush(stdout))
			text = read_back(memory);
		dup2(saved, STDOUT_FILENO);
	}
	if (saved >= 0)
		close(saved);
	if (memory >= 0)
		close(memory);
	return text;
}

static void drop_directory(char *text, const char *path)
{
	size_t length = path ? (size_t)(basename(path) - path) : 0;

	for (; length && (text = strstr(text, path)); text++)
		memmove(text, text + length, strlen(text + length) + 1);
}

void page_copy_notes(struct wl_notes *copy, const struct wl_notes *notes, const struct input *input)
{
	for (size_t i = 0; i < notes->count; i++) {
		struct sentence note = { "" };

		sentence_add(&note, "%s", notes->texts[i]);
		for (size_t j = 0; j < input->files.words.count; j++)
			drop_directory(note.text, input->files.words.items[j]);
		drop_directory(note.text, input->kallsyms);
		wl_note(copy, "%s", note.text);
	}
}
