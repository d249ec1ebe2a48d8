// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/explain.h"
#include "render/report.h"

#include "support/limit.h"
#include "support/terminal.h"

/* With more of a window spent tracing, its length says little of an untraced run. */
#define LOUD_TRACER_PERCENT 25
/* How many windows --at shows unless --top says otherwise. */
#define AT_TOP 100

struct request {
	struct input input;
	uint64_t top, at_ns, max_ns;
	bool blocked, json;
	int command_status;
};

static void warn_of_limits(struct wl_trace *trace, const struct wl_explanation *explanation)
{
	const struct wl_window *worst = explanation->windows.items;

	if (!explanation->windows.count)
		return;
	if (worst->tracer_ns && worst->tracer_ns >= worst->duration_ns / 100 * LOUD_TRACER_PERCENT)
		wl_note(&trace->warnings,
			"tracing itself took about %.0f%% of the worst window, which would be shorter "
			"untraced%s",
			100.0 * (double)worst->tracer_ns / (double)worst->duration_ns,
			explanation->has_calls ?
				"; record again with --functions or --detail events" :
				"");
}

static int report_on(struct request *request, const struct wl_explanation *explanation)
{
	struct report report = { &request->input, explanation, request->at_ns != WL_UNKNOWN,
				 request->command_status };
	const struct wl_aside *worst = explanation->open.ns > explanation->worst.ns ?
					       &explanation->open :
					       &explanation->worst;

	status_line(NULL);
	warn_of_limits(request->input.trace, explanation);
	if (request->json)
		report_write_json(&report);
	else
		report_print(&report);
	return check_limit(request->input.trace, request->max_ns, &worst->task, worst->ns);
}

static int explain(struct request *request)
{
	struct input *input = &request->input;
	struct wl_explain_options options = { &input->selection, request->top, request->at_ns,
					      request->blocked };
	struct wl_explanation explanation;
	struct wl_error error;
	int status = input_open(input);

	if (status)
		return input_close(input, status);
	if (wl_selection_add_recorded(&input->selection, input->trace))
		return input_close(input, fail("out of memory"));
	options.blocked |= wl_trace_is_about_block(input->trace);
	if (wl_explain(input->trace, &options, &explanation, &error))
		status = fail("%s", error.text);
	else
		status = report_on(request, &explanation);
	wl_explanation_free(&explanation);
	return input_close(input, status);
}

int explain_recording(const char *path, bool json, bool blocked, int command_status)
{
	struct request request = { .input.files.words = { .items = { path }, .count = 1 },
				   .top = 1,
				   .at_ns = WL_UNKNOWN,
				   .max_ns = WL_UNKNOWN,
				   .blocked = blocked,
				   .json = json,
				   .command_status = command_status };

	return explain(&request);
}

static int run(int argc, char **argv)
{
	struct request request = { .at_ns = WL_UNKNOWN,
				   .max_ns = WL_UNKNOWN,
				   .command_status = -1 };
	const struct option_spec options[] = {
		INPUT_OPTIONS(&request.input),
		OPTION("top", OPTION_COUNT, &request.top, "N", "explain the worst N windows"),
		OPTION("at", OPTION_SECONDS, &request.at_ns, "SECONDS",
		       "explain the windows that contain this time"),
		BLOCKED_OPTION(&request.blocked),
		MAX_OPTION(&request.max_ns),
		JSON_OPTION(&request.json),
		{ 0 },
	};

	parse_options(&command_explain, options, argc, argv, &request.input.files);
	if (request.top > WL_MAX_TOP)
		return fail("--top takes at most %d; `whylate latency` sums up the rest",
			    WL_MAX_TOP);
	if (!request.top)
		request.top = request.at_ns == WL_UNKNOWN ? 1 : AT_TOP;
	return explain(&request);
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
		    "  whylate explain --blocked --at 2.7031 --json\n",
	.run = run,
};
