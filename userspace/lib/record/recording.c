// SPDX-License-Identifier: LGPL-2.1-or-later
#include "record/recording.h"

#include <errno.h>
#include <string.h>

#include "proc/system.h"

static int compare_tasks(const void *a, const void *b)
{
	return WL_ORDER(((const struct wl_census_task *)a)->tid,
			((const struct wl_census_task *)b)->tid);
}

static bool same_text(const char *a, const char *b)
{
	return a && b && !strcmp(a, b);
}

int wl_recording_add_tasks(struct wl_recording *recording, const struct wl_census *census,
			   uint64_t from_ns)
{
	wl_map_for_each(slot, &census->tasks) {
		const struct wl_census_task *task = slot->value, *leader;
		struct wl_census_task *copy;

		if (task->gone_ns && task->gone_ns < from_ns)
			continue;
		copy = wl_vec_add(&recording->tasks);
		if (!copy)
			return -ENOMEM;
		*copy = *task;
		copy->cgroup = NULL;
		leader = task->pid == task->tid ? NULL : wl_census_find(census, task->pid);
		if (!task->cgroup ||
		    (leader && !leader->gone_ns && same_text(leader->cgroup, task->cgroup)))
			continue;
		copy->cgroup = wl_arena_copy(&recording->facts.strings, task->cgroup,
					     strlen(task->cgroup) + 1);
		if (!copy->cgroup)
			return -ENOMEM;
	}
	wl_vec_sort(&recording->tasks, compare_tasks);
	return 0;
}

int wl_recording_add_rings(struct wl_recording *recording, const struct wl_feed *feed,
			   struct wl_range range)
{
	wl_vec_for_each(ring, &feed->rings) {
		struct wl_ring *copy = wl_vec_add(&recording->rings);

		if (!copy || wl_ring_copy(copy, ring, range.from, range.to))
			return -ENOMEM;
		recording->bytes += copy->size;
	}
	return 0;
}

void wl_recording_free(struct wl_recording *recording)
{
	wl_symbol_text_release(recording->names);
	wl_facts_free(&recording->facts);
	wl_vec_free(&recording->tasks);
	wl_vec_for_each(ring, &recording->rings)
		wl_ring_free(ring);
	wl_vec_free(&recording->rings);
	*recording = (struct wl_recording){ 0 };
}

struct wl_trace *wl_recording_trace(const struct wl_recording *recording,
				    const struct wl_dictionary *dictionary)
{
	struct wl_trace *trace =
		wl_trace_of_rings(dictionary, recording->rings.items, recording->rings.count);
	int ret = trace ? 0 : -ENOMEM;

	wl_vec_for_each(fact, &recording->facts.list)
		ret = ret ?: wl_trace_add_fact(trace, fact->key, fact->value);
	wl_vec_for_each(task, &recording->tasks)
		ret = ret ?: wl_census_task_tell(task, trace);
	if (!ret)
		return trace;
	wl_trace_close(trace);
	return NULL;
}

struct wl_holdings wl_recording_holdings(const struct wl_recording *recording)
{
	uint64_t first_ns = UINT64_MAX, whole_ns = 0, last_ns = 0;
	struct wl_holdings holdings = { 0 };

	wl_vec_for_each(ring, &recording->rings) {
		uint64_t position = ring->tail;
		const uint8_t *data;
		struct wl_page page;
		size_t size;

		for (bool first = true; (data = wl_ring_next(ring, &position, &size));
		     first = false) {
			wl_page_open(&page, data, size, ring->layout);
			if (page.lost && first)
				whole_ns = WL_MAX(whole_ns, page.ts);
			else if (page.lost)
				holdings.lost += page.lost == WL_UNKNOWN ? 1 : page.lost;
			first_ns = WL_MIN(first_ns, page.ts);
			while (wl_page_next(&page) > 0)
				holdings.events++;
			last_ns = WL_MAX(last_ns, page.ts);
		}
	}
	first_ns = WL_MAX(first_ns, whole_ns);
	holdings.held_ns = last_ns > first_ns ? last_ns - first_ns : 0;
	return holdings;
}

struct ring_reader {
	const struct wl_ring *ring;
	uint64_t position;
};

static ssize_t read_ring(void *context, void *pages, size_t size,
			 struct wl_error *error __attribute__((unused)))
{
	struct ring_reader *reader = context;
	size_t done = 0, used;
	const uint8_t *data;

	memset(pages, 0, size);
	for (; done < size && (data = wl_ring_next(reader->ring, &reader->position, &used));
	     done += reader->ring->page_size)
		memcpy((char *)pages + done, data, used);
	return (ssize_t)done;
}

/* Fills @buffer from @arena. */
static bool buffer_of_rings(const struct wl_recording *recording, struct wl_tracedat_buffer *buffer,
			    struct wl_arena *arena)
{
	size_t count = recording->rings.count;
	struct wl_tracedat_cpu *cpus = wl_arena_zalloc(arena, count * sizeof(*cpus));
	struct ring_reader *readers = wl_arena_zalloc(arena, count * sizeof(*readers));

	if (!cpus || !readers)
		return false;
	for (size_t i = 0; i < count; i++) {
		const struct wl_ring *ring = &recording->rings.items[i];

		readers[i] = (struct ring_reader){ ring, ring->tail };
		cpus[i] = (struct wl_tracedat_cpu){ ring->cpu, NULL, read_ring, &readers[i] };
	}
	*buffer = (struct wl_tracedat_buffer){ "", cpus, count };
	return true;
}

/* A name may hold a newline, which would end its line. */
static void print_comms(FILE *out, const void *context)
{
	const struct wl_recording *recording = context;

	wl_vec_for_each(task, &recording->tasks)
		if (strcspn(task->comm, "\n"))
			fprintf(out, "%d %.*s\n", task->tid, (int)strcspn(task->comm, "\n"),
				task->comm);
}

static void add_task_facts(struct wl_facts *facts, const struct wl_census_task *task)
{
	if (task->pid)
		wl_facts_add(facts, WL_FACT_THREAD, "%d:%d", task->tid, task->pid);
	if (task->cgroup)
		wl_facts_add(facts, WL_FACT_IN_CGROUP, "%d:%s", task->tid, task->cgroup);
	if (task->ns_tid)
		wl_facts_add(facts, WL_FACT_NS_TID, "%d:%d", task->tid, task->ns_tid);
}

int wl_recording_write(const struct wl_recording *recording, const struct wl_tracedat_buffer *pages,
		       const struct wl_tracedat_buffer *extra, struct wl_output *output,
		       struct wl_error *error)
{
	struct wl_tracedat file = recording->description->file;
	char *comms = wl_collect_text(print_comms, recording);
	struct wl_tracedat_buffer buffers[2];
	struct wl_facts facts = { 0 };
	int ret;

	wl_facts_add_all(&facts, &recording->facts);
	wl_vec_for_each(task, &recording->tasks)
		add_task_facts(&facts, task);
	if (pages)
		buffers[0] = *pages;
	else
		facts.out_of_memory |= !buffer_of_rings(recording, buffers, &facts.strings);
	if (extra)
		buffers[1] = *extra;
	file.buffers = buffers;
	file.buffer_count = extra ? 2 : 1;
	file.facts = facts.list.items;
	file.fact_count = facts.list.count;
	file.kallsyms = recording->names->text;
	file.cmdlines = comms;
	if (!comms || facts.out_of_memory)
		ret = wl_fail_memory(error);
	else
		ret = wl_tracedat_write(&file, wl_output_write, output, error);
	wl_facts_free(&facts);
	free(comms);
	return ret;
}
