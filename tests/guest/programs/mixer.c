// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * An audio loop with a classic fault: it designs a filter in the cycle that first needs one. It
 * writes "underrun" to the trace marker when a cycle ends after the next was due, and prints its
 * longest cycle and the lines of the slow loop as JSON.
 *
 * usage: mixer [--ahead]	with --ahead, the filter is designed before the loop starts
 */
#include <fcntl.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#define NS_PER_S 1000000000L
#define PERIOD_NS 10000000L
#define CYCLES 30
#define FILTER_CYCLE 20
#define FILTER_STEPS 4000000

static volatile unsigned int taps;
static int first_line, last_line;

static long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static __attribute__((noinline)) void design_filter(void)
{
	first_line = __LINE__;
	for (int step = 0; step < FILTER_STEPS; step++)
		taps = taps * 31 + step;
	last_line = __LINE__;
}

static __attribute__((noinline)) void mix(bool needs_filter)
{
	if (needs_filter)
		design_filter();
	for (int frame = 0; frame < 4096; frame++)
		taps += frame;
}

int main(int argc, char **argv)
{
	int marker = open("/sys/kernel/tracing/trace_marker", O_WRONLY);
	bool ahead = argc > 1 && !strcmp(argv[1], "--ahead");
	long due_ns, longest_ns = 0;

	if (ahead)
		design_filter();
	prctl(PR_SET_NAME, "audio");
	if (marker < 0 ||
	    sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 80 })) {
		perror("mixer");
		return 1;
	}
	due_ns = now_ns();
	for (int cycle = 0; cycle < CYCLES; cycle++) {
		long took_ns;

		due_ns += PERIOD_NS;
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
				&(struct timespec){ due_ns / NS_PER_S, due_ns % NS_PER_S }, NULL);
		mix(cycle == FILTER_CYCLE && !ahead);
		took_ns = now_ns() - due_ns;
		if (took_ns > PERIOD_NS && took_ns > longest_ns && write(marker, "underrun", 8) < 0)
			return 1;
		if (took_ns > longest_ns)
			longest_ns = took_ns;
	}
	printf("{\"cycle_ns\": %ld, \"lines\": [%d, %d]}\n", longest_ns, first_line, last_line);
	return 0;
}
