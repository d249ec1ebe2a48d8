// SPDX-License-Identifier: GPL-2.0-or-later
#include "support/input.h"

#include <time.h>

#include "read/open.h"
#include "support/terminal.h"

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static uint64_t next_progress_ns;

static void show_progress(const struct wl_trace *trace)
{
	const struct wl_source *source = trace->source;
	uint64_t now = now_ns();
	char text[64];

	if (now < next_progress_ns || !source->bytes_total)
		return;
	next_progress_ns = now + 200 * NS_PER_MS;
	snprintf(text, sizeof(text), "whylate: reading, pass %u: %.0f%%", trace->passes,
		 100.0 * (double)source->bytes_done / (double)source->bytes_total);
	status_line(text);
}

int input_open(struct input *input)
{
	struct words *files = &input->files.words;
	struct wl_open_options options = { .paths = files->items,
					   .kallsyms = input->kallsyms,
					   .same_clock = input->same_clock,
					   .only_events = input->only_events };
	struct wl_error error;

	next_progress_ns = now_ns() + NS_PER_S;
	for (char **rest = input->files.rest; rest && *rest; rest++) {
		if (files->count == MAX_WORDS)
			return fail("more than %d files", MAX_WORDS);
		files->items[files->count++] = *rest;
	}
	if (!files->count)
		files->items[files->count++] = DEFAULT_FILE;
	options.path_count = files->count;
	if (select_tasks(&input->choice, &input->selection))
		return EXIT_FAILED;
	if (wl_trace_open(&options, &input->trace, &error))
		return fail("%s", error.text);
	input->trace->progress = show_progress;
	if (wl_selection_resolve(&input->selection, input->trace, &error))
		return fail("%s", error.text);
	return EXIT_DONE;
}

int input_close(struct input *input, int status)
{
	const struct wl_trace *trace = input->trace;

	status_line(NULL);
	fflush(stdout);
	for (size_t i = 0; trace && i < trace->warnings.count; i++)
		say("warning: %s", trace->warnings.texts[i]);
	for (size_t i = 0; trace && i < trace->damage.count; i++)
		say("%s", trace->damage.texts[i]);
	if (status == EXIT_DONE && trace && trace->damage.count)
		status = EXIT_PARTIAL;
	wl_selection_free(&input->selection);
	wl_trace_close(input->trace);
	input->trace = NULL;
	return status;
}
