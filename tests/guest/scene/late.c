// SPDX-License-Identifier: GPL-2.0-or-later
/* Scenes in which the victim is late to start. tests/guest/scene-guest.sh sets the machine up. */
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "scene.h"

#define HEAP_SIZE (128 << 20)
#define SPINNERS 12

static char *heap;
static int fd;

static void spin_for(int64_t ms)
{
	/* Reading the clock is slow to emulate. */
	while (now_ns() < stage->fateful_due_ns + ms * NS_PER_MS)
		for (int i = 0; i < 20000; i++)
			__asm__ volatile("");
}

static void spin_briefly(void)
{
	spin_for(20);
}

/* Longer than the period of the fair server. Setting a shorter one can make Linux 6.12 warn. */
static void spin_for_a_second(void)
{
	spin_for(1100);
}

/* Longer than two periods of the quota. */
static void spin_long(void)
{
	spin_for(220);
}

static void *spin_in_thread(void *unused)
{
	spin_for(60);
	return unused;
}

static void spin_in_threads(void)
{
	pthread_t threads[SPINNERS];

	for (int i = 1; i < SPINNERS; i++)
		must(!pthread_create(&threads[i], NULL, spin_in_thread, NULL), "pthread_create");
	spin_in_thread(NULL);
	for (int i = 1; i < SPINNERS; i++)
		pthread_join(threads[i], NULL);
}

static void fill_heap(void)
{
	heap = map_memory(HEAP_SIZE, MAP_POPULATE);
}

static void unmap_heap(void)
{
	must(!munmap(heap, HEAP_SIZE), "munmap");
}

static void arm_distant_timers(void)
{
	arm_timers(1000, now_ns() + 100000 * NS_PER_S);
}

static void read_timer_list(void)
{
	static char text[4096];

	fd = open("/proc/timer_list", O_RDONLY);
	must(fd >= 0, "/proc/timer_list");
	while (read(fd, text, sizeof(text)) > 0)
		;
}

static void arm_storm(void)
{
	arm_timers(5000, stage->fateful_due_ns - 100 * NS_PER_US);
}

static void send_for_ever(void)
{
	for (;;) {
		send_packet();
		usleep(50000);
	}
}

static void load_module(void)
{
	fd = open(stage->module, O_RDONLY);
	must(fd >= 0 && !syscall(SYS_finit_module, fd, "", 0), stage->module);
}

static void arm_some_timers(void)
{
	arm_timers(100, now_ns() + 100000 * NS_PER_S);
}

/* A list of tasks would do as well, but its call traces read like a kernel's warning. */
static void print_timers(void)
{
	write_file("/proc/sysrq-trigger", "q");
}

static void open_log(void)
{
	fd = open("/dev/kmsg", O_WRONLY);
	must(fd >= 0, "/dev/kmsg");
}

static void log_long_lines(void)
{
	char line[960] = "<1>";

	memset(line + 3, 'x', sizeof(line) - 5);
	line[sizeof(line) - 2] = '\n';
	while (now_ns() < stage->fateful_due_ns + 20 * NS_PER_MS)
		must(write(fd, line, strlen(line)) > 0, "/dev/kmsg");
}

static void overrun_budget(void)
{
	/* A budget is checked at ticks, so this is sure to meet one after its first millisecond. */
	compute(5500 * NS_PER_US);
}

static void unplug_cpu(void)
{
	write_file("/sys/devices/system/cpu/cpu1/online", "0");
	write_file("/sys/devices/system/cpu/cpu1/online", "1");
}

static void open_terminal(void)
{
	fd = posix_openpt(O_RDWR | O_NOCTTY);
	must(fd >= 0 && !unlockpt(fd) && open(ptsname(fd), O_RDWR | O_NOCTTY) >= 0, "a terminal");
}

/* A kworker takes each character through the line discipline. */
static void paste_into_terminal(void)
{
	static char text[1 << 16];

	memset(text, 'x', sizeof(text));
	while (now_ns() < stage->fateful_due_ns + 30 * NS_PER_MS)
		must(write(fd, text, sizeof(text)) > 0, "the terminal");
}

