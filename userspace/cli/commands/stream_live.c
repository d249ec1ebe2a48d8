// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/stream_live.h"

#include <errno.h>
#include <poll.h>
#include <stdio_ext.h>
#include <string.h>
#include <unistd.h>

#include "proc/system.h"
#include "record/recorder.h"
#include "render/event_line.h"
#include "support/guardian.h"
#include "support/interrupt.h"
#include "support/terminal.h"

/* Waking for each event would make more events than it prints. */
#define TICK_MS 50

struct live {
	const struct live_options *options;
	const struct printer_options *printing;
	struct input *input;
	struct wl_recorder recorder;
	struct wl_dictionary dictionary;
	size_t warnings_said;
	struct guardian guardian;
	struct child child;
	struct printer *printer;
	int output_errno; /* why standard output failed */
	struct wl_error error;
};

bool live_options_given(const struct live_options *options)
{
	return options->detail >= 0 || options->functions.count ||
	       options->duration_ns != WL_UNKNOWN || options->buffer_bytes || options->as_user;
}

/* A terminal makes more calls to show a line than one, so calls come only when asked for. */
static enum wl_detail choose_detail(const struct live *live)
{
	if (live->options->detail >= 0)
		return (enum wl_detail)live->options->detail;
	if (live->options->functions.count ||
	    (live->printing->events.count && printer_wants_name(live->printing, CALL_EVENT)))
		return WL_DETAIL_CALLS;
	return WL_DETAIL_EVENTS;
}

static int on_change(const struct wl_census_task *task, void *context)
{
	struct live *live = context;
	int ret = wl_census_task_tell(task, live->input->trace);

	printer_reconsider(live->printer, task->tid);
	return ret;
}

/* Only the page at hand is kept: the kernel's buffers are the queue. */
static int prepare_output(struct live *live)
{
	struct wl_recorder *recorder = &live->recorder;
	struct input *input = live->input;
	int ret = wl_feed_add_rings(&recorder->feed, 0, &live->error) ?:
			  wl_recorder_dictionary(recorder, &live->dictionary, &live->error);

	if (ret)
		return ret;
	input->trace = wl_trace_of_feed(&live->dictionary, &recorder->feed, wl_trace_now_ns());
	if (input->trace && !wl_census_tell(&recorder->census, input->trace))
		live->printer = printer_new(live->printing, input->trace, &input->selection);
	if (!live->printer)
		return wl_fail_memory(&live->error);
	recorder->census.on_change = on_change;
	recorder->census.context = live;
	return 0;
}

static int start(struct live *live)
{
	const struct wl_recorder_options wanted = {
		.trace = { .detail = choose_detail(live),
			   .functions = live->options->functions.items,
			   .function_count = live->options->functions.count,
			   .cpu_bits =
				   live->printing->cpus.given ? live->printing->cpus.bits : NULL,
			   .buffer_bytes = live->options->buffer_bytes },
		.selection = &live->input->selection,
	};

	return wl_recorder_open(&live->recorder, &wanted, &live->error) ?:
		       prepare_output(live)				?:
		       wl_recorder_start(&live->recorder, &live->error);
}

static int visit(const struct wl_event *event, void *context)
{
	struct live *live = context;
	int ret = printer_event(event, live->printer);

	if (ret > 0)
		live->output_errno = errno;
	return ret;
}

static int print_events(struct live *live, uint64_t horizon_ns)
{
	const struct wl_query query = { .kinds = WL_ALL_KINDS };
	int ret = wl_recorder_update(&live->recorder, &live->error);

	wl_feed_trace_limit(live->input->trace, horizon_ns);
	if (!ret)
		ret = wl_trace_walk(live->input->trace, &query, visit, live, &live->error);
	if (!live->output_errno && printer_flush(live->printer))
		live->output_errno = errno;
	return ret;
}

/* A reader that has gone is noticed even while there is nothing to print. */
static void wait_a_tick(struct live *live)
{
	struct pollfd output = { .fd = STDOUT_FILENO };

	if (poll(&output, 1, TICK_MS) > 0)
		live->output_errno = EPIPE;
}

static bool goes_on(struct live *live, uint64_t start_ns)
{
	uint64_t now_ns = wl_trace_now_ns();

	return !live->output_errno && !interrupted() && !child_has_ended(&live->child) &&
	       now_ns - start_ns < live->options->duration_ns && now_ns <= live->printing->to_ns;
}

static int follow(struct live *live)
{
	uint64_t start_ns = wl_trace_now_ns();
	int ret = 0;

	while (!ret && goes_on(live, start_ns)) {
		wait_a_tick(live);
		ret = print_events(live, wl_trace_now_ns() - WL_SETTLE_NS);
	}
	wl_recorder_stop(&live->recorder);
	return ret || live->output_errno ? ret : print_events(live, UINT64_MAX);
}

static int conclude(struct live *live)
{
	struct wl_trace *trace = live->input->trace;
	int code = live->output_errno;

	if (code) {
		/* What could not be written must not be tried again at exit. */
		__fpurge(stdout);
		clearerr(stdout);
		return code == EPIPE || code == EINTR ?
			       EXIT_DONE :
			       fail("cannot write to standard output: %s", strerror(code));
	}
	if (trace->loss)
		wl_note(&trace->warnings, "events came faster than they were read, and some were "
					  "lost; trace less, or give a larger --buffer");
	if (wl_selection_check(&live->input->selection, &live->error))
		return fail("no event came from a task that --task names; check it with `ps -eL`");
	printer_add_warnings(live->printer);
	return EXIT_DONE;
}

static int run(struct live *live)
{
	if (start(live))
		return fail("%s", live->error.text);
	say_new_warnings(&live->recorder.warnings, &live->warnings_said);
	if (!interrupted() && child_release(&live->child))
		return EXIT_FAILED;
	return follow(live) ? fail("%s", live->error.text) : conclude(live);
}

static int check_usage(const struct live_options *options, const struct input *input)
{
	if (input->files.words.count)
		return fail("--live reads this machine, not '%s'; a command goes after `--`",
			    input->files.words.items[0]);
	if (input->kallsyms || input->same_clock)
		return fail("--kallsyms and --same-clock are for files, not for --live");
	if (options->functions.count && options->detail == WL_DETAIL_EVENTS)
		return fail("--detail events traces no --functions; use --detail calls");
	return EXIT_DONE;
}

int stream_live(const struct live_options *options, const struct printer_options *printing,
		struct input *input)
{
	struct live live = { .options = options, .printing = printing, .input = input };
	const struct child_options command = { input->files.rest, printing->json,
					       options->as_user };
	int status;

	if (check_usage(options, input) || select_tasks(&input->choice, &input->selection) ||
	    guardian_start(&live.guardian, NULL))
		return EXIT_FAILED;
	status = child_prepare(&live.child, &command);
	catch_interrupts();
	status = status ?: run(&live);
	printer_free(live.printer);
	status = input_close(input, status);
	wl_dictionary_free(&live.dictionary);
	wl_recorder_close(&live.recorder);
	guardian_dismiss(&live.guardian);
	say_new_warnings(&live.recorder.warnings, &live.warnings_said);
	wl_notes_free(&live.recorder.warnings);
	/* Ctrl-C reached the command too, and it may end by itself. */
	if (child_finish(&live.child, interrupted() ? NS_PER_S : 0) > 0 && !live.output_errno)
		say("'%s' ended with status %d", live.child.name, live.child.status);
	return status;
}
