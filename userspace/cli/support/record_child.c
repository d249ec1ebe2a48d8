// SPDX-License-Identifier: GPL-2.0-or-later
#include "support/record_child.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/command.h"
#include "support/terminal.h"

#define TERM_GRACE_NS (5 * NS_PER_S)
#define STEP_NS (5 * NS_PER_MS)

/* The gate closes at a successful exec, and carries the errno of a failed one. */
static _Noreturn void run_when_released(int gate_fd, char **argv, bool stdout_to_stderr)
{
	char go;
	int code;

	if (read(gate_fd, &go, 1) != 1)
		_exit(EXIT_FAILED);
	if (stdout_to_stderr)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	execvp(argv[0], argv);
	code = errno;
	send(gate_fd, &code, sizeof(code), MSG_NOSIGNAL);
	_exit(EXIT_FAILED);
}

int child_prepare(struct child *child, char **argv, bool stdout_to_stderr)
{
	int gate[2], code;
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, gate))
		return fail("cannot start '%s': %s", argv[0], strerror(errno));
	/* Where it was left ignored, the kernel would throw the status away. */
	signal(SIGCHLD, SIG_DFL);
	pid = fork();
	code = errno;
	if (!pid) {
		close(gate[0]);
		run_when_released(gate[1], argv, stdout_to_stderr);
	}
	close(gate[1]);
	if (pid < 0) {
		close(gate[0]);
		return fail("cannot start '%s': %s", argv[0], strerror(code));
	}
	*child = (struct child){ .pid = pid, .name = argv[0], .gate_fd = gate[0] };
	return EXIT_DONE;
}

int child_release(struct child *child)
{
	int code;

	if (!child->pid)
		return EXIT_DONE;
	send(child->gate_fd, "", 1, MSG_NOSIGNAL);
	if (TEMP_FAILURE_RETRY(read(child->gate_fd, &code, sizeof(code))) == sizeof(code))
		return fail("cannot run '%s': %s; check its name and PATH", child->name,
			    code == ENOENT ? "command not found" : strerror(code));
	close(child->gate_fd);
	child->released = true;
	return EXIT_DONE;
}

bool child_has_ended(struct child *child)
{
	int status;

	if (child->pid && !child->ended && waitpid(child->pid, &status, WNOHANG) > 0) {
		child->ended = true;
		child->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	}
	return child->ended;
}

static bool ends_within(struct child *child, uint64_t limit_ns)
{
	for (uint64_t ns = 0; ns < limit_ns && !child_has_ended(child); ns += STEP_NS)
		usleep(STEP_NS / NS_PER_US);
	return child_has_ended(child);
}

int child_finish(struct child *child, uint64_t grace_ns)
{
	if (!child->pid)
		return -1;
	if (!child->released) {
		close(child->gate_fd);
		waitpid(child->pid, NULL, 0);
		child->pid = 0;
		return -1;
	}
	if (ends_within(child, grace_ns))
		return child->status;
	kill(child->pid, SIGTERM);
	if (ends_within(child, TERM_GRACE_NS))
		return child->status;
	say("'%s' has not ended on SIGTERM, and runs on as process %d", child->name, child->pid);
	return -1;
}
