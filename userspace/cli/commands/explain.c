// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/explain.h"

#include "render/asides.h"
#include "render/explain_json.h"
#include "render/explain_text.h"
#include "state/thresholds.h"
#include "support/limit.h"
#include "support/terminal.h"

/* How many windows --at shows unless --top says otherwise. */
#define AT_TOP 100

struct request {
	struct input input;
	struct wl_explain_options options;
	uint64_t max_ns;
	bool json;
	int command_status;
};

static void warn_of_tracer(const struct report *report)
{
	const struct wl_window *worst = report->explanation->windows.items;

	if (!report->explanation->windows.count || !worst->tracer_ns ||
	    is_nothing_notable(report) ||
	    worst->tracer_ns < worst->duration_ns / 100 * WL_LOUD_TRACER_PERCENT)
		return;
	wl_note(&report->input->trace->warnings,
		"tracing itself took about %.0f%% of the worst window, which would be shorter untraced%s",
		100.0 * (double)worst->tracer_ns / (double)worst->duration_ns,
		report->explanation->calls ? "; record again with --detail events" : "");
}

static int check_worst(const struct request *request, const struct wl_explanation *explanation)
{
	const struct wl_aside *longest = explanation->open.ns > explanation->worst.ns ?
						 &explanation->open :
						 &explanation->worst;
	const struct worst worst = { explanation->count || longest->ns ? &longest->task : NULL,
				     longest->ns,
				     explanation->has_real_time &&
					     longest->ns == explanation->other.ns };

	return check_limit(request->input.trace, &request->options.ranking, request->max_ns,
			   &worst);
}

static int report_on(struct request *request, const struct wl_explanation *explanation)
{
	struct wl_findings findings = { 0 };
	const struct report report = { &request->input, &request->options, explanation, &findings,
				       request->command_status };
	int status =
		wl_findings_collect(&findings, explanation) ? fail("out of memory") : EXIT_DONE;

	status_line(NULL);
	warn_of_tracer(&report);
	if (!status && request->json)
		report_write_json(&report);
	else if (!status)
		report_print(&report);
	wl_findings_free(&findings);
	return status ?: check_worst(request, explanation);
}

static int explain(struct request *request)
{
	struct wl_explain_options *options = &request->options;
	struct input *input = &request->input;
	struct wl_explanation explanation;
	struct wl_error error;
	int status = input_open(input);

	if (status)
		return input_close(input, status);
	if (wl_selection_add_recorded(&input->selection, input->trace))
		return input_close(input, fail("out of memory"));
	wl_ranking_add_recorded(&options->ranking, input->trace);
	options->selection = &input->selection;
	options->has_max = request->max_ns != WL_UNKNOWN;
	options->max_ns = request->max_ns;
	if (wl_explain(input->trace, options, &explanation, &error))
		status = fail("%s", error.text);
	else
		status = report_on(request, &explanation);
	wl_explanation_free(&explanation);
	return input_close(input, status);
}

int explain_recording(const char *path, bool json, bool blocked, int command_status)
{
	struct request request = {
		.input.files.words = { .items = { path }, .count = 1 },
		.options = { .top = 1, .at_ns = WL_UNKNOWN, .ranking.blocked = blocked },
		.max_ns = WL_UNKNOWN,
		.json = json,
		.command_status = command_status
	};

	return explain(&request);
}

static int set_stretch(struct wl_explain_options *options, uint64_t from_ns, uint64_t to_ns)
{
	if (from_ns == WL_UNKNOWN && to_ns == WL_UNKNOWN)
		return EXIT_DONE;
	if (from_ns == WL_UNKNOWN || to_ns == WL_UNKNOWN || from_ns >= to_ns)
		return fail("--from and --to go together, with the earlier time first");
	if (options->at_ns != WL_UNKNOWN || options->ranking.cycles || options->ranking.span)
		return fail("--from and --to are the window; leave out --at, --cycles and --span");
	options->stretch = (struct wl_range){ from_ns, to_ns };
	return EXIT_DONE;
}

static int run(int argc, char **argv)
{
	struct request request = { .options.at_ns = WL_UNKNOWN,
				   .max_ns = WL_UNKNOWN,
				   .command_status = -1 };
	uint64_t top = 0, from_ns = WL_UNKNOWN, to_ns = WL_UNKNOWN;
	const struct option_spec options[] = {
		INPUT_OPTIONS(&request.input),
		WINDOW_OPTIONS(&request.options.ranking),
		OPTION("top", OPTION_COUNT, &top, "N", "explain the worst N windows"),
		OPTION("at", OPTION_SECONDS, &request.options.at_ns, "SECONDS",
		       "explain the windows that contain this time"),
		OPTION("from", OPTION_SECONDS, &from_ns, "SECONDS",
		       "explain one task's life from this time"),
		OPTION("to", OPTION_SECONDS, &to_ns, "SECONDS", "with --from, up to this time"),
		MAX_OPTION(&request.max_ns),
		JSON_OPTION(&request.json),
		{ 0 },
	};

	parse_options(&command_explain, options, argc, argv, &request.input.files);
	if (top > WL_MAX_TOP)
		return fail("--top takes at most %d; `whylate latency` sums up the rest",
			    WL_MAX_TOP);
	request.options.top = top ? top : request.options.at_ns == WL_UNKNOWN ? 1 : AT_TOP;
	return set_stretch(&request.options, from_ns, to_ns) ?: explain(&request);
}

const struct command command_explain = {
	.name = "explain",
	.summary = "say why a task ran late: which task, cause and function",
	.operands = "[FILE...]",
	.description =
		"Finds the worst delay and says where each nanosecond of it went. Without --task it\n"
		"looks at the tasks that the recording was made for, or else at all of them.\n"
		"FILE defaults to " DEFAULT_FILE ".\n",
	.examples = "  whylate explain\n"
		    "  whylate explain trace.dat --task audio --top 3\n"
		    "  whylate explain --task audio --cycles --max 2ms\n"
		    "  whylate explain --blocked --at 2.7031 --json\n",
	.run = run,
};
