// SPDX-License-Identifier: LGPL-2.1-or-later
#include "record/user_stacks.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/cursor.h"
#include "kernel/flags.h"
#include "proc/maps.h"

/* Twice what perf copies by default. A shallower stack costs no more time, only room. */
#define DUMP_BYTES 16384
#define SAMPLE_RING_BYTES ((size_t)16 << 20)
#define ALL_SAMPLE_RINGS_BYTES ((size_t)256 << 20)
#define TASK_RING_BYTES ((size_t)256 << 10)
#define NEWEST_PER_CPU 65536

struct cpu_samples {
	struct wl_user_stack_pages pages;
	bool awaits_switch;
};

/* A kernel thread has no registers, and a task without memory no stack and no valid size. */
static bool parse_dump(const struct wl_watched_sample *sample, struct wl_user_dump *dump)
{
	struct wl_cursor bytes = wl_cursor_over(sample, sample->header.size, false);
	uint64_t room;

	wl_cursor_take(&bytes, offsetof(struct wl_watched_sample, common_type) + sample->raw_size);
	dump->abi = wl_cursor_u64(&bytes);
	dump->registers = wl_cursor_take(&bytes, 8 * (size_t)__builtin_popcountll(dump->mask));
	room = wl_cursor_u64(&bytes);
	dump->stack = wl_cursor_take(&bytes, room);
	/* Past the valid size lies old content of the ring, perhaps another task's. */
	dump->stack_size = wl_cursor_u64(&bytes);
	return !bytes.overrun && dump->stack_size <= room;
}

static int take_sample(struct wl_user_stacks *stacks, struct cpu_samples *own,
		       const struct wl_watched_sample *sample)
{
	struct wl_user_dump dump = { .mask = stacks->unwinder.arch->perf_mask };
	__auto_type samples = &own->pages.samples;
	const struct wl_user_path *path;
	struct wl_user_sample *kept;

	if (sample->pid <= 0 || sample->pid == stacks->own_pid || !parse_dump(sample, &dump))
		return 0;
	if (wl_unwind_dump(&stacks->unwinder, sample->pid, &dump, &path))
		return -ENOMEM;
	if (!path)
		return 0;
	if (stacks->most_per_cpu && samples->count == 2 * stacks->most_per_cpu) {
		samples->count = stacks->most_per_cpu;
		memcpy(samples->items, samples->items + samples->count,
		       samples->count * sizeof(*kept));
	}
	kept = wl_vec_add(samples);
	if (!kept)
		return -ENOMEM;
	*kept = (struct wl_user_sample){ sample->ts_ns, path, sample->common_pid };
	own->awaits_switch = !(sample->common_flags & WL_TRACE_HARDIRQ);
	return 0;
}

/*
 * perf's probe may run before or after ftrace's, whichever was attached first. The record of the
 * switch itself comes after both, so its time puts the stack behind its sched_switch.
 */
static int take_from_tracepoint(struct wl_user_stacks *stacks,
				const struct wl_watched_record *record)
{
	struct cpu_samples *own = wl_map_get(&stacks->per_cpu, record->cpu);
	uint32_t type = record->header->type;

	if (!own)
		return 0;
	if (own->awaits_switch && type == PERF_RECORD_SWITCH_CPU_WIDE)
		own->pages.samples.items[own->pages.samples.count - 1].ts_ns = record->ts_ns;
	else if (own->awaits_switch)
		own->pages.samples.count--;
	own->awaits_switch = false;
	if (type == PERF_RECORD_LOST)
		stacks->lost = true;
	if (type == PERF_RECORD_SAMPLE)
		return take_sample(stacks, own, (const void *)record->header);
	return 0;
}

static int take(const struct wl_watched_record *record, void *context)
{
	const struct perf_event_header *header = record->header;
	struct wl_user_stacks *stacks = context;
	struct wl_spaces *spaces = &stacks->unwinder.spaces;

	if (record->from_tracepoint)
		return take_from_tracepoint(stacks, record);
	if (header->type != PERF_RECORD_LOST)
		return wl_spaces_feed(spaces, header->type, header->misc, header + 1,
				      header->size - sizeof(*header));
	/* Any process may have changed its code unseen. */
	stacks->lost = true;
	wl_spaces_reset(spaces);
	return wl_proc_read_mappings(spaces);
}

static int add_lanes(struct wl_user_stacks *stacks, const struct wl_session *session)
{
	wl_vec_for_each(number, &session->cpus) {
		struct cpu_samples *own =
			wl_arena_zalloc(&stacks->unwinder.pool.arena, sizeof(*own));
		struct wl_tracedat_cpu *cpu = own ? wl_vec_add(&stacks->cpus) : NULL;

		if (!cpu || wl_map_put(&stacks->per_cpu, *number, own))
			return -ENOMEM;
		own->pages.unwinder = &stacks->unwinder;
		own->pages.page_size = session->page_size;
		cpu->cpu = *number;
		cpu->read = wl_user_stack_pages_read;
		cpu->context = &own->pages;
	}
	return 0;
}

