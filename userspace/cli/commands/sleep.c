// SPDX-License-Identifier: GPL-2.0-or-later
/* whylate sleep: where tasks slept, for how long, and who woke them. */
#include "render/sleep.h"

#include "support/input.h"
#include "support/terminal.h"

#define DEFAULT_ROWS 10

static int run(int argc, char **argv)
{
	struct input input = { 0 };
	struct wl_sleeps sleeps = { 0 };
	bool json = false, folded = false, all = false;
	uint64_t top = 0;
	const struct option_spec options[] = {
		INPUT_OPTIONS(&input),
		OPTION("all-tasks", OPTION_FLAG, &all, NULL,
		       "every task, not just those that the recording was made for"),
		OPTION("top", OPTION_COUNT, &top, "N", "only the N largest rows (text shows 10)"),
		OPTION("folded", OPTION_FLAG, &folded, NULL,
		       "print folded stacks, in microseconds, for flame graph tools"),
		JSON_OPTION(&json),
		{ 0 },
	};
	struct wl_error error;
	int status;

	parse_options(&command_sleep, options, argc, argv, &input.files);
	if (json && folded)
		return fail("--json and --folded are two forms of output; choose one");
	if (all && chooses_tasks(&input.choice))
		return fail("--all-tasks and --task contradict each other; choose one");
	status = input_open(&input);
	if (!status && !all && wl_selection_add_recorded(&input.selection, input.trace))
		status = fail("out of memory");
	if (!status && wl_sleeps_find(input.trace, &input.selection, &sleeps, &error))
		status = fail("%s", error.text);
	if (!status) {
		size_t rows = WL_MIN(sleeps.rows.count, top ?: SIZE_MAX);

		status_line(NULL);
		if (json)
			sleep_print_json(input.trace, &sleeps, rows);
		else if (folded)
			status = sleep_print_folded(&sleeps, rows);
		else
			sleep_print_text(&sleeps, top ? rows : WL_MIN(rows, DEFAULT_ROWS));
	}
	wl_sleeps_free(&sleeps);
	return input_close(&input, status);
}

const struct command command_sleep = {
	.name = "sleep",
	.summary = "show where tasks slept, for how long, and who woke them",
	.operands = "[FILE...]",
	.description =
		"Joins each switch-out's stack with the wake-up that ended it: one row per task,\n"
		"state and stack, largest total first. Record with --stacks to get the stacks.\n",
	.examples = "  sudo whylate record --stacks user -- ./player song.flac\n"
		    "  whylate sleep\n"
		    "  whylate sleep perf.data --task audio --folded >sleeps.folded\n",
	.run = run,
};
