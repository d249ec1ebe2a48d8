// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/stream_live.h"

#include <errno.h>
#include <poll.h>
#include <stdio_ext.h>
#include <string.h>
#include <unistd.h>

#include "capture/facts.h"
#include "capture/live.h"
#include "capture/pidns.h"
#include "render/event_line.h"
#include "support/interrupt.h"
#include "support/record_child.h"
#include "support/terminal.h"

/* Waking for each event would make more events than it prints. */
#define TICK_MS 50

struct live {
	const struct live_options *options;
	const struct printer_options *printing;
	struct input *input;
	struct wl_session session;
	struct child child;
	struct printer *printer;
	int output_errno; /* why standard output failed */
	struct wl_error error;
};

bool live_options_given(const struct live_options *options)
{
	return options->detail >= 0 || options->functions.count ||
	       options->duration_ns != WL_UNKNOWN || options->buffer_bytes;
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

static int prepare_output(struct live *live)
{
	struct input *input = live->input;
	int ret;

	input->trace = wl_trace_new();
	if (!input->trace)
		return wl_fail_memory(&live->error);
	ret = wl_live_open(input->trace, &live->session, &live->error);
	if (ret)
		return ret;
	live->printer = printer_new(live->printing, input->trace, &input->selection);
	return live->printer ? 0 : wl_fail_memory(&live->error);
}

static int translate_ids(struct live *live, struct wl_pidns *pidns)
{
	int *own = wl_vec_add(&live->session.recorder_tids);

	if (!own)
		return wl_fail_memory(&live->error);
	wl_vec_for_each(pattern, &live->input->selection.patterns) {
		if (wl_parse_tid(pattern->text) <= 0)
			continue;
		pattern->tid = wl_pidns_root_tid(pidns, pattern->tid, &live->error);
		if (pattern->tid < 0)
			return pattern->tid;
	}
	/* The stream must not feed on the calls that printing it makes. */
	*own = wl_pidns_root_tid(pidns, getpid(), &live->error);
	return WL_MIN(*own, 0);
}

/* Events hold the ids of the initial pid namespace, wherever this program runs. */
static int identify_tasks(struct live *live)
{
	struct wl_pidns pidns = { 0 };
	int ret = wl_pidns_list(&pidns, live->input->trace, &live->error);

	if (!ret)
		ret = translate_ids(live, &pidns);
	wl_pidns_free(&pidns);
	return ret;
}

static int start(struct live *live)
{
	const struct wl_session_options wanted = {
		.detail = choose_detail(live),
		.functions = live->options->functions.items,
		.function_count = live->options->functions.count,
		.cpu_bits = live->printing->cpus.given ? live->printing->cpus.bits : NULL,
		.buffer_bytes = live->options->buffer_bytes,
	};
	int ret = wl_session_open(&live->session, &wanted, &live->error);

	if (!ret)
		ret = prepare_output(live);
	if (ret)
		return ret;
	return identify_tasks(live) ?: wl_session_start(&live->session, &live->error);
}

static int visit(const struct wl_event *event, void *context)
{
	struct live *live = context;
	int ret = printer_event(event, live->printer);

	if (ret > 0)
		live->output_errno = errno;
	return ret;
}

static int print_ready_events(struct live *live)
{
	const struct wl_query query = { .kinds = WL_ALL_KINDS };
	int ret = wl_trace_walk(live->input->trace, &query, visit, live, &live->error);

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
	uint64_t now_ns = wl_clock_ns(CLOCK_MONOTONIC);

	return !live->output_errno && !interrupted() && !child_has_ended(&live->child) &&
	       now_ns - start_ns < live->options->duration_ns && now_ns <= live->printing->to_ns;
}

static int follow(struct live *live)
{
	uint64_t start_ns = wl_clock_ns(CLOCK_MONOTONIC);
	int ret = 0;

	while (!ret && goes_on(live, start_ns)) {
		wait_a_tick(live);
		ret = print_ready_events(live);
	}
	wl_session_stop(&live->session);
	wl_live_drain(live->input->trace);
	return ret || live->output_errno ? ret : print_ready_events(live);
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
	for (size_t i = 0; i < live->session.warnings.count; i++)
		say("warning: %s", live->session.warnings.texts[i]);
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
	char **command = input->files.rest;
	int status;

	if (check_usage(options, input) || select_tasks(&input->choice, &input->selection) ||
	    (command && child_prepare(&live.child, command, printing->json)))
		return EXIT_FAILED;
	catch_interrupts();
	status = run(&live);
	printer_free(live.printer);
	status = input_close(input, status);
	if (wl_session_close(&live.session, &live.error))
		say("warning: %s", live.error.text);
	/* Ctrl-C reached the command too, and it may end by itself. */
	if (child_finish(&live.child, interrupted() ? NS_PER_S : 0) > 0 && !live.output_errno)
		say("'%s' ended with status %d", live.child.name, live.child.status);
	return status;
}
