// SPDX-License-Identifier: LGPL-2.1-or-later
#include "write/perfetto.h"

#include <errno.h>
#include <inttypes.h>

#include "base/text.h"
#include "model/limits.h"
#include "state/open_wait.h"
#include "write/perfetto_calls.h"

struct thread {
	struct wl_calls calls;
	uint64_t calls_ns; /* when @calls was last known to be right */
	int out_cpu;
};

struct cpu {
	struct wl_call_tracks calls;
	unsigned int open_irqs, open_softirqs;
	int softirq;
	uint64_t loss_track, lost_until_ns;
	uint64_t lost_ns; /* where the last gap began, or 0 */
};

struct wl_perfetto {
	struct wl_packets packets;
	struct wl_tracker tracker;
	struct cpu *cpus[WL_MAX_CPUS];
	WL_VEC(struct thread *) threads;
	uint64_t marker_track, last_ns;
	unsigned int marks;
	bool has_returns;
};

struct wl_perfetto *wl_perfetto_new(FILE *out)
{
	struct wl_perfetto *perfetto = calloc(1, sizeof(*perfetto));

	if (perfetto)
		perfetto->packets.out = out;
	return perfetto;
}

void wl_perfetto_free(struct wl_perfetto *perfetto)
{
	if (!perfetto)
		return;
	for (int i = 0; i < WL_MAX_CPUS; i++)
		if (perfetto->cpus[i])
			wl_call_tracks_free(&perfetto->cpus[i]->calls);
	wl_vec_for_each(thread, &perfetto->threads)
		wl_calls_free(&(*thread)->calls);
	wl_vec_free(&perfetto->threads);
	wl_packets_free(&perfetto->packets);
	free(perfetto);
}

static bool same_cause(const struct wl_bar *a, const struct wl_bar *b)
{
	return a->cause == b->cause && a->task.tid == b->task.tid && a->what == b->what;
}

void wl_perfetto_mark(struct wl_perfetto *perfetto, const struct wl_window *window,
		      const char *title, const char *verdict)
{
	const struct wl_bar *bars = window->timeline.items;
	struct wl_packets *packets = &perfetto->packets;
	size_t count = window->timeline.count;
	uint64_t track;
	char name[32];

	snprintf(name, sizeof(name), "Worst delay %u", ++perfetto->marks);
	track = wl_packet_track(packets, name);
	wl_packet_begin_text(packets, track, window->start_ns, title, verdict);
	for (size_t i = 0; i < count; i++) {
		if (!i || !same_cause(&bars[i - 1], &bars[i]))
			wl_packet_begin_text(packets, track, bars[i].from_ns,
					     wl_cause_name(bars[i].cause),
					     bars[i].what ? bars[i].what : bars[i].task.comm);
		if (i + 1 == count || !same_cause(&bars[i], &bars[i + 1]))
			wl_packet_end(packets, track, bars[i].to_ns);
	}
	wl_packet_end(packets, track, window->end_ns);
}

static struct cpu *cpu_of(struct wl_perfetto *perfetto, int number)
{
	struct cpu *cpu = perfetto->cpus[number];

	if (cpu)
		return cpu;
	cpu = wl_arena_zalloc(&perfetto->packets.arena, sizeof(*cpu));
	if (cpu)
		cpu->calls =
			(struct wl_call_tracks){ .packets = &perfetto->packets, .cpu = number };
	return perfetto->cpus[number] = cpu;
}

/* A task's stack is forgotten if the task may have run in a gap. NULL when out of memory. */
static struct thread *thread_of(struct wl_perfetto *perfetto, struct wl_task *task,
				const struct cpu *cpu)
{
	struct thread *thread = task ? task->data : NULL, **listed;

	if (thread && thread->calls_ns < cpu->lost_ns)
		wl_calls_free(&thread->calls);
	if (!thread && task) {
		thread = wl_arena_zalloc(&perfetto->packets.arena, sizeof(*thread));
		listed = thread ? wl_vec_add(&perfetto->threads) : NULL;
		if (!listed)
			return NULL;
		task->data = *listed = thread;
	}
	if (thread)
		thread->calls_ns = perfetto->last_ns;
	return thread;
}