#define MONITOR "monitor", .lead_us = 500, .prepare = arm_distant_timers, .act = read_timer_list
#define LONG_HOG "hog", FIFO(10), .lead_us = 500, .act = spin_for_a_second
#define STARVED "batch", .lead_us = 1000, .act = spin_for_a_second

const struct scene late_scenes[] = {
	{ "timer-list", "monitor reads /proc/timer_list, with many timers armed", RT_VICTIM,
	  .actors = { { MONITOR } } },
	{ "munmap", "janitor unmaps 128 MB", RT_VICTIM,
	  .actors = { { "janitor", .lead_us = 500, .prepare = fill_heap, .act = unmap_heap } } },
	{ "lazy", "as timer-list, but the victim is a normal task", .period_us = 4700,
	  .actors = { { MONITOR, .policy = SCHED_IDLE } } },
	{ "module", "modprobe loads the signed module that --module names", RT_VICTIM,
	  .actors = { { "modprobe", .act = load_module } } },
	{ "sysrq", "admin has the kernel print its timers", RT_VICTIM,
	  .actors = { { "admin", .lead_us = 200, .prepare = arm_some_timers,
			.act = print_timers } } },
	{ "kmsg", "logger writes long lines to /dev/kmsg", RT_VICTIM, .period_us = 500,
	  .actors = { { "logger", .prepare = open_log, .act = log_long_lines } } },
	{ "network", "sender sends one packet to 3,000 raw sockets", RT_VICTIM,
	  .actors = { { "sender", .lead_us = 200, .prepare = open_raw_sockets,
			.act = send_packet } } },
	{ "flood", "as network, twenty times a second until killed: a load for other victims",
	  .period_us = 10000,
	  .actors = { { "sender", .prepare = open_raw_sockets, .act = send_for_ever } } },
	{ "timer-storm", "5,000 timers of poller are due at once", RT_VICTIM,
	  .actors = { { "poller", .lead_us = 90000, .act = arm_storm } }, .period_us = 10000 },
	{ "quota", "worker uses up the quota of /web; batch, in /jobs, is innocent",
	  .cgroup = "web",
	  .actors = { { "worker", .cgroup = "web", .act = spin_long },
		      { "batch", .policy = SCHED_IDLE, .cgroup = "jobs", .act = spin_long } } },
	{ "neighbour", "12 threads of java spin in /noisy, which has the greater weight",
	  .cgroup = "quiet", .actors = { { "java", .cgroup = "noisy", .act = spin_in_threads } } },
	{ "rt-limit", "as fair-server, for a kernel that has none", RT_VICTIM,
	  .actors = { { LONG_HOG }, { STARVED } } },
	{ "fair-server", "hog, at FIFO 10, starves batch until the kernel steps in", RT_VICTIM,
	  .actors = { { LONG_HOG }, { STARVED } } },
	{ "deadline", "the victim overruns its SCHED_DEADLINE runtime of 1 ms",
	  .policy = SCHED_DEADLINE, .period_us = 10000, .fateful_work = overrun_budget },
	{ "timer-thread", "on PREEMPT_RT, hog keeps the thread that runs timerfds from the CPU",
	  RT_VICTIM, .rest = REST_TIMERFD,
	  .actors = { { "hog", FIFO(10), .lead_us = 500, .act = spin_briefly } } },
	{ "hotplug", "admin takes CPU 1 offline and back", RT_VICTIM, .period_us = 500,
	  .actors = { { "admin", .act = unplug_cpu } } },
	{ "kworker", "paster floods a terminal, whose input a kworker handles",
	  .policy = SCHED_BATCH, .period_us = 700,
	  .actors = { { "paster", .policy = SCHED_IDLE, .prepare = open_terminal,
			.act = paste_into_terminal } } },
	{ NULL },
};
