// SPDX-License-Identifier: GPL-2.0-or-later
/* whylate diff: whether a change made the delays go away. */
#include <string.h>

#include "render/diff.h"
#include "support/input.h"
#include "support/terminal.h"

/* So many of each recording's worst windows are explained. */
#define EXPLAINED_WINDOWS 100

struct side {
	const char *path;
	struct input input;
	struct wl_diff_input measured;
};

static int open_side(struct side *side, const struct task_choice *choice)
{
	struct input *input = &side->input;
	int status;

	input->choice = *choice;
	input->files.words.items[input->files.words.count++] = side->path;
	status = input_open(input);
	if (!status && wl_selection_add_recorded(&input->selection, input->trace))
		return fail("out of memory");
	return status;
}

static int measure_side(struct side *side, const struct wl_ranking *ranking)
{
	const struct wl_explain_options options = { .selection = &side->input.selection,
						    .top = EXPLAINED_WINDOWS,
						    .at_ns = WL_UNKNOWN,
						    .ranking = *ranking,
						    .whole = true };
	struct wl_error error;

	if (wl_diff_measure(side->input.trace, &options, &side->measured, &error))
		return fail("%s: %s", side->path, error.text);
	return EXIT_DONE;
}

/* Each file's own are printed as it is closed, and by then must say whose they are. */
static void name_notes(struct wl_notes *notes, const char *path, struct wl_notes *all)
{
	struct wl_notes named = { 0 };

	for (size_t i = 0; i < notes->count; i++) {
		wl_note(&named, "%s: %s", path, notes->texts[i]);
		wl_note(all, "%s: %s", path, notes->texts[i]);
	}
	wl_notes_free(notes);
	*notes = named;
}

static void gather_warnings(struct side sides[WL_SIDES], struct wl_notes *warnings)
{
	const char *details[WL_SIDES];

	for (enum wl_side which = 0; which < WL_SIDES; which++) {
		struct wl_trace *trace = sides[which].input.trace;

		details[which] = wl_trace_fact(trace, WL_FACT_DETAIL);
		for (size_t i = 0; i < trace->damage.count; i++)
			wl_note(warnings, "%s", trace->damage.texts[i]);
	}
	if (details[WL_BEFORE] && details[WL_AFTER] &&
	    strcmp(details[WL_BEFORE], details[WL_AFTER]) != 0)
		wl_note(&sides[WL_AFTER].input.trace->warnings,
			"it was recorded at --detail %s and the other at --detail %s, which alone "
			"changes the delays",
			details[WL_AFTER], details[WL_BEFORE]);
	for (enum wl_side which = 0; which < WL_SIDES; which++) {
		struct wl_trace *trace = sides[which].input.trace;

		if (wl_trace_fact(trace, WL_FACT_FROZEN_BY))
			wl_note(&trace->warnings,
				"it is a catch, so it shows the worst moment and not how often "
				"that comes; record both for a fixed --duration");
		name_notes(&trace->warnings, sides[which].path, warnings);
	}
}

static int compare(struct side sides[WL_SIDES], struct wl_ranking *ranking, bool json)
{
	struct wl_notes warnings = { 0 };
	struct wl_diff diff;
	int status;

	/* Both must count the same kind of window. */
	wl_ranking_add_recorded(ranking, sides[WL_BEFORE].input.trace);
	status =
		measure_side(&sides[WL_BEFORE], ranking) ?: measure_side(&sides[WL_AFTER], ranking);
	if (status)
		return status;
	status_line(NULL);
	gather_warnings(sides, &warnings);
	if (wl_diff_compare(&sides[WL_BEFORE].measured, &sides[WL_AFTER].measured, &diff))
		status = fail("out of memory");
	else if (json)
		diff_write_json(&diff, &warnings);
	else
		diff_print(&diff, ranking);
	wl_diff_free(&diff);
	wl_notes_free(&warnings);
	return status;
}

static int run(int argc, char **argv)
{
	struct side sides[WL_SIDES] = { 0 };
	struct task_choice choice = { 0 };
	struct wl_ranking ranking = { 0 };
	struct operands files = { 0 };
	bool json = false;
	const struct option_spec options[] = {
		TASK_OPTIONS(&choice),
		WINDOW_OPTIONS(&ranking),
		JSON_OPTION(&json),
		{ 0 },
	};
	size_t count;
	int status;

	parse_options(&command_diff, options, argc, argv, &files);
	for (count = 0; count < files.words.count; count++)
		sides[count % WL_SIDES].path = files.words.items[count];
	for (char **rest = files.rest; rest && *rest; rest++)
		sides[count++ % WL_SIDES].path = *rest;
	if (count != WL_SIDES)
		return fail("diff takes two files, BEFORE and AFTER; see `whylate diff --help`");
	status = open_side(&sides[WL_BEFORE], &choice)	      ?:
			 open_side(&sides[WL_AFTER], &choice) ?:
								compare(sides, &ranking, json);
	for (enum wl_side which = 0; which < WL_SIDES; which++) {
		wl_diff_input_free(&sides[which].measured);
		status = input_close(&sides[which].input, status);
	}
	return status;
}

const struct command command_diff = {
	.name = "diff",
	.summary = "say whether a fix worked: compare two recordings",
	.operands = "BEFORE AFTER",
	.description =
		"Compares each task's delays, by name, and says which findings went, came or grew.\n"
		"It says so where there are too few samples to tell.\n",
	.examples = "  whylate diff before.dat after.dat\n"
		    "  whylate diff before.dat after.dat --task audio --cycles --json\n",
	.run = run,
};
