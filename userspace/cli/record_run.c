// SPDX-License-Identifier: GPL-2.0-or-later
/* The steps of a recording. Every way out of them leads through the same clean-up. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "record.h"
#include "terminal.h"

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
		ret = wl_spool_open(&recording->spool, session, error);
	if (!ret)
		ret = wl_spool_start(&recording->spool, session, &recording->output, error);
	if (!ret)
		ret = wl_session_start(session, error);
	recording->start_ns = wl_clock_ns(CLOCK_MONOTONIC);
	return ret;
}

static enum ending find_ending(struct recording *recording, uint64_t run_ns)
{
	enum ending ending = take_signals(recording->signal_fd);

	if (ending)
		return ending;
	if (recording->spool.failure)
		return ENDING_ERROR;
	if (child_has_ended(&recording->child))
		return ENDING_COMMAND;
	return run_ns >= recording->options->duration_ns ? ENDING_DURATION : ENDING_NONE;
}

static void wait_for_ending(struct recording *recording)
{
	for (;;) {
		uint64_t run_ns = wl_clock_ns(CLOCK_MONOTONIC) - recording->start_ns;
		struct pollfd fds[] = { { .fd = recording->signal_fd, .events = POLLIN } };
		struct timespec timeout = { 0 };

		recording->ending = find_ending(recording, run_ns);
		if (recording->ending)
			return;
		report_progress(recording);
		timeout.tv_nsec = (long)WL_MIN(TICK_NS, recording->options->duration_ns - run_ns);
		ppoll(fds, ARRAY_SIZE(fds), &timeout, NULL);
	}
}

static void add_facts(struct recording *recording)
{
	const struct record_options *options = recording->options;
	struct wl_facts *facts = &recording->facts;

	wl_facts_add_session(facts, &recording->session);
	wl_facts_add(facts, WL_FACT_RECORDER_TID, "%d", getpid());
	for (size_t i = 0; i < options->tasks.count; i++)
		wl_facts_add(facts, WL_FACT_TASK, "%s", options->tasks.items[i]);
	if (!options->tasks.count && recording->child.pid)
		wl_facts_add(facts, WL_FACT_TID, "%d", recording->child.pid);
	if (options->blocked)
		wl_facts_add(facts, WL_FACT_BLOCKED, "1");
}

static int stop_and_save(struct recording *recording)
{
	int ret;

	recording->stop_ns = wl_clock_ns(CLOCK_MONOTONIC);
	wl_session_stop(&recording->session);
	wl_spool_stop(&recording->spool);
	status_line("saving");
	add_facts(recording);
	recording->save.session = &recording->session;
	recording->save.spool = &recording->spool;
	recording->save.facts = &recording->facts;
	ret = wl_save(&recording->save, &recording->output, &recording->error);
	if (!ret)
		ret = wl_output_commit(&recording->output, &recording->error);
	recording->saved = !ret;
	return ret;
}

static int record(struct recording *recording)
{
	int failure;

	if (start(recording))
		return fail("%s", recording->error.text);
	report_start(recording);
	if (child_release(&recording->child))
		return EXIT_FAILED;
	wait_for_ending(recording);
	if (stop_and_save(recording))
		return fail("%s", recording->error.text);
	failure = recording->spool.failure;
	if (failure)
		return fail("recording stopped early: %s; %s holds what came before. Free some "
			    "space, or give another file with -o",
			    strerror(failure), recording->options->path);
	return EXIT_DONE;
}

static void clean_up(struct recording *recording)
{
	const struct wl_notes *notes = &recording->session.warnings;

	for (size_t i = 0; i < notes->count; i++)
		wl_note(&recording->warnings, "%s", notes->texts[i]);
	wl_spool_close(&recording->spool);
	wl_output_close(&recording->output);
	wl_facts_free(&recording->facts);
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