/*
 * Perfetto starts a runnable slice at sched_waking and ignores sched_wakeup, so each wait gets one
 * sched_waking, at the moment that the task became runnable. Events of the same time keep their
 * order only within a CPU, so one that ties with a switch goes on that switch's CPU.
 */
static int on_wait(struct wl_task *task, const struct wl_wait *wait, void *context)
{
	struct wl_perfetto *perfetto = context;
	const struct thread *thread = task->data;
	int cpu = wait->waking_cpu;

	if (wait->runnable_ns == wait->end_ns)
		cpu = wait->cpu;
	else if (wait->runnable_ns == wait->out_ns && thread)
		cpu = thread->out_cpu;
	if (!wait->preempted)
		wl_packet_waking(&perfetto->packets, task, cpu);
	return 0;
}

/* An exit without its entry is left out. */
static void on_interrupt(struct wl_perfetto *perfetto, struct cpu *cpu,
			 const struct wl_event *event)
{
	bool hard = event->kind == WL_IRQ_ENTRY || event->kind == WL_IRQ_EXIT;
	unsigned int *open = hard ? &cpu->open_irqs : &cpu->open_softirqs;

	if (event->kind == WL_IRQ_ENTRY || event->kind == WL_SOFTIRQ_ENTRY)
		++*open;
	else if (*open)
		--*open;
	else
		return;
	if (event->kind == WL_SOFTIRQ_ENTRY)
		cpu->softirq = event->irq.number;
	wl_packet_interrupt(&perfetto->packets, event);
}

static void end_slices(struct wl_perfetto *perfetto, struct cpu *cpu)
{
	struct wl_event exit = { .ts_ns = perfetto->last_ns, .cpu = cpu->calls.cpu };

	wl_call_tracks_end(&cpu->calls, exit.ts_ns);
	for (exit.kind = WL_IRQ_EXIT; cpu->open_irqs;)
		on_interrupt(perfetto, cpu, &exit);
	exit.irq.number = cpu->softirq;
	for (exit.kind = WL_SOFTIRQ_EXIT; cpu->open_softirqs;)
		on_interrupt(perfetto, cpu, &exit);
}

static int on_switch(struct wl_perfetto *perfetto, struct cpu *cpu, const struct wl_event *event)
{
	const struct wl_cpu *tracked = perfetto->tracker.cpus[event->cpu];
	struct thread *prev = thread_of(perfetto, tracked->prev, cpu);
	struct thread *next = thread_of(perfetto, tracked->task, cpu);

	if (!prev || !next)
		return -ENOMEM;
	prev->out_cpu = event->cpu;
	if (tracked->prev->state == WL_DEAD)
		wl_calls_free(&prev->calls);
	end_slices(perfetto, cpu);
	wl_packet_switch(&perfetto->packets, event);
	return wl_call_tracks_resume(&cpu->calls, &next->calls, event->ts_ns);
}

/* A gap's slice ends when the next one begins or the trace ends: its length may be unknown. */
static void end_gap(struct wl_perfetto *perfetto, const struct cpu *cpu)
{
	if (cpu->loss_track)
		wl_packet_end(&perfetto->packets, cpu->loss_track,
			      WL_MIN(cpu->lost_until_ns, perfetto->last_ns));
}

static void on_loss(struct wl_perfetto *perfetto, struct cpu *cpu, const struct wl_event *event)
{
	char text[48];

	end_slices(perfetto, cpu);
	end_gap(perfetto, cpu);
	snprintf(text, sizeof(text), "CPU %d lost events", event->cpu);
	if (!cpu->loss_track)
		cpu->loss_track = wl_packet_track(&perfetto->packets, text);
	snprintf(text, sizeof(text), "%" PRIu64 " events", event->lost.count);
	wl_packet_begin_text(&perfetto->packets, cpu->loss_track, event->ts_ns, "lost",
			     event->lost.count == WL_UNKNOWN ? NULL : text);
	cpu->lost_ns = event->ts_ns + 1;
	cpu->lost_until_ns = WL_MAX(event->lost.until_ns, event->ts_ns);
}

