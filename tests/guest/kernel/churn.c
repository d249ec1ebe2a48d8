// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Load for the kernel tests that a shell cannot make.
 *
 *	churn perf SEED ROUNDS	opens, filters, inherits and closes events at random
 *	churn poll FILE		stays on FILE's wait queue until standard input ends
 *	churn race		fails unless CPUs 0 and 1 run at the same time
 */
#define _GNU_SOURCE

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define SW_FUNCTION_CALLS 12
#define SLOTS 4
#define RACE_STEPS 200000000L
#define RING_BYTES (5 * 4096)

struct slot {
	int fd;
	void *ring;
};

/* Some are refused: one always, one while its module is away. */
static const char *const filters[] = {
	"ip.function ~ \"irq_enter* irq_exit* __sysvec*\"",
	"ip.function ~ \"*schedule* try_to_wake_up *task_fair\"",
	"ip.function ~ \"perf_* *rcu_read_unlock_special\" && common_pid != 1",
	"ip.function ~ \"*page_fault* handle_mm_fault\"",
	"parent_ip.function ~ \"vfs_*\" && !(comm == \"churn\")",
	"ip.function == calls_empty",
	"ip.function == no_such_function",
};

static unsigned int pick(unsigned int choices)
{
	return (unsigned int)random() % choices;
}

static struct perf_event_attr random_attr(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = SW_FUNCTION_CALLS,
		.disabled = 1,
		.inherit = pick(2),
	};

	if (pick(2)) {
		attr.sample_period = 1;
		attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TIME | PERF_SAMPLE_RAW;
		attr.sample_type |= pick(4) ? 0 : PERF_SAMPLE_CALLCHAIN;
		attr.wakeup_events = 1;
	}
	return attr;
}

static void close_slot(struct slot *slot)
{
	if (slot->ring)
		munmap(slot->ring, RING_BYTES);
	if (slot->fd)
		close(slot->fd);
	*slot = (struct slot){ 0 };
}

static void open_slot(struct slot *slot)
{
	const char *filter = filters[pick(sizeof(filters) / sizeof(*filters))];
	struct perf_event_attr attr = random_attr();
	int cpu = (int)pick(sysconf(_SC_NPROCESSORS_CONF));
	int fd = (int)syscall(SYS_perf_event_open, &attr, pick(2) ? 0 : -1, cpu, -1, 0);
	__u64 sparse_period = 5000;

	if (fd < 0 && errno == ENODEV) /* that CPU is offline */
		return;
	if (fd < 0)
		err(1, "perf_event_open");
	slot->fd = fd;

	/* A sample of every call would leave an emulated CPU no time between two ticks. */
	if (ioctl(fd, PERF_EVENT_IOC_SET_FILTER, filter) && attr.sample_period)
		ioctl(fd, PERF_EVENT_IOC_PERIOD, &sparse_period);
	if (attr.sample_period) {
		/* Read-only, so that it overwrites and the wake-ups never stop. */
		slot->ring = mmap(NULL, RING_BYTES, PROT_READ, MAP_SHARED, fd, 0);
		if (slot->ring == MAP_FAILED)
			err(1, "mmap");
	}
	if (ioctl(fd, PERF_EVENT_IOC_ENABLE, 0))
		err(1, "enable");
}

static void churn_perf(long rounds)
{
	struct slot slots[SLOTS] = { 0 };

	while (rounds-- > 0) {
		struct slot *slot = &slots[pick(SLOTS)];
		pid_t child = fork();

		if (child < 0)
			err(1, "fork");
		if (!child)
			_exit(usleep(200));
		close_slot(slot);
		open_slot(slot);
		waitpid(child, NULL, 0);
	}
}

/* Unlike poll(), epoll stays queued between wake-ups, so every event asks for another. */
static void stay_polling(const char *path)
{
	struct epoll_event event = { .events = EPOLLIN };
	int epoll = epoll_create1(0);
	char byte;

	if (epoll_ctl(epoll, EPOLL_CTL_ADD, open(path, O_RDONLY), &event))
		err(1, "%s", path);
	if (write(STDOUT_FILENO, "\n", 1) != 1 || read(STDIN_FILENO, &byte, 1) < 0)
		err(1, "standard input or output");
}

/* CPUs that take turns change over at a jump or a call, and so lose no increment. */
static void race(void)
{
	volatile long *sum =
		mmap(NULL, sizeof(*sum), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	cpu_set_t cpus;
	pid_t child;

	if (sum == MAP_FAILED)
		err(2, "mmap");
	*sum = 0;
	child = fork();
	CPU_ZERO(&cpus);
	CPU_SET(!child, &cpus);
	if (child < 0 || sched_setaffinity(0, sizeof(cpus), &cpus))
		err(2, "cannot run on two CPUs");
	for (long step = 0; step < RACE_STEPS; step++)
		*sum += 1;
	if (!child)
		_exit(0);
	waitpid(child, NULL, 0);
	if (*sum == 2 * RACE_STEPS)
		errx(1, "the CPUs took turns");
}

int main(int argc, char **argv)
{
	if (argc == 4 && !strcmp(argv[1], "perf")) {
		srandom(strtoul(argv[2], NULL, 10));
		churn_perf(strtol(argv[3], NULL, 10));
	} else if (argc == 3 && !strcmp(argv[1], "poll")) {
		stay_polling(argv[2]);
	} else if (argc == 2 && !strcmp(argv[1], "race")) {
		race();
	} else {
		errx(2, "usage: churn perf SEED ROUNDS | churn poll FILE | churn race");
	}
	return 0;
}
