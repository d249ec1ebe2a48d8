// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Tasks for a recorder to keep track of.
 *
 * usage: crowd threads COUNT	that many threads named "idler" sleep until it is killed
 *        crowd spin COUNT	that many threads spin until SIGALRM ends them, after 0.3 s
 *        crowd churn COUNT	that many threads, one after another, each with a name of its own
 *        crowd condvar COUNT	as "waiter", that many healthy waits of 5 ms on a condition variable
 *        crowd into DIR COMMAND...	runs COMMAND, born into that cgroup
 */
#include <err.h>
#include <fcntl.h>
#include <linux/sched.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define STACK_BYTES (64 << 10)
#define NS_PER_S 1000000000L

static void *idle(void *unused)
{
	prctl(PR_SET_NAME, "idler");
	pause();
	return unused;
}

static void *spin(void *unused)
{
	for (;;)
		continue;
	return unused;
}

static void *live_briefly(void *number)
{
	char name[16];

	snprintf(name, sizeof(name), "brief-%u", *(unsigned int *)number);
	prctl(PR_SET_NAME, name);
	return NULL;
}

static void start_threads(unsigned int count, void *(*body)(void *))
{
	pthread_attr_t small;
	pthread_t thread;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, STACK_BYTES);
	for (unsigned int i = 0; i < count; i++) {
		if (pthread_create(&thread, &small, body, &i))
			errx(1, "cannot start thread %u", i);
		if (body == live_briefly)
			pthread_join(thread, NULL);
	}
}

static pid_t waiter_tid;

static void *wait_on_condition(void *count)
{
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
	struct timespec until;

	waiter_tid = gettid();
	prctl(PR_SET_NAME, "waiter");
	pthread_mutex_lock(&mutex);
	for (unsigned int i = 0; i < *(unsigned int *)count; i++) {
		clock_gettime(CLOCK_MONOTONIC, &until);
		until.tv_nsec += NS_PER_S / 200;
		until.tv_sec += until.tv_nsec / NS_PER_S;
		until.tv_nsec %= NS_PER_S;
		pthread_cond_clockwait(&never, &mutex, CLOCK_MONOTONIC, &until);
	}
	return NULL;
}

/*
 * A process's last thread blocks while the host closes its files, so that must not be the waiter.
 * pthread_join() returns before the thread has let go of them.
 */
static void outlive_waiter(unsigned int count)
{
	pthread_t waiter;

	if (pthread_create(&waiter, NULL, wait_on_condition, &count))
		errx(1, "cannot start the waiter");
	pthread_join(waiter, NULL);
	while (!tgkill(getpid(), waiter_tid, 0))
		usleep(1000);
}

static int run_in_cgroup(const char *directory, char **command)
{
	struct clone_args arguments = { .flags = CLONE_INTO_CGROUP,
					.exit_signal = SIGCHLD,
					.cgroup = (unsigned int)open(directory, O_RDONLY) };
	long pid = syscall(SYS_clone3, &arguments, sizeof(arguments));
	int status;

	if (!pid)
		execvp(command[0], command);
	if (pid <= 0 || wait(&status) < 0)
		err(1, "%s in %s", command[0], directory);
	return status != 0;
}

int main(int argc, char **argv)
{
	unsigned int count = argc > 2 ? strtoul(argv[2], NULL, 10) : 0;

	if (argc > 3 && !strcmp(argv[1], "into"))
		return run_in_cgroup(argv[2], argv + 3);
	if (count && !strcmp(argv[1], "threads")) {
		start_threads(count, idle);
		puts("ready");
		fflush(stdout);
		pause();
	} else if (count && !strcmp(argv[1], "spin")) {
		ualarm(300000, 0);
		start_threads(count, spin);
		pause();
	} else if (count && !strcmp(argv[1], "churn")) {
		start_threads(count, live_briefly);
	} else if (count && !strcmp(argv[1], "condvar")) {
		outlive_waiter(count);
	} else {
		errx(2, "wrong usage; see the top of crowd.c");
	}
	return 0;
}
