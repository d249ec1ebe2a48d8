// SPDX-License-Identifier: GPL-2.0-or-later
/* Scenes in which the victim starts on time and is still not done in time, and healthy ones. */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "scene.h"

#define PAGE 4096
#define FRESH_SIZE (8 << 20)
#define CACHED_SIZE (16 << 20)
#define LOADED_SIZE (24 << 20)
#define DISK "/run/disk/"

static char page[PAGE];
static int file;

static void touch_fresh_memory(void)
{
	volatile char *memory = map_memory(FRESH_SIZE, 0);

	for (size_t i = 0; i < FRESH_SIZE; i += PAGE)
		memory[i] = 1;
}

static void create_file(void)
{
	file = open(DISK "take", O_WRONLY | O_CREAT | O_TRUNC, 0600);
	must(file >= 0, DISK "take");
}

/* A hole reads as clean pages, which fill the cgroup and need no disk to be reclaimed. */
static void fill_page_cache(void)
{
	int fd;

	create_file();
	fd = open(DISK "take", O_RDONLY);
	must(fd >= 0 && !ftruncate(file, CACHED_SIZE), DISK "take");
	for (off_t offset = 0; offset < CACHED_SIZE; offset += PAGE)
		must(pread(fd, page, 1, offset) == 1, DISK "take");
}

static void populate_fresh_memory(void)
{
	map_memory(FRESH_SIZE, MAP_POPULATE);
}

static void save_take(void)
{
	must(write(file, page, PAGE) == PAGE && !fsync(file), "fsync");
}

static void compute_long(void)
{
	compute(1500 * NS_PER_US);
}

static void compute_longer(void)
{
	compute(4500 * NS_PER_US);
}

static void interrupt_often(void)
{
	for (int i = 0; i < 20; i++) {
		int64_t start_ns = stage->fateful_due_ns + (100 + i * 600) * NS_PER_US;

		sleep_until(start_ns);
		spin_until(start_ns + 400 * NS_PER_US);
	}
}

static void load_samples(void)
{
	map_memory(LOADED_SIZE, MAP_POPULATE);
}

static void map_buffer(void)
{
	map_memory(PAGE, 0);
}

static void produce(void)
{
	for (int64_t due_ns = stage->first_due_ns; !stage->finished; due_ns = next_due(due_ns)) {
		sleep_until(due_ns);
		must(write(stage->pipe[1], &due_ns, sizeof(due_ns)) == sizeof(due_ns), "the pipe");
	}
}

static void outrank_producer(void)
{
	spin_until(stage->fateful_due_ns + 12 * NS_PER_MS);
}

/* Lets the other CPU of an emulated machine have its turns. */
static void work_beside_actor(void)
{
	while (stage->actors_at_work)
		spin_until(now_ns() + NS_PER_US);
}

static void free_pages_often(void)
{
	volatile char *memory = map_memory(PAGE, 0);

	for (int i = 0; i < 1000; i++) {
		*memory = 1;
		must(!madvise((char *)memory, PAGE, MADV_DONTNEED), "madvise");
	}
}

static void switch_static_key(void)
{
	for (int i = 0; i < 100; i++)
		write_file("/proc/sys/kernel/sched_schedstats", i % 2 ? "0" : "1");
}

const struct scene slow_scenes[] = {
	{ "page-faults", "the victim touches 8 MB of fresh memory", RT_VICTIM,
	  .fateful_work = touch_fresh_memory },
	{ "reclaim", "the victim takes 8 MB in /tight, which is at its limit", RT_VICTIM,
	  .cgroup = "tight", .prepare = fill_page_cache, .fateful_work = populate_fresh_memory },
	{ "interrupted", "as network, but netem lands the packet in the victim's work", RT_VICTIM,
	  .fateful_work = compute_long,
	  .actors = { { "sender", .lead_us = 500, .prepare = open_raw_sockets,
			.act = send_packet } } },
	{ "preempted", "sensor, at FIFO 90, takes 400 us twenty times in one cycle", RT_VICTIM,
	  .fateful_work = compute_longer,
	  .actors = { { "sensor", FIFO(90), .lead_us = 500, .act = interrupt_often } } },
	{ "mmap-lock", "loader, a sibling, maps 24 MB while the victim calls mmap", RT_VICTIM,
	  .fateful_work = map_buffer,
	  .actors = { { "loader", .sibling = true, .lead_us = 500, .act = load_samples } } },
	{ "fsync", "the victim saves a file to a slow disk", RT_VICTIM, .prepare = create_file,
	  .fateful_work = save_take },
	{ "late-producer", "hog outranks producer, whose pipe the victim reads", RT_VICTIM,
	  .rest = REST_PIPE,
	  .actors = { { "producer", FIFO(30), .throughout = true, .act = produce },
		      { "hog", FIFO(50), .lead_us = 500, .act = outrank_producer } } },
	{ "tlb", "allocator, a sibling on CPU 1, frees pages while the victim works", RT_VICTIM,
	  .fateful_work = work_beside_actor,
	  .actors = { { "allocator", .sibling = true, .lead_us = -300, .on_other_cpu = true,
			.act = free_pages_often } } },
	{ "static-key", "admin, on CPU 1, has kernel code patched while the victim works",
	  RT_VICTIM, .fateful_work = work_beside_actor,
	  .actors = { { "admin", .lead_us = -300, .on_other_cpu = true,
			.act = switch_static_key } } },
	{ "healthy", "nothing happens to a loop on pthread_cond_clockwait", RT_VICTIM,
	  .rest = REST_CONDITION },
	{ "healthy-yield", "nothing happens to a deadline task that rests by sched_yield",
	  .policy = SCHED_DEADLINE, .period_us = 10000, .rest = REST_YIELD },
	{ NULL },
};
