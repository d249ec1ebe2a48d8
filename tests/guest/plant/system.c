// SPDX-License-Identifier: GPL-2.0-or-later
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "system.h"

void must(bool ok, const char *what)
{
	if (!ok)
		err(2, "%s", what);
}

int64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

void sleep_until(int64_t ns)
{
	struct timespec until = { ns / NS_PER_S, ns % NS_PER_S };

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
		;
}

/* In user mode throughout: the vDSO reads the clock. The pause lets QEMU run another CPU. */
void spin_until(int64_t ns)
{
	while (now_ns() < ns) {
		for (int i = 0; i < 200; i++)
			__asm__ volatile("");
#ifdef __aarch64__
		__asm__ volatile("yield");
#else
		__builtin_ia32_pause();
#endif
	}
}

void move_to_cpu(pid_t tid, int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(tid, sizeof(set), &set))
		err(2, "cannot run on CPU %d", cpu);
}

void become(const char *name, int policy, int priority, int cpu)
{
	struct sched_param param = { .sched_priority = priority };

	move_to_cpu(0, cpu);
	must(!sched_setscheduler(0, policy, &param), "sched_setscheduler");
	/* Slack would count as lateness here, but not in the trace. */
	prctl(PR_SET_TIMERSLACK, 1);
	must(!prctl(PR_SET_NAME, name), "PR_SET_NAME");
}

void write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);

	must(fd >= 0 && write(fd, text, strlen(text)) > 0, path);
	close(fd);
}
