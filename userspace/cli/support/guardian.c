// SPDX-License-Identifier: GPL-2.0-or-later
#include "support/guardian.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "proc/resources.h"
#include "record/output.h"
#include "support/command.h"
#include "support/terminal.h"
#include "tracefs/instance.h"

#define STEP_US 20000
#define MOST_STEPS 500

/* A dying process closes its files one by one, and some of them slowly. */
static void clean_up_after(pid_t ward, const char *directory)
{
	struct wl_notes left = { 0 };

	wl_become_reader();
	for (int step = 0; step < MOST_STEPS; step++) {
		wl_notes_free(&left);
		if (!wl_find_leftovers(true, ward, &left) &&
		    (!left.count || step > MOST_STEPS / 10))
			break;
		usleep(STEP_US);
	}
	for (size_t i = 0; i < left.count; i++)
		say("warning: %s", left.texts[i]);
	if (directory)
		wl_output_remove_unfinished(directory, ward);
}

/* What kills its ward, by name or by process group, must not reach it. */
static _Noreturn void guard(int fd, pid_t ward, const char *directory)
{
	sigset_t all;
	char word;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	setsid();
	prctl(PR_SET_NAME, "trace-guardian");
	close(STDOUT_FILENO);
	wl_leave_studied_cpus(NULL);
	if (read(fd, &word, 1) != 1)
		clean_up_after(ward, directory);
	_exit(EXIT_DONE);
}

int guardian_start(struct guardian *guardian, const char *directory)
{
	pid_t ward = getpid(), pid;
	int fds[2], code;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds))
		return fail("cannot start a process to clean up: %s", strerror(errno));
	pid = fork();
	code = errno;
	if (!pid) {
		close(fds[0]);
		guard(fds[1], ward, directory);
	}
	close(fds[1]);
	if (pid < 0) {
		close(fds[0]);
		return fail("cannot start a process to clean up: %s", strerror(code));
	}
	*guardian = (struct guardian){ pid, fds[0] };
	return EXIT_DONE;
}

void guardian_dismiss(struct guardian *guardian)
{
	if (!guardian->pid)
		return;
	send(guardian->fd, "", 1, MSG_NOSIGNAL);
	close(guardian->fd);
	TEMP_FAILURE_RETRY(waitpid(guardian->pid, NULL, 0));
	guardian->pid = 0;
}
