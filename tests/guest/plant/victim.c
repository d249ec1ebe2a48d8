// SPDX-License-Identifier: GPL-2.0-or-later
/* The periodic task, which measures its own lateness. */
#include <errno.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

#include "plant.h"

static int timer_fd;
static timer_t posix_timer;
static sigset_t alarm_set;
static sem_t wakeup;
static _Atomic int64_t woken_ns;
static _Atomic bool waiting, finished;

static void create_timer(void)
{
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGALRM };

	if (plan.wait == WAIT_TIMERFD) {
		timer_fd = timerfd_create(CLOCK_MONOTONIC, 0);
		must(timer_fd >= 0, "timerfd_create");
	} else if (plan.wait == WAIT_POSIX) {
		event._sigev_un._tid = gettid();
		sigemptyset(&alarm_set);
		sigaddset(&alarm_set, SIGALRM);
		sigprocmask(SIG_BLOCK, &alarm_set, NULL);
		must(!timer_create(CLOCK_MONOTONIC, &event, &posix_timer), "timer_create");
	} else if (plan.wait == WAIT_WAKEUP) {
		sem_init(&wakeup, 0, 0);
	}
}

static void sleep_on_wall_clock(int64_t due_ns)
{
	struct timespec wall;

	clock_gettime(CLOCK_REALTIME, &wall);
	due_ns += wall.tv_sec * NS_PER_S + wall.tv_nsec - now_ns();
	wall = (struct timespec){ due_ns / NS_PER_S, due_ns % NS_PER_S };
	while (clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &wall, NULL) == EINTR)
		;
}

/* Returns when the task was due, which for a wake-up is the waker's choice. */
static int64_t wait_until(int64_t due_ns)
{
	struct itimerspec due = { .it_value = { due_ns / NS_PER_S, due_ns % NS_PER_S } };
	uint64_t expiries;

	switch (plan.wait) {
	case WAIT_NANOSLEEP:
		sleep_until(due_ns);
		break;
	case WAIT_TIMERFD:
		must(!timerfd_settime(timer_fd, TFD_TIMER_ABSTIME, &due, NULL), "timerfd_settime");
		must(read(timer_fd, &expiries, sizeof(expiries)) > 0, "timerfd");
		break;
	case WAIT_POSIX:
		must(!timer_settime(posix_timer, TIMER_ABSTIME, &due, NULL), "timer_settime");
		while (sigwaitinfo(&alarm_set, NULL) < 0)
			must(errno == EINTR, "sigwaitinfo");
		break;
	case WAIT_WALL:
		sleep_on_wall_clock(due_ns);
		break;
	case WAIT_WAKEUP:
		waiting = true;
		while (sem_wait(&wakeup))
			must(errno == EINTR, "sem_wait");
		return woken_ns;
	}
	return due_ns;
}

/* Missed cycles are dropped, so that every wait is a real sleep. */
static int64_t next_due(int64_t due_ns)
{
	int64_t earliest_ns = now_ns() + plan.period_ns / 10;

	do
		due_ns += plan.period_ns;
	while (due_ns < earliest_ns);
	return due_ns;
}

void *run_waker(void *unused)
{
	become("waker", SCHED_FIFO, VICTIM_PRIORITY + 1, plan.other_cpu);
	for (int64_t due_ns = plan.first_due_ns; !finished; due_ns = next_due(due_ns)) {
		sleep_until(due_ns);
		if (!waiting)
			continue;
		waiting = false;
		woken_ns = now_ns();
		sem_post(&wakeup);
	}
	return unused;
}

struct lateness run_victim(void)
{
	const struct kind *kind = plan.kind;
	struct lateness worst = { 0 };
	int64_t cycles_left = plan.cycles_after;

	plan.victim_tid = gettid();
	become(plan.victim_name, kind->victim_policy,
	       kind->victim_policy == SCHED_FIFO ? VICTIM_PRIORITY : 0, plan.cpu);
	create_timer();
	for (int64_t due_ns = next_due(plan.first_due_ns - plan.period_ns); cycles_left >= 0;
	     due_ns = next_due(due_ns)) {
		int64_t from_ns = wait_until(due_ns), late_ns;

		if (kind->victim_blocks) {
			from_ns = now_ns();
			kind->victim_blocks();
		}
		late_ns = now_ns() - from_ns;
		if (late_ns > worst.late_ns)
			worst = (struct lateness){ from_ns, late_ns, worst.first_late_ns };
		if (late_ns > plan.period_ns && !worst.first_late_ns)
			worst.first_late_ns = late_ns;
		if (due_ns >= plan.planted_due_ns && !plan.actors_at_work)
			cycles_left--;
	}
	finished = true;
	return worst;
}
