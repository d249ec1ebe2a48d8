// SPDX-License-Identifier: GPL-2.0-or-later
/* The steps of a recording. Every way out of them leads through the same clean-up. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "commands/record.h"
#include "support/terminal.h"

#define TICK_NS (100 * NS_PER_MS)
/* A command that Ctrl-C reached too, or that was nearly done, may end by itself. */
#define COMMAND_GRACE_NS NS_PER_S

/* Signals wait in a descriptor, so that none ends the program between set-up and clean-up. */
static int hold_signals(sigset_t *before)
{
	static const int held[] = { SIGINT, SIGTERM, SIGQUIT, SIGUSR1, SIGCHLD, SIGPIPE, SIGXFSZ };
	struct sigaction hang_up;
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_SIZE(held); i++)
		sigaddset(&set, held[i]);
	/* nohup asks for the recording to go on. */
	if (!sigaction(SIGHUP, NULL, &hang_up) && hang_up.sa_handler != SIG_IGN)
		sigaddset(&set, SIGHUP);
	sigprocmask(SIG_BLOCK, &set, before);
	return signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
}

static enum ending take_signals(int signal_fd)
{
	enum ending ending = ENDING_NONE;
	struct signalfd_siginfo info;

	while (read(signal_fd, &info, sizeof(info)) == sizeof(info)) {
		int number = (int)info.ssi_signo;

		if (number == SIGUSR1)
			ending = ENDING_SIGNAL;
		else if (!ending && number != SIGCHLD && number != SIGPIPE && number != SIGXFSZ)
			ending = ENDING_INTERRUPT;
	}
	return ending;
}

