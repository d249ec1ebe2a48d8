// SPDX-License-Identifier: GPL-2.0-or-later
/* whylate export: a page to look at, or a trace for Perfetto. */
#include <errno.h>

#include "render/export_page.h"
#include "render/verdict.h"
#include "support/export_file.h"
#include "support/export_folder.h"
#include "write/perfetto.h"

#define DEFAULT_TOP 10

/* In the order of --format's choices. */
enum format {
	FORMAT_NONE = -1,
	FORMAT_HTML,
	FORMAT_PERFETTO,
};

struct request {
	struct input input;
	struct wl_explain_options options;
	int format;
	const char *output;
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

/* @input is open, and is one of so many @traces in the file. */
static int export_trace(FILE *out, const struct request *request, struct input *input,
			size_t traces)
{
	struct wl_explain_options own = request->options, *options = &own;
	enum format format = request->format;
	struct wl_trace *trace = input->trace;
	struct wl_explanation explanation;
	struct wl_error error;
	int ret;

	if (wl_selection_add_recorded(&input->selection, trace))
		return fail("out of memory");
	options->selection = &input->selection;
	wl_ranking_add_recorded(&options->ranking, trace);
	ret = wl_explain(trace, options, &explanation, &error);
	/* Calls and interrupts are worth seeing even where no delay can be measured. */
	if (ret == -ENODATA && format == FORMAT_PERFETTO && !chooses_tasks(&input->choice)) {
		wl_note(&trace->warnings, "no delay is marked: %s", error.text);
		ret = 0;
	}
	if (!ret && format == FORMAT_HTML)
		ret = export_page_add(out, input, options, &explanation, traces, &error);
	else if (!ret)
		ret = export_perfetto(out, trace, &explanation, &error);
	wl_explanation_free(&explanation);
	return ret ? fail("%s", error.text) : EXIT_DONE;
}

static int export_files(struct request *request)
{
	struct input *input = &request->input;
	struct export_file file;
	int status = input_open(input);

	if (status == EXIT_DONE)
		status = export_file_open(&file, request->output, input);
	if (status != EXIT_DONE)
		return input_close(input, status);
	if (request->format == FORMAT_HTML)
		export_page_begin(file.stream);
	status = export_trace(file.stream, request, input, 1);
	if (request->format == FORMAT_HTML)
		export_page_end(file.stream);
	return input_close(input, export_file_close(&file, status));
}

/* One that cannot be read does not cost the others their page: `watch` may just have dropped it. */
static int export_recordings(FILE *out, const struct request *request)
{
	const struct words *paths = &request->input.files.words;
	size_t failed = 0, damaged = 0;

	export_page_begin(out);
	for (size_t i = 0; i < paths->count; i++) {
		struct input input = request->input;
		int status;

		input.files =
			(struct operands){ .words = { .items = { paths->items[i] }, .count = 1 } };
		status = input_open(&input) ?: export_trace(out, request, &input, paths->count);
		status = input_close(&input, status);
		if (status == EXIT_FAILED)
			say("%s is left out", paths->items[i]);
		failed += status == EXIT_FAILED;
		damaged += status != EXIT_DONE;
	}
	export_page_end(out);
	if (failed == paths->count)
		return EXIT_FAILED;
	return damaged ? EXIT_PARTIAL : EXIT_DONE;
}

static int export_folder(struct request *request, const char *folder)
{
	struct export_file file;
	glob_t found;
	int status;

	if (request->format != FORMAT_HTML)
		return fail("%s is a folder, and Perfetto takes one recording; name a file in it",
			    folder);
	status = export_folder_list(folder, &found, &request->input.files);
	if (status == EXIT_DONE)
		status = export_file_open(&file, request->output, &request->input);
	if (status == EXIT_DONE)
		status = export_file_close(&file, export_recordings(file.stream, request));
	globfree(&found);
	return status;
}

static int run(int argc, char **argv)
{
	struct request request = { .options.at_ns = WL_UNKNOWN, .format = FORMAT_NONE };
	uint64_t top = 0;
	const struct option_spec options[] = {
		OPTION("format", OPTION_CHOICE, &request.format, "html|perfetto", "what to write"),
		{ "output", OPTION_STRING, &request.output, "OUT",
		  "the file to write; - is standard output", 'o' },
		OPTION("top", OPTION_COUNT, &top, "N", "take the worst N windows (default 10)"),
		OPTION("at", OPTION_SECONDS, &request.options.at_ns, "SECONDS",
		       "take the windows that contain this time"),
		WINDOW_OPTIONS(&request.options.ranking),
		INPUT_OPTIONS(&request.input),
		{ 0 },
	};
	const char *folder;

	parse_options(&command_export, options, argc, argv, &request.input.files);
	if (request.format == FORMAT_NONE)
		return fail("export needs a format: add --format html or --format perfetto");
	if (!request.output || !*request.output)
		return fail("export needs a file to write: add -o %s",
			    request.format == FORMAT_HTML ? "report.html" : "trace.pftrace");
	if (top > WL_MAX_TOP)
		return fail("--top: the limit is %d", WL_MAX_TOP);
	folder = export_folder_named(&request.input.files);
	request.options.top = top ?: folder ? 1 : DEFAULT_TOP;
	return folder ? export_folder(&request, folder) : export_files(&request);
}

const struct command command_export = {
	.name = "export",
	.summary = "write a page that shows the worst delays, or a trace for Perfetto",
	.operands = "[FILE...|DIR] --format html|perfetto -o OUT",
	.description =
		"html is one small page that works offline: each of the worst windows with its\n"
		"verdict and timeline. perfetto is the whole trace, with those windows marked.\n"
		"A DIR that `whylate watch` has filled becomes one page of its findings.\n"
		"OUT is replaced only once the new file is whole.\n",
	.examples = "  whylate export --format html -o report.html\n"
		    "  whylate export whylate-catches --format html -o findings.html\n"
		    "  whylate export trace.dat --task audio --format perfetto -o trace.pftrace\n",
	.run = run,
};