static void on_marker(struct wl_perfetto *perfetto, const struct wl_event *event)
{
	char text[1024];

	if (!perfetto->marker_track)
		perfetto->marker_track = wl_packet_track(&perfetto->packets, "Markers");
	wl_copy_text(text, sizeof(text), event->marker.text, event->marker.length);
	wl_packet_begin_text(&perfetto->packets, perfetto->marker_track, event->ts_ns, text, NULL);
	wl_packet_end(&perfetto->packets, perfetto->marker_track, event->ts_ns);
}

static int follow_calls(struct wl_perfetto *perfetto, struct cpu *cpu, const struct wl_event *event)
{
	struct wl_tracker *tracker = &perfetto->tracker;
	struct wl_task *task = tracker->cpus[event->cpu]->task;
	struct thread *thread;
	struct wl_step step;

	/* Between sched_switch and the change of stacks, events still bear the old task's id. */
	if (!task || (event->tid != WL_NO_TID && event->tid != task->id.tid))
		task = wl_tracker_meet(tracker, event, WL_MAX(event->tid, 0));
	thread = thread_of(perfetto, task, cpu);
	if (!thread)
		return -ENOMEM;
	wl_calls_read(&thread->calls, tracker->functions, event, &step);
	return wl_call_tracks_step(&cpu->calls, &thread->calls, &step);
}

static int visit(const struct wl_event *event, void *context)
{
	struct wl_perfetto *perfetto = context;
	struct cpu *cpu = cpu_of(perfetto, event->cpu);
	int ret = cpu ? wl_tracker_feed(event, &perfetto->tracker) : -ENOMEM;

	if (ret || ferror(perfetto->packets.out))
		return ret ? ret : 1;
	perfetto->last_ns = event->ts_ns;
	switch (event->kind) {
	case WL_SWITCH:
		return on_switch(perfetto, cpu, event);
	case WL_LOST:
		on_loss(perfetto, cpu, event);
		return 0;
	case WL_MARKER:
		on_marker(perfetto, event);
		return 0;
	case WL_IDLE:
		/* The sleep is no part of the last call before it. */
		if (event->idle.entering && !perfetto->has_returns)
			wl_call_tracks_end(&cpu->calls, event->ts_ns);
		return 0;
	case WL_IRQ_ENTRY:
	case WL_IRQ_EXIT:
	case WL_SOFTIRQ_ENTRY:
	case WL_SOFTIRQ_EXIT:
		on_interrupt(perfetto, cpu, event);
		return follow_calls(perfetto, cpu, event);
	case WL_CALL:
	case WL_RETURN:
		perfetto->has_returns |= event->kind == WL_RETURN;
		return follow_calls(perfetto, cpu, event);
	default:
		return 0;
	}
}

static void finish(struct wl_perfetto *perfetto)
{
	wl_vec_for_each(task, &perfetto->tracker.tasks)
		if (!(*task)->wait.preempted && wl_open_delay_ns(&perfetto->tracker, *task, false))
			wl_packet_waking(&perfetto->packets, *task, (*task)->wait.waking_cpu);
	for (int i = 0; i < WL_MAX_CPUS; i++) {
		if (!perfetto->cpus[i])
			continue;
		end_slices(perfetto, perfetto->cpus[i]);
		end_gap(perfetto, perfetto->cpus[i]);
	}
}

int wl_perfetto_write(struct wl_perfetto *perfetto, struct wl_trace *trace, struct wl_error *error)
{
	const struct wl_query query = { .kinds = WL_ALL_KINDS & ~WL_KIND(WL_OTHER) };
	struct wl_tracker *tracker = &perfetto->tracker;
	int ret = wl_tracker_init(tracker, trace, NULL);

	tracker->on_wait = on_wait;
	tracker->context = perfetto;
	ret = ret ? wl_fail_memory(error) : wl_trace_walk(trace, &query, visit, perfetto, error);
	if (!ret)
		finish(perfetto);
	wl_tracker_free(tracker);
	return !ret && perfetto->packets.message.failed ? wl_fail_memory(error) : ret;
}
