// SPDX-License-Identifier: GPL-2.0-or-later
/* whylate export: a page to look at, or a trace for Perfetto. */
#include <errno.h>

#include "render/export_page.h"
#include "render/verdict.h"
#include "support/export_file.h"
#include "write/perfetto.h"

#define DEFAULT_TOP 10

/* In the order of --format's choices. */
enum format {
	FORMAT_NONE = -1,
	FORMAT_HTML,
	FORMAT_PERFETTO,
};

static int export_perfetto(FILE *out, struct wl_trace *trace,
			   const struct wl_explanation *explanation, struct wl_error *error)
{
	struct wl_perfetto *perfetto = wl_perfetto_new(out);
	int ret;

	if (!perfetto)
		return wl_fail_memory(error);
	wl_vec_for_each(window, &explanation->windows)
		wl_perfetto_mark(perfetto, window, window_headline(window).text,
				 window_verdict(window).text);
	ret = wl_perfetto_write(perfetto, trace, error);
	wl_perfetto_free(perfetto);
	return ret;
}

static int export_to(FILE *out, enum format format, struct input *input,
		     struct wl_explain_options *options)
{
	struct wl_trace *trace = input->trace;
	struct wl_explanation explanation;
	struct wl_error error;
	int ret;

	if (wl_selection_add_recorded(&input->selection, trace))
		return fail("out of memory");
	wl_ranking_add_recorded(&options->ranking, trace);
	ret = wl_explain(trace, options, &explanation, &error);
	/* Calls and interrupts are worth seeing even where no delay can be measured. */
	if (ret == -ENODATA && format == FORMAT_PERFETTO && !chooses_tasks(&input->choice)) {
		wl_note(&trace->warnings, "no delay is marked: %s", error.text);
		ret = 0;
	}
	if (!ret && format == FORMAT_HTML)
		ret = export_page(out, input, options, &explanation, &error);
	else if (!ret)
		ret = export_perfetto(out, trace, &explanation, &error);
	wl_explanation_free(&explanation);
	return ret ? fail("%s", error.text) : EXIT_DONE;
}

static int run(int argc, char **argv)
{
	struct input input = { 0 };
	struct wl_explain_options explain = { .selection = &input.selection, .at_ns = WL_UNKNOWN };
	uint64_t top = DEFAULT_TOP;
	int format = FORMAT_NONE;
	const char *output = NULL;
	const struct option_spec options[] = {
		OPTION("format", OPTION_CHOICE, &format, "html|perfetto", "what to write"),
		{ "output", OPTION_STRING, &output, "OUT",
		  "the file to write; - is standard output", 'o' },
		OPTION("top", OPTION_COUNT, &top, "N", "take the worst N windows (default 10)"),
		OPTION("at", OPTION_SECONDS, &explain.at_ns, "SECONDS",
		       "take the windows that contain this time"),
		WINDOW_OPTIONS(&explain.ranking),
		INPUT_OPTIONS(&input),
		{ 0 },
	};
	struct export_file file;
	int status;

	parse_options(&command_export, options, argc, argv, &input.files);
	if (format == FORMAT_NONE)
		return fail("export needs a format: add --format html or --format perfetto");
	if (!output || !*output)
		return fail("export needs a file to write: add -o %s",
			    format == FORMAT_HTML ? "report.html" : "trace.pftrace");
	if (top > WL_MAX_TOP)
		return fail("--top: the limit is %d", WL_MAX_TOP);
	explain.top = top;
	status = input_open(&input);
	if (status == EXIT_DONE)
		status = export_file_open(&file, output, &input);
	if (status == EXIT_DONE)
		status = export_file_close(&file, export_to(file.stream, format, &input, &explain));
	return input_close(&input, status);
}

const struct command command_export = {
	.name = "export",
	.summary = "write a page that shows the worst delays, or a trace for Perfetto",
	.operands = "[FILE...] --format html|perfetto -o OUT",
	.description =
		"html is one small page that works offline: each of the worst windows with its\n"
		"verdict and timeline. perfetto is the whole trace, with those windows marked.\n"
		"OUT is replaced only once the new file is whole.\n",
	.examples = "  whylate export --format html -o report.html\n"
		    "  whylate export trace.dat --task audio --format perfetto -o trace.pftrace\n",
	.run = run,
};
