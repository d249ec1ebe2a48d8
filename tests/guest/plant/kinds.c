// SPDX-License-Identifier: GPL-2.0-or-later
/* The ways to make the victim late. Each lasts until plan.length_ns after it was due. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "plant.h"

#define CGROUP_ROOT "/sys/fs/cgroup"
#define CGROUP CGROUP_ROOT "/plant"

static pthread_mutex_t user_lock = PTHREAD_MUTEX_INITIALIZER;
static int module_fd = -1;

static int64_t end_ns(void)
{
	return plan.planted_due_ns + plan.length_ns;
}

void open_module(void)
{
	module_fd = open("/dev/plant", O_WRONLY);
	must(module_fd >= 0, "/dev/plant (insmod $MODULES/plant.ko first)");
}

static void tell_module(const char *action, int64_t ns)
{
	char line[32];
	int size =
		snprintf(line, sizeof(line), "%s %d", action, ns > 0 ? (int)(ns / NS_PER_US) : 0);

	must(write(module_fd, line, size) == size, "/dev/plant");
}

static void act_in_kernel(void)
{
	tell_module(plan.kind->action, end_ns() - now_ns());
}

static void spin(void)
{
	spin_until(end_ns());
}

static void take_kernel_lock(void)
{
	tell_module("take", 0);
}

static void take_user_lock(void)
{
	pthread_mutex_lock(&user_lock);
	pthread_mutex_unlock(&user_lock);
}

static void hold_user_lock(void)
{
	pthread_mutex_lock(&user_lock);
	spin();
	pthread_mutex_unlock(&user_lock);
}

/* Would let go just after the victim asks, if only it could run. */
static void hold_user_lock_briefly(void)
{
	pthread_mutex_lock(&user_lock);
	spin_until(plan.planted_due_ns + plan.period_ns / 4);
	pthread_mutex_unlock(&user_lock);
}

static void hold_user_lock_and_wait(void)
{
	pthread_mutex_lock(&user_lock);
	take_kernel_lock();
	pthread_mutex_unlock(&user_lock);
}

static void spin_and_push_victim(void)
{
	spin_until(plan.planted_due_ns + plan.length_ns / 3);
	move_to_cpu(plan.victim_tid, plan.other_cpu);
}

/* Half of each period, of four lengths. The kernel checks at ticks, so the delay is rough. */
static void enter_cgroup(void)
{
	long length_us = plan.length_ns / NS_PER_US;
	char quota[48];

	snprintf(quota, sizeof(quota), "%ld %ld", 2 * length_us, 4 * length_us);
	write_file(CGROUP_ROOT "/cgroup.subtree_control", "+cpu");
	must(!mkdir(CGROUP, 0755) || errno == EEXIST, CGROUP);
	write_file(CGROUP "/cpu.max", quota);
	write_file(CGROUP "/cgroup.procs", "0");
}

static void leave_cgroup(void)
{
	write_file(CGROUP_ROOT "/cgroup.procs", "0");
	/* A joined thread may still be exiting, and stays in the cgroup until it has. */
	for (int tries = 1; rmdir(CGROUP); tries++) {
		must(errno == EBUSY && tries < 1000, CGROUP);
		usleep(1000);
	}
}

static void use_up_quota(void)
{
	spin_until(plan.planted_due_ns + 6 * plan.length_ns);
}

#define CULPRIT(policy, priority, act)                        \
	{                                                     \
		"archiver", policy, priority, false, 50, act, \
	}
#define LOW(act) CULPRIT(SCHED_FIFO, 10, act)
#define KIND(name_, summary_) .name = (name_), .summary = (summary_)
#define RT_KIND(name_, summary_) KIND(name_, summary_), .victim_policy = SCHED_FIFO
#define KERNEL_KIND(name_, summary_) \
	RT_KIND(name_, summary_), .action = (name_), .actors = { LOW(act_in_kernel) }

const struct kind kinds[] = {
	{ RT_KIND("nothing", "no delay") },
	{ KERNEL_KIND("preempt", "preemption off: 200 cheap calls, then plant_wait_ready") },
	{ KERNEL_KIND("loop", "preemption off: plant_scan_entry, 10 us at a time") },
	{ KERNEL_KIND("tail", "preemption off: in plant_drain, after its callee returned") },
	{ KERNEL_KIND("split", "preemption off: 1/6 in plant_prepare, 5/6 in plant_rebuild") },
	{ KERNEL_KIND("syscall", "plant_checksum; a delay only without full preemption") },
	{ KERNEL_KIND("irqs-off", "interrupts off: plant_reset_device calls plant_poll_status") },
	{ KERNEL_KIND("silent", "interrupts off within plant_calibrate, which calls nothing") },
	{ KERNEL_KIND("hardirq", "a timer callback, plant_slow_timer") },
	{ KERNEL_KIND("softirq", "a tasklet, plant_slow_tasklet; no delay on PREEMPT_RT") },
	{ KERNEL_KIND("idle-exit", "the idle task is slow to give way, in plant_leave_idle") },
	{ KERNEL_KIND("firmware", "an idle CPU takes its timer late, and nothing shows why") },
	{ RT_KIND("remote", "as preempt, but woken from the other CPU"), .action = "preempt",
	  .remote_wakeup = true, .actors = { LOW(act_in_kernel) } },
	{ RT_KIND("hog", "a higher priority, in user mode"),
	  .actors = { CULPRIT(SCHED_FIFO, 90, spin) } },
	{ RT_KIND("peer", "the same real-time priority, in user mode"),
	  .actors = { CULPRIT(SCHED_FIFO, VICTIM_PRIORITY, spin) } },
	{ KIND("fair", "an ordinary task has its time slice; the length is the kernel's choice"),
	  .victim_policy = SCHED_BATCH, .actors = { CULPRIT(SCHED_OTHER, 0, spin) } },
	{ RT_KIND("migrate", "1/3 behind archiver, then 2/3 behind indexer on the other CPU"),
	  .actors = { CULPRIT(SCHED_FIFO, 90, spin_and_push_victim),
		      { "indexer", SCHED_FIFO, 90, true, 25, spin } } },
	{ KIND("quota", "archiver uses up the cgroup's quota; one to two lengths"),
	  .victim_policy = SCHED_OTHER, .set_up = enter_cgroup, .tear_down = leave_cgroup,
	  .actors = { CULPRIT(SCHED_IDLE, 0, use_up_quota) } },
	{ RT_KIND("mutex", "blocked on a kernel mutex, held in plant_rewrite_table"),
	  .action = "hold", .victim_blocks = take_kernel_lock, .actors = { LOW(act_in_kernel) } },
	{ RT_KIND("futex", "blocked on a pthread mutex, held in user mode"),
	  .victim_blocks = take_user_lock, .actors = { LOW(hold_user_lock) } },
	{ RT_KIND("chain", "blocked on indexer's pthread mutex, and it on archiver's kernel mutex"),
	  .action = "hold", .victim_blocks = take_user_lock,
	  .actors = { LOW(act_in_kernel),
		      { "indexer", SCHED_FIFO, 20, false, 25, hold_user_lock_and_wait } } },
	{ RT_KIND("inversion", "blocked on archiver's pthread mutex, while indexer outranks it"),
	  .victim_blocks = take_user_lock,
	  .actors = { LOW(hold_user_lock_briefly),
		      { "indexer", SCHED_FIFO, 50, false, 25, spin } } },
	{ NULL },
};