/* The timer's own interrupts serve as samples, so the traced CPU takes no others for them. */
static int watch_ticks(struct wl_user_stacks *stacks, struct perf_event_attr attr, size_t size)
{
	int ret;

	attr.context_switch = 0;
	ret = wl_perf_watch_tracepoint(&stacks->watch, "irq_vectors/local_timer_entry",
				       "common_pid != 0", attr, size);
	if (ret != -ENOENT)
		return ret;
	return wl_perf_watch_tracepoint(&stacks->watch, "irq/irq_handler_entry",
					"common_pid != 0 && name ~ \"*timer\"", attr, size);
}

static int watch_tracepoints(struct wl_user_stacks *stacks, bool at_work)
{
	const struct perf_event_attr attr = {
		.sample_type = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
		.sample_regs_user = stacks->unwinder.arch->perf_mask,
		.sample_stack_user = DUMP_BYTES,
		.context_switch = 1,
	};
	size_t size = SAMPLE_RING_BYTES;
	int ret;

	while (size > ((size_t)1 << 20) && size * stacks->cpus.count > ALL_SAMPLE_RINGS_BYTES)
		size /= 2;
	/* Not when preempted, nor at the end of a task. */
	ret = wl_perf_watch_tracepoint(&stacks->watch, "sched/sched_switch", "prev_state & 0xcf",
				       attr, size);
	return ret || !at_work ? ret : watch_ticks(stacks, attr, size);
}

int wl_user_stacks_start(struct wl_user_stacks *stacks, const struct wl_session *session,
			 bool newest_only, struct wl_error *error)
{
	struct wl_spaces *spaces = &stacks->unwinder.spaces;
	struct utsname system = { 0 };
	int ret;

	uname(&system);
	stacks->unwinder.arch = sizeof(long) == 8 ? wl_arch_find(system.machine) : NULL;
	if (!stacks->unwinder.arch)
		return wl_fail(error, ENOTSUP,
			       "user stacks need a 64-bit x86 or Arm system; use --stacks kernel");
	stacks->own_pid = getpid();
	stacks->most_per_cpu = newest_only ? NEWEST_PER_CPU : 0;
	stacks->watch.take = take;
	stacks->watch.context = stacks;
	stacks->watch.cpu_bits = session->options.cpu_bits;
	spaces->find_live_file = wl_proc_find_file;
	ret = add_lanes(stacks, session);
	/* Changes are watched before /proc is read, so that none falls between the two. */
	if (!ret)
		ret = wl_perf_watch_tasks(&stacks->watch, TASK_RING_BYTES);
	if (!ret)
		ret = wl_proc_read_mappings(spaces);
	if (!ret)
		ret = watch_tracepoints(stacks, session->options.work) ?:
			      wl_perf_watch_start(&stacks->watch);
	if (ret)
		return wl_fail(
			error, -ret,
			"cannot sample user stacks: perf_event_open: %s; it needs "
			"CONFIG_PERF_EVENTS, CAP_PERFMON and CAP_IPC_LOCK, or use --stacks kernel",
			strerror(-ret));
	return 0;
}

void wl_user_stacks_stop(struct wl_user_stacks *stacks, struct wl_notes *warnings)
{
	int ret = wl_perf_watch_stop(&stacks->watch);

	if (ret)
		wl_note(warnings, "sampling user stacks stopped early: %s", strerror(-ret));
	if (stacks->lost)
		wl_note(warnings,
			"tasks slept faster than their user stacks could be read, so some sleeps "
			"have none; record fewer CPUs with --cpu, or use --stacks kernel");
	if (stacks->unwinder.missing_file)
		wl_note(warnings,
			"user stacks stop at %s, and at any other file that was gone before it could "
			"be read",
			stacks->unwinder.missing_file);
	stacks->buffer = (struct wl_tracedat_buffer){ WL_USER_STACK_BUFFER, stacks->cpus.items,
						      stacks->cpus.count };
}

void wl_user_stacks_free(struct wl_user_stacks *stacks)
{
	wl_perf_watch_close(&stacks->watch);
	wl_map_for_each(slot, &stacks->per_cpu)
		wl_vec_free(&((struct cpu_samples *)slot->value)->pages.samples);
	wl_map_free(&stacks->per_cpu);
	wl_vec_free(&stacks->cpus);
	wl_unwinder_free(&stacks->unwinder);
	*stacks = (struct wl_user_stacks){ 0 };
}
