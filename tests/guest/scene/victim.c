// SPDX-License-Identifier: GPL-2.0-or-later
/* The periodic task, which measures its own lateness and its own cycles. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "scene.h"

#define VICTIM_NAME "audio"
#define USUAL_INSTRUCTIONS 40000
#define STEP_INSTRUCTIONS 4000
#define CYCLES_AFTER 3
#define MAX_CYCLES 4096
#define DEADLINE_RUNTIME_NS NS_PER_MS

static struct measurements measured;
static int64_t cycle_ns[MAX_CYCLES];
static int timer_fd, marker_fd;

static void keep_longest(struct stretch *longest, int64_t from_ns, int64_t to_ns)
{
	if (to_ns - from_ns > longest->ns)
		*longest = (struct stretch){ from_ns, to_ns - from_ns };
}

/* A fixed amount of work, so that whatever interrupts it makes it longer. */
__attribute__((noinline)) void compute(int64_t instructions)
{
	for (int64_t before_ns = now_ns(); instructions > 0; instructions -= STEP_INSTRUCTIONS) {
		int64_t after_ns;

		for (int i = 0; i < STEP_INSTRUCTIONS / 2; i++)
			__asm__ volatile("");
		after_ns = now_ns();
		keep_longest(&measured.worst_delay, before_ns, after_ns);
		before_ns = after_ns;
	}
}

/* Missed cycles are dropped, so that every rest is a real sleep. */
int64_t next_due(int64_t due_ns)
{
	int64_t earliest_ns = now_ns() + stage->period_ns / 10;

	do
		due_ns += stage->period_ns;
	while (due_ns < earliest_ns);
	return due_ns;
}

/* Returns when the cycle was due, which the producer knows for a pipe, and nobody after a yield. */
static int64_t rest_until(int64_t due_ns)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
	struct itimerspec due = { .it_value = { due_ns / NS_PER_S, due_ns % NS_PER_S } };
	uint64_t expiries;

	switch (stage->scene->rest) {
	case REST_NANOSLEEP:
		sleep_until(due_ns);
		break;
	case REST_TIMERFD:
		must(!timerfd_settime(timer_fd, TFD_TIMER_ABSTIME, &due, NULL), "timerfd_settime");
		must(read(timer_fd, &expiries, sizeof(expiries)) > 0, "timerfd");
		break;
	case REST_CONDITION:
		pthread_mutex_lock(&lock);
		while (pthread_cond_clockwait(&never, &lock, CLOCK_MONOTONIC, &due.it_value) !=
		       ETIMEDOUT)
			;
		pthread_mutex_unlock(&lock);
		break;
	case REST_PIPE:
		must(read(stage->pipe[0], &due_ns, sizeof(due_ns)) == sizeof(due_ns), "the pipe");
		break;
	case REST_YIELD:
		sched_yield();
		return now_ns();
	}
	return due_ns;
}

static void take_deadline_policy(void)
{
	/* struct sched_attr, which libc and the kernel's headers cannot both be asked for. */
	struct {
		uint32_t size, policy;
		uint64_t flags;
		uint32_t nice, priority;
		uint64_t runtime_ns, deadline_ns, period_ns;
	} attributes = { .size = sizeof(attributes),
			 .policy = SCHED_DEADLINE,
			 .runtime_ns = DEADLINE_RUNTIME_NS,
			 .deadline_ns = stage->period_ns,
			 .period_ns = stage->period_ns };

	must(!syscall(SYS_sched_setattr, 0, &attributes, 0), "SCHED_DEADLINE (it needs one CPU)");
	prctl(PR_SET_NAME, VICTIM_NAME);
}

static void get_ready(const struct scene *scene)
{
	measured.tid = gettid();
	if (scene->rest == REST_TIMERFD) {
		timer_fd = timerfd_create(CLOCK_MONOTONIC, 0);
		must(timer_fd >= 0, "timerfd_create");
	}
	if (stage->mark_underruns || stage->mark_spans) {
		marker_fd = open("/sys/kernel/tracing/trace_marker", O_WRONLY);
		must(marker_fd >= 0, "trace_marker");
	}
	if (scene->policy == SCHED_DEADLINE)
		take_deadline_policy();
	else
		become(VICTIM_NAME, scene->policy, scene->priority, 0);
}

static void run_cycle(int64_t due_ns, bool fateful)
{
	int64_t start_ns = now_ns(), done_ns;

	keep_longest(&measured.worst_delay, due_ns, start_ns);
	if (stage->mark_spans)
		dprintf(marker_fd, "B|%d|frame\n", getpid());
	compute(USUAL_INSTRUCTIONS);
	if (fateful && stage->scene->fateful_work)
		stage->scene->fateful_work();
	if (stage->mark_spans)
		dprintf(marker_fd, "E\n");
	done_ns = now_ns();
	if (stage->mark_underruns && done_ns > due_ns + stage->period_ns)
		dprintf(marker_fd, "underrun\n");
	keep_longest(&measured.worst_cycle, due_ns, done_ns);
	keep_longest(&measured.worst_span, start_ns, done_ns);
	if (measured.cycles < MAX_CYCLES)
		cycle_ns[measured.cycles++] = done_ns - due_ns;
}

static int compare_ns(const void *a, const void *b)
{
	int64_t a_ns = *(const int64_t *)a, b_ns = *(const int64_t *)b;

	return (a_ns > b_ns) - (a_ns < b_ns);
}

const struct measurements *run_victim(void)
{
	int64_t due_ns = stage->first_due_ns - stage->period_ns;
	bool fate_is_past = false;

	get_ready(stage->scene);
	for (int left = CYCLES_AFTER; left; left -= fate_is_past && !stage->actors_at_work) {
		bool fateful;

		due_ns = rest_until(next_due(due_ns));
		fateful = !fate_is_past && due_ns >= stage->fateful_due_ns;
		fate_is_past |= fateful;
		run_cycle(due_ns, fateful);
	}
	stage->finished = true;
	qsort(cycle_ns, measured.cycles, sizeof(cycle_ns[0]), compare_ns);
	measured.typical_cycle_ns = cycle_ns[measured.cycles / 2];
	return &measured;
}
