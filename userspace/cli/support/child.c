// SPDX-License-Identifier: GPL-2.0-or-later
#include "support/child.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/map.h"
#include "proc/system.h"
#include "proc/tasks.h"
#include "support/command.h"
#include "support/terminal.h"

#define TERM_GRACE_NS (5 * NS_PER_S)
/* A child is nearly always listed after its parent. */
#define MOST_PASSES 4
#define STEP_NS (5 * NS_PER_MS)

static bool become_sudo_user(void)
{
	const struct passwd *user;
	uid_t uid;
	gid_t gid;

	if (!wl_sudo_user(&uid, &gid))
		return false;
	user = getpwuid(uid);
	if (gid == (gid_t)-1)
		gid = user ? user->pw_gid : uid;
	if (user && (setenv("HOME", user->pw_dir, 1) || setenv("USER", user->pw_name, 1) ||
		     setenv("LOGNAME", user->pw_name, 1)))
		return false;
	return !(user ? initgroups(user->pw_name, gid) : setgroups(0, NULL)) && !setgid(gid) &&
	       !setuid(uid);
}

/* The gate closes at a successful exec, and carries the errno of a failed one. */
static _Noreturn void run_when_released(int gate_fd, const struct child_options *options)
{
	char go;
	int code;

	if (read(gate_fd, &go, 1) != 1)
		_exit(EXIT_FAILED);
	if (options->stdout_to_stderr)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	if (!options->as_user || become_sudo_user())
		execvp(options->argv[0], options->argv);
	code = errno;
	send(gate_fd, &code, sizeof(code), MSG_NOSIGNAL);
	_exit(EXIT_FAILED);
}

int child_prepare(struct child *child, const struct child_options *options)
{
	char **argv = options->argv;
	int gate[2], code;
	uid_t uid = 0;
	gid_t gid;
	pid_t pid;

	if (options->as_user && !(argv && wl_sudo_user(&uid, &gid)))
		return fail(
			"--as-user is for a COMMAND under sudo, as in `sudo whylate --as-user -- id`");
	if (!argv)
		return EXIT_DONE;
	if (!options->as_user && wl_sudo_user(&uid, &gid) && uid)
		say("'%s' runs as root; with --as-user it would run as you", argv[0]);
	/* Its orphans come here, so that they can be found at the end. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, gate))
		return fail("cannot start '%s': %s", argv[0], strerror(errno));
	/* Where it was left ignored, the kernel would throw the status away. */
	signal(SIGCHLD, SIG_DFL);
	pid = fork();
	code = errno;
	if (!pid) {
		close(gate[0]);
		run_when_released(gate[1], options);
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

	for (pid_t pid; child->pid && (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
		if (pid != child->pid)
			continue;
		child->ended = true;
		child->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	}
	return child->ended;
}

/* With @all, its descendants too: each is a child of this process before it is gone. */
static bool ends_within(struct child *child, bool all, uint64_t limit_ns)
{
	siginfo_t info;

	for (uint64_t ns = 0;; ns += STEP_NS) {
		if (child_has_ended(child) &&
		    (!all || waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT)))
			return true;
		if (ns >= limit_ns)
			return false;
		usleep(STEP_NS / NS_PER_US);
	}
}

struct family {
	struct wl_map members; /* their ids here, by those in /proc */
	bool grew;
};

static int add_relative(const struct wl_proc_task *process, void *context)
{
	struct family *family = context;

	if (wl_map_get(&family->members, process->listed_as) ||
	    (process->tid != getpid() && !wl_map_get(&family->members, process->listed_parent)))
		return 0;
	family->grew = true;
	return wl_map_put(&family->members, process->listed_as, (void *)(intptr_t)process->tid);
}

/* All are found before any is signalled, or a shell would go on to its next command. */
static void terminate_family(const struct child *child)
{
	struct family family = { .grew = true };

	for (int pass = 0; family.grew && pass < MOST_PASSES; pass++) {
		family.grew = false;
		wl_proc_for_each_process(add_relative, &family);
	}
	if (!child->ended)
		kill(child->pid, SIGTERM);
	wl_map_for_each(slot, &family.members) {
		pid_t pid = (pid_t)(intptr_t)slot->value;

		if (pid != getpid() && pid != child->pid)
			kill(pid, SIGTERM);
	}
	wl_map_free(&family.members);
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
	/* What it leaves running when it ends by itself is its own affair. */
	if (child->ended)
		return child->status;
	ends_within(child, false, grace_ns);
	terminate_family(child);
	if (ends_within(child, true, TERM_GRACE_NS))
		return child->status;
	if (child->ended)
		say("something that '%s' started has not ended on SIGTERM, and runs on",
		    child->name);
	else
		say("'%s' has not ended on SIGTERM, and runs on as process %d", child->name,
		    child->pid);
	return child->ended ? child->status : -1;
}