/* Each CPU takes four descriptors. */
static void allow_many_files(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

static int open_session(struct recording *recording)
{
	const struct record_options *options = recording->options;
	const struct wl_session_options wanted = {
		.detail = (enum wl_detail)options->detail,
		.functions = options->functions.items,
		.function_count = options->functions.count,
		.cpu_bits = options->cpus.given ? options->cpus.bits : NULL,
		.buffer_bytes = options->buffer_bytes,
		.sleep_stacks = options->blocked || options->stacks != STACKS_NONE,
		.waker_stacks = options->stacks != STACKS_NONE,
	};

	return wl_session_open(&recording->session, &wanted, &recording->error);
}

static int resume(struct recording *recording)
{
	int ret =
		tasks_start(recording) ?: wl_session_start(&recording->session, &recording->error);

	recording->resumed_ns = wl_clock_ns(CLOCK_MONOTONIC);
	return ret ? ret :
		     wl_markers_start(&recording->markers, &recording->session,
				      is_flight(recording), &recording->error);
}

static int start(struct recording *recording)
{
	struct wl_session *session = &recording->session;
	struct wl_error *error = &recording->error;
	const char *tracefs;
	int ret = wl_tracefs_find(&tracefs, error);

	if (!ret)
		ret = wl_output_open(&recording->output, recording->options->path, error);
	if (!ret)
		ret = open_session(recording);
	if (!ret)
		ret = tasks_identify(recording);
	if (!ret)
		ret = wl_spool_open(&recording->spool, session, error);
	if (!ret)
		ret = is_flight(recording) ?
			      flight_start(recording) :
			      wl_spool_start(&recording->spool, session, &recording->output, error);
	if (!ret)
		ret = resume(recording);
	recording->start_ns = recording->resumed_ns;
	return ret;
}

static enum ending find_ending(struct recording *recording, uint64_t run_ns)
{
	bool command_ended = child_has_ended(&recording->child);
	enum ending ending = is_flight(recording) ? flight_find_catch(recording) : ENDING_NONE;

	if (!ending)
		ending = take_signals(recording->signal_fd);
	if (ending)
		return ending;
	if (recording->spool.failure)
		return ENDING_ERROR;
	if (command_ended)
		return ENDING_COMMAND;
	if (run_ns >= recording->options->duration_ns)
		return ENDING_DURATION;
	return is_flight(recording) ? flight_keep_up(recording, run_ns) : ENDING_NONE;
}

static void wait_for_ending(struct recording *recording)
{
	for (;;) {
		uint64_t run_ns = wl_clock_ns(CLOCK_MONOTONIC) - recording->start_ns;
		struct pollfd fds[] = { { .fd = recording->signal_fd, .events = POLLIN },
					{ .events = POLLIN } };
		struct timespec timeout = { 0 };

		recording->ending = find_ending(recording, run_ns);
		if (recording->ending)
			return;
		report_progress(recording);
		fds[1].fd = flight_fork_fd(recording);
		timeout.tv_nsec = (long)WL_MIN(TICK_NS, recording->options->duration_ns - run_ns);
		ppoll(fds, ARRAY_SIZE(fds), &timeout, NULL);
	}
}

static void add_facts(struct recording *recording)
{
	const struct record_options *options = recording->options;
	struct wl_facts *facts = &recording->facts;

	wl_facts_free(facts);
	wl_facts_add_session(facts, &recording->session);
	tasks_finish(recording);
	if (options->blocked)
		wl_facts_add(facts, WL_FACT_BLOCKED, "1");
	if (is_flight(recording))
		flight_add_facts(recording);
}

static void stop(struct recording *recording)
{
	recording->stop_ns = wl_clock_ns(CLOCK_MONOTONIC);
	/* A catch may have come since the last look. */
	if (is_flight(recording) && recording->ending < ENDING_ERROR &&
	    flight_find_catch(recording))
		recording->ending = flight_find_catch(recording);
	wl_session_stop(&recording->session);
	wl_spool_stop(&recording->spool);
}

static int write_file(struct recording *recording)
{
	struct wl_save *save = &recording->save;
	uint64_t from_ns;
	int ret;

	status_line("saving");
	add_facts(recording);
	save->session = &recording->session;
	save->spool = &recording->spool;
	save->markers = &recording->markers;
	save->facts = &recording->facts;
	ret = wl_save(save, &recording->output, &recording->error);
	from_ns = WL_MAX(save->held_from_ns, recording->resumed_ns);
	recording->held_ns = save->last_ns > from_ns ? save->last_ns - from_ns : 0;
	return ret;
}

/* Returns 0 at the end, 1 after a false alarm, or -errno. */
static int record_until_ending(struct recording *recording)
{
	struct wl_watch_figures figures = { 0 };
	int ret;

	wait_for_ending(recording);
	stop(recording);
	if (is_flight(recording))
		figures = flight_figures(recording);
	if (!is_flight(recording) || recording->ending >= ENDING_ERROR) {
		ret = write_file(recording);
		if (!ret && flight_is_false_alarm(recording, figures.worst_ns))
			return 1;
		if (!ret)
			ret = wl_output_commit(&recording->output, &recording->error);
		if (ret)
			return ret;
		recording->saved = true;
	}
	recording->flight.figures = figures;
	return 0;
}

static int record(struct recording *recording)
{
	int ret;

	if (start(recording))
		return fail("%s", recording->error.text);
	report_start(recording);
	if (child_release(&recording->child))
		return EXIT_FAILED;
	while ((ret = record_until_ending(recording)) > 0) {
		say("the events do not bear out a delay that the kernel reported; watching on");
		wl_output_discard(&recording->output);
		if (flight_arm(recording) || resume(recording))
			return fail("%s", recording->error.text);
	}
	if (ret || recording->flight.failed)
		return fail("%s", recording->error.text);
	if (recording->spool.failure)
		return fail("recording stopped early: %s; %s holds what came before. Free some "
			    "space, or give another file with -o",
			    strerror(recording->spool.failure), recording->options->path);
	return EXIT_DONE;
}

static void clean_up(struct recording *recording)
{
	const struct wl_notes *notes = &recording->session.warnings;

	for (size_t i = 0; i < notes->count; i++)
		wl_note(&recording->warnings, "%s", notes->texts[i]);
	tasks_free(recording);
	wl_spool_close(&recording->spool);
	wl_output_close(&recording->output);
	wl_facts_free(&recording->facts);
	wl_markers_free(&recording->markers);
	if (wl_follow_close(&recording->flight.follow, &recording->error))
		wl_note(&recording->warnings, "%s", recording->error.text);
	if (wl_session_close(&recording->session, &recording->error))
		wl_note(&recording->warnings, "%s", recording->error.text);
}

int record_run(struct recording *recording)
{
	const struct record_options *options = recording->options;
	sigset_t before;
	int status;

	if (options->command && child_prepare(&recording->child, options->command, options->json))
		return EXIT_FAILED;
	allow_many_files();
	recording->signal_fd = hold_signals(&before);
	if (recording->signal_fd < 0)
		status = fail("cannot wait for signals: %s; see `ulimit -a`", strerror(errno));
	else
		status = record(recording);
	clean_up(recording);
	recording->command_status = child_finish(
		&recording->child, recording->ending == ENDING_DURATION ? 0 : COMMAND_GRACE_NS);
	report_end(recording);
	if (recording->signal_fd >= 0) {
		take_signals(recording->signal_fd);
		close(recording->signal_fd);
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	return status;
}
