// SPDX-License-Identifier: GPL-2.0-or-later
/* whylate stream: every CPU's calls and events in one time order. */
#include <unistd.h>

#include "commands/stream_live.h"
#include "render/event_line.h"
#include "render/printer.h"
#include "support/input.h"
#include "support/terminal.h"

#define NAMING_KINDS (WL_KIND(WL_SWITCH) | WL_KIND(WL_FORK) | WL_KIND(WL_RENAME))

struct stream {
	struct input input;
	struct printer_options options;
	struct printer *printer;
};

static int visit(const struct wl_event *event, void *context)
{
	struct stream *stream = context;

	/* Only the rest of the trace can tell whether a --task matches nothing. */
	if (event->ts_ns > stream->options.to_ns && wl_selection_is_all(&stream->input.selection))
		return 1;
	return printer_event(event, stream->printer);
}

static int print_trace(struct stream *stream)
{
	const struct printer_options *options = &stream->options;
	struct input *input = &stream->input;
	struct wl_range range = { options->from_ns, options->to_ns };
	struct wl_query query = { .kinds = NAMING_KINDS,
				  .kinds_in_ranges = WL_ALL_KINDS,
				  .ranges = &range,
				  .range_count = 1 };
	struct wl_error error;
	int ret;

	if (!wl_selection_is_all(&input->selection))
		query.kinds = WL_ALL_KINDS;
	if (!printer_wants_name(options, CALL_EVENT))
		query.kinds_in_ranges &= ~WL_KIND(WL_CALL);
	/* Lines that scroll by show progress themselves. */
	if (isatty(STDOUT_FILENO))
		input->trace->progress = NULL;
	ret = wl_trace_walk(input->trace, &query, visit, stream, &error);
	/* main() says why standard output failed. */
	if (printer_flush(stream->printer))
		return EXIT_DONE;
	if (ret || wl_selection_check(&input->selection, &error))
		return fail("%s", error.text);
	printer_add_warnings(stream->printer);
	return EXIT_DONE;
}

static int stream_files(struct stream *stream)
{
	struct input *input = &stream->input;
	int status;

	input->only_events = true;
	status = input_open(input);

	if (status == EXIT_DONE) {
		stream->printer = printer_new(&stream->options, input->trace, &input->selection);
		status = stream->printer ? print_trace(stream) : fail("out of memory");
	}
	printer_free(stream->printer);
	return input_close(input, status);
}

static int run_stream(int argc, char **argv)
{
	struct stream stream = { .options.to_ns = WL_UNKNOWN };
	struct live_options live = LIVE_DEFAULTS;
	struct printer_options *chosen = &stream.options;
	const struct option_spec options[] = {
		OPTION("from", OPTION_SECONDS, &chosen->from_ns, "SECONDS",
		       "start at this trace timestamp"),
		OPTION("to", OPTION_SECONDS, &chosen->to_ns, "SECONDS",
		       "end with this trace timestamp"),
		OPTION("cpu", OPTION_CPUS, &chosen->cpus, "LIST", "only these CPUs, such as 0,2-5"),
		OPTION("event", OPTION_WORDS, &chosen->events, "GLOB",
		       "only these events, such as 'sched:*' or sched_switch; may repeat"),
		INPUT_OPTIONS(&stream.input),
		LIVE_OPTIONS(&live),
		JSON_OPTION(&chosen->json),
		{ 0 },
	};

	parse_options(&command_stream, options, argc, argv, &stream.input.files);
	if (chosen->from_ns > chosen->to_ns)
		return fail("--from is later than --to; swap them");
	if (live.wanted)
		return stream_live(&live, chosen, &stream.input);
	if (live_options_given(&live))
		return fail(
			"--detail, --functions, --duration, --buffer and --as-user go with --live");
	return stream_files(&stream);
}

const struct command command_stream = {
	.name = "stream",
	.summary = "print every call and event in time order",
	.operands = "[FILE... | --live [-- COMMAND...]]",
	.description =
		"Prints the events of all CPUs in one time order, a line each: the time, the CPU,\n"
		"the running task, its flags (d: interrupts off; N: reschedule due; h, s, z: in a\n"
		"hardirq, softirq or NMI; the preempt count), the event and its fields.\n"
		"Gaps where events were lost are shown whatever --task and --event select.\n"
		"With --live, which needs root, the events are this machine's as they happen, until\n"
		"COMMAND ends, --duration is over or Ctrl-C.\n",
	.examples = "  whylate stream whylate.dat --from 2.700688 --to 2.706217 --cpu 0\n"
		    "  whylate stream perf.data --event 'sched:*' --task audio --json\n"
		    "  sudo whylate stream --live --functions 'vfs_*' -- cat /proc/uptime\n",
	.run = run_stream,
};
