// SPDX-License-Identifier: GPL-2.0-or-later
#include "support/run.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "proc/system.h"
#include "support/terminal.h"

/* A command that Ctrl-C reached too, or that was nearly done, may end by itself. */
#define COMMAND_GRACE_NS NS_PER_S
/* Where other threads move the pages, only new tasks and modules want a look. */
#define SPOOLING_PERIOD_NS (50 * NS_PER_MS)

const char *ending_name(enum ending ending)
{
	static const char *const names[] = {
		[ENDING_COMMAND] = "command",	  [ENDING_DURATION] = "duration",
		[ENDING_INTERRUPT] = "interrupt", [ENDING_SIZE] = "size",
		[ENDING_ERROR] = "error",	  [ENDING_THRESHOLD] = "threshold",
		[ENDING_SIGNAL] = "signal",	  [ENDING_MARKER] = "marker",
		[ENDING_TASK_EXIT] = "task-exit",
	};

	return names[ending];
}

static int hold_signals(sigset_t *before)
{
	static const int held[] = { SIGINT,  SIGTERM, SIGQUIT, SIGUSR1, SIGUSR2,
				    SIGALRM, SIGXCPU, SIGCHLD, SIGPIPE, SIGXFSZ };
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

	while (!ending && read(signal_fd, &info, sizeof(info)) == sizeof(info)) {
		int number = (int)info.ssi_signo;

		if (number == SIGUSR1)
			ending = ENDING_SIGNAL;
		else if (number != SIGCHLD && number != SIGPIPE && number != SIGXFSZ)
			ending = ENDING_INTERRUPT;
	}
	return ending;
}

/* Each CPU takes about ten descriptors. */
static void allow_many_files(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

int run_prepare(struct run *run, const char *directory)
{
	const struct recording_options *options = run->options;
	const struct child_options child = { options->command, options->json, options->as_user };
	const char *tracefs;

	run->signal_fd = -1;
	if (select_tasks(&options->choice, &run->selection) ||
	    guardian_start(&run->guardian, directory) || child_prepare(&run->child, &child))
		return EXIT_FAILED;
	allow_many_files();
	run->signal_fd = hold_signals(&run->signals_before);
	if (run->signal_fd < 0)
		return fail("cannot wait for signals: %s; see `ulimit -a`", strerror(errno));
	return wl_tracefs_find(&tracefs, &run->error) ? fail("%s", run->error.text) : EXIT_DONE;
}

int run_open(struct run *run, struct wl_recorder_options wanted)
{
	wanted.selection = &run->selection;
	wanted.command_pid = run->child.pid;
	return wl_recorder_open(&run->recorder, &wanted, &run->error) ?
		       fail("%s", run->error.text) :
		       EXIT_DONE;
}

static const char *describe_calls(const struct wl_recorder *recorder)
{
	const char *mechanism = wl_recorder_mechanism(recorder);

	if (wl_watched_counts(&recorder->watched))
		return "events, stacks and calls, but only while a task is late";
	if (recorder->watched.session)
		return "events throughout, and calls only while a task is late";
	if (!mechanism)
		return "scheduler, interrupt and timer events";
	if (!strcmp(mechanism, "function"))
		return "events, and calls with the stock function tracer (this kernel has no "
		       "function:function_call)";
	if (!strcmp(mechanism, "function_graph"))
		return "events, and calls and returns with function_graph";
	return "events, and calls with function:function_call";
}

static void mention_absent_tasks(const struct run *run)
{
	wl_vec_for_each(pattern, &run->selection.patterns)
		if (!pattern->matched && pattern->tid == WL_NO_TID)
			say("no task is %s '%s' yet; waiting for one",
			    pattern->kind == WL_BY_CGROUP ? "in the cgroup" : "named",
			    pattern->text);
}

int run_start(struct run *run)
{
	const struct recording_options *options = run->options;

	if (wl_recorder_start(&run->recorder, &run->error))
		return fail("%s", run->error.text);
	say("recording %s%s", describe_calls(&run->recorder),
	    options->command || options->duration_ns != WL_UNKNOWN ? "" : "; Ctrl-C stops");
	if (run->recorder.options.watches && !options->command)
		mention_absent_tasks(run);
	run_warn(run);
	return EXIT_DONE;
}

uint64_t run_duration_ns(const struct run *run)
{
	return (run->recorder.stop_ns ?: wl_trace_now_ns()) - run->recorder.start_ns;
}

static uint64_t time_left_ns(const struct run *run)
{
	uint64_t run_ns = run_duration_ns(run);

	return run->options->duration_ns - WL_MIN(run_ns, run->options->duration_ns);
}

enum ending run_wait(struct run *run)
{
	struct pollfd signals = { .fd = run->signal_fd, .events = POLLIN };
	uint64_t left_ns = time_left_ns(run);
	uint64_t period_ns = run->recorder.options.watches ? wl_recorder_period_ns(&run->recorder) :
							     SPOOLING_PERIOD_NS;
	enum ending ending = ENDING_NONE;

	if (ppoll(&signals, 1, &(struct timespec){ 0, (long)WL_MIN(period_ns, left_ns) }, NULL) >
	    0) {
		ending = take_signals(run->signal_fd);
		child_has_ended(&run->child);
	}
	if (ending)
		return ending;
	if (run->child.ended)
		return ENDING_COMMAND;
	return time_left_ns(run) ? ENDING_NONE : ENDING_DURATION;
}

void run_warn(struct run *run)
{
	say_new_warnings(&run->recorder.warnings, &run->warnings_said);
}

void run_close(struct run *run)
{
	wl_recorder_close(&run->recorder);
	guardian_dismiss(&run->guardian);
	run->command_status =
		child_finish(&run->child, run->ending == ENDING_DURATION ? 0 : COMMAND_GRACE_NS);
	status_line(NULL);
}

void run_free(struct run *run)
{
	run_warn(run);
	if (run->command_status > 0)
		say("'%s' ended with status %d", run->child.name, run->command_status);
	wl_notes_free(&run->recorder.warnings);
	wl_selection_free(&run->selection);
	if (run->signal_fd < 0)
		return;
	while (take_signals(run->signal_fd))
		continue;
	close(run->signal_fd);
	sigprocmask(SIG_SETMASK, &run->signals_before, NULL);
}
