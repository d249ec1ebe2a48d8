// SPDX-License-Identifier: GPL-2.0-or-later
/* whylate record, and whylate with no command's name, which goes on to explain. */
#include "commands/record.h"

#include <string.h>

#include "commands/explain.h"
#include "support/input.h"
#include "support/terminal.h"

static int check_options(const struct record_options *options, const struct operands *operands)
{
	struct wl_error error;

	if (operands->words.count)
		return fail("unexpected '%s'; a command goes after `--`, and a file after -o",
			    operands->words.items[0]);
	if (!strcmp(options->path, "-"))
		return fail("a recording cannot go to standard output; give a file with -o");
	if (!options->duration_ns || !options->threshold_ns)
		return fail("--%s must be above zero",
			    options->duration_ns ? "threshold" : "duration");
	if (options->functions.count && options->detail == WL_DETAIL_EVENTS)
		return fail("--functions narrows the calls, and --detail events records none; use "
			    "--detail calls");
	for (size_t i = 0; i < options->functions.count; i++)
		if (wl_check_function_glob(options->functions.items[i], &error))
			return fail("%s", error.text);
	return EXIT_DONE;
}

static int read_options(struct record_options *options, int argc, char **argv)
{
	const struct option_spec table[] = {
		{ "output", OPTION_STRING, &options->path, "FILE",
		  "where to save; " DEFAULT_FILE " by default", 'o' },
		OPTION("detail", OPTION_CHOICE, &options->detail, "events|calls|graph",
		       "what to record; calls, or events with --threshold"),
		OPTION("task", OPTION_WORDS, &options->tasks, "T",
		       "the thread id, task name or glob of interest; may repeat"),
		OPTION("cpu", OPTION_CPUS, &options->cpus, "LIST", "record only these CPUs"),
		OPTION("functions", OPTION_WORDS, &options->functions, "GLOB",
		       "record only calls of these; may repeat"),
		OPTION("duration", OPTION_TIME, &options->duration_ns, "TIME",
		       "stop after this long"),
		OPTION("threshold", OPTION_TIME, &options->threshold_ns, "TIME",
		       "write nothing until a delay is longer, then save and stop"),
		OPTION("blocked", OPTION_FLAG, &options->blocked, NULL,
		       "count waits for locks and devices as delays too"),
		OPTION("buffer", OPTION_SIZE, &options->buffer_bytes, "SIZE",
		       "the kernel's buffer for each CPU"),
		OPTION("stacks", OPTION_CHOICE, &options->stacks, "kernel|user",
		       "take a stack at each sleep and wake-up"),
		JSON_OPTION(&options->json),
		{ 0 },
	};
	struct operands operands;

	*options = (struct record_options){ .path = DEFAULT_FILE,
					    .detail = -1,
					    .stacks = STACKS_NONE,
					    .duration_ns = WL_UNKNOWN,
					    .threshold_ns = WL_UNKNOWN };
	parse_options(&command_record, table, argc, argv, &operands);
	options->command = operands.rest;
	if (options->detail < 0)
		options->detail = options->threshold_ns == WL_UNKNOWN || options->functions.count ?
					  WL_DETAIL_CALLS :
					  WL_DETAIL_EVENTS;
	return check_options(options, &operands);
}

static int record(int argc, char **argv, bool explain)
{
	struct record_options options;
	struct recording recording = { .options = &options };
	int status = read_options(&options, argc, argv);

	if (status)
		return status;
	status = record_run(&recording);
	if (!status && explain && recording.saved)
		status = explain_recording(options.path, options.json, options.blocked,
					   recording.command_status);
	else if (options.json && (!status || recording.saved))
		report_json(&recording);
	wl_notes_free(&recording.warnings);
	return status;
}

static int run(int argc, char **argv)
{
	return record(argc, argv, false);
}

int record_and_explain(int argc, char **argv)
{
	return record(argc, argv, true);
}

const struct command command_record = {
	.name = "record",
	.summary = "record scheduler events and kernel calls, or wait for one long delay",
	.operands = "[-- COMMAND...]",
	.description =
		"Records every CPU until COMMAND ends, --duration is over or Ctrl-C. It needs root.\n"
		"With --threshold it is a flight recorder: it saves only when a delay is longer,\n"
		"on SIGUSR1, or when a line is written to trace_marker.\n",
	.examples = "  sudo whylate record -- ./player song.flac\n"
		    "  sudo whylate record --task audio --duration 10s --functions 'snd_*'\n"
		    "  sudo whylate record --task audio --threshold 2ms\n",
	.run = run,
};
