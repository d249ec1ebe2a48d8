// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/timerlat/source.h"

#include <errno.h>
#include <string.h>

#include "decode/reader.h"
#include "model/limits.h"
#include "read/timerlat/told.h"

#define TIMER_FUNCTION "timerlat_irq"
#define WAKE_KINDS (WL_KIND(WL_WAKING) | WL_KIND(WL_WAKEUP))
#define TIMER_KINDS (WL_KIND(WL_TIMER_START) | WL_KIND(WL_TIMER_ENTRY) | WL_KIND(WL_TIMER_EXIT))

struct timerlat_source {
	struct wl_source source;
	struct wl_source *file;
	struct wl_input spool;
	uint64_t told_kinds; /* those that the file has no events of its own for */
	uint64_t function;

	struct wl_reader reader;
	struct wl_told told;
	const struct wl_event *own;
	bool has_told, has_own, file_ended;
	struct wl_event event;
	uint8_t previous[WL_MAX_CPUS]; /* the kind of each CPU's last event in the file */
};

static struct timerlat_source *timerlat_of(struct wl_source *source)
{
	return container_of(source, struct timerlat_source, source);
}

static int timerlat_start(struct wl_source *source, const struct wl_query *query,
			  struct wl_error *error)
{
	/* Which stacks are the tracer's shows only beside its reports. */
	static const struct wl_query everything = { .kinds = WL_ALL_KINDS };
	struct timerlat_source *t = timerlat_of(source);

	(void)query;
	wl_reader_init(&t->reader, t->spool.fd, 0, t->spool.size);
	t->has_told = t->has_own = t->file_ended = false;
	memset(t->previous, 0, sizeof(t->previous));
	return t->file->ops->start(t->file, &everything, error);
}

static void name_task(struct wl_event_task *task, int tid)
{
	task->tid = tid;
	task->prio = WL_NO_PRIO;
}

static void make_event(struct timerlat_source *t)
{
	const struct wl_told *told = &t->told;
	struct wl_event *event = &t->event;

	*event = (struct wl_event){ .ts_ns = told->ts_ns,
				    .kind = told->kind,
				    .cpu = told->cpu,
				    .tid = told->tid,
				    .flags = told->flags,
				    .preempt_count = told->preempt_count,
				    .name = "ftrace:timerlat" };
	if (WL_KIND(event->kind) & TIMER_KINDS) {
		event->timer.id = t->function + 1 + told->cpu;
		event->timer.function = t->function;
		event->timer.expires_ns = event->timer.softexpires_ns = told->number;
		event->timer.now_ns = told->number;
	} else if (event->kind == WL_SWITCH) {
		name_task(&event->sched_switch.prev, told->tid);
		name_task(&event->sched_switch.next, (int)told->number);
		event->sched_switch.prev_state = told->prev_state;
	} else if (event->kind == WL_WAKEUP) {
		name_task(&event->wakeup.task, (int)told->number);
		event->wakeup.target_cpu = told->cpu;
	} else if (event->kind == WL_STACK) {
		event->stack = (struct wl_stack){ told->data, (unsigned int)told->number };
	} else if (event->kind == WL_NMI) {
		event->nmi.duration_ns = told->number;
	} else {
		event->irq.name = told->data;
		event->irq.number = (int)told->number;
	}
}

static int load_own(struct timerlat_source *t, struct wl_error *error)
{
	while (!t->has_own && !t->file_ended) {
		int ret = t->file->ops->next(t->file, &t->own, error);
		const struct wl_event *event = t->own;

		t->file_ended = ret <= 0;
		if (t->file_ended)
			return ret;
		t->has_own = event->kind != WL_TIMERLAT && event->kind != WL_NOISE &&
			     !wl_is_timerlat_stack(event, t->previous[event->cpu]);
		t->previous[event->cpu] = event->kind;
	}
	return 0;
}

static bool told_comes_first(const struct timerlat_source *t)
{
	if (!t->has_told || !t->has_own)
		return t->has_told;
	if (t->told.ts_ns != t->own->ts_ns)
		return t->told.ts_ns < t->own->ts_ns;
	return t->told.rank != WL_TOLD_AFTER_THE_FILES || t->own->kind == WL_LOST;
}

static int timerlat_next(struct wl_source *source, const struct wl_event **event,
			 struct wl_error *error)
{
	struct timerlat_source *t = timerlat_of(source);
	int ret = load_own(t, error);

	if (ret)
		return ret;
	while (!t->has_told && wl_reader_bytes(&t->reader, &t->told, sizeof(t->told)))
		t->has_told = t->told_kinds & WL_KIND(t->told.kind);
	source->events = t->file->events;
	source->bytes_done = t->file->bytes_done;
	if (told_comes_first(t)) {
		make_event(t);
		t->has_told = false;
		*event = &t->event;
		return 1;
	}
	*event = t->own;
	ret = t->has_own;
	t->has_own = false;
	return ret;
}

static void timerlat_fields(struct wl_source *source, const struct wl_event *event,
			    wl_field_fn emit, void *context)
{
	struct timerlat_source *t = timerlat_of(source);

	if (event != &t->event)
		t->file->ops->fields(t->file, event, emit, context);
}

static void timerlat_close(struct wl_source *source)
{
	struct timerlat_source *t = timerlat_of(source);

	t->file->ops->close(t->file);
	wl_input_close(&t->spool);
	free(t);
}

/* `rtla timerlat -e` adds the kernel's own events, which know better. */
static uint64_t kinds_to_tell(uint64_t own)
{
	static const uint64_t alike[] = {
		WAKE_KINDS,
		WL_KIND(WL_SWITCH),
		WL_KIND(WL_SOFTIRQ_ENTRY) | WL_KIND(WL_SOFTIRQ_EXIT),
		WL_KIND(WL_NMI),
	};
	uint64_t kinds = WL_ALL_KINDS;

	for (size_t i = 0; i < ARRAY_SIZE(alike); i++)
		if (own & alike[i])
			kinds &= ~alike[i];
	if (own & WL_KIND(WL_IRQ_ENTRY) && !(own & WL_KIND(WL_NOISE)))
		kinds &= ~(WL_KIND(WL_IRQ_ENTRY) | WL_KIND(WL_IRQ_EXIT));
	return (own & TIMER_KINDS) == TIMER_KINDS ? kinds & ~TIMER_KINDS : kinds;
}

int wl_timerlat_open(struct wl_trace *trace, const char *name, struct wl_error *error)
{
	static const struct wl_source_ops ops = { timerlat_start, timerlat_next, timerlat_fields,
						  timerlat_close };
	struct timerlat_source *t = calloc(1, sizeof(*t));
	uint64_t own = 0;
	int ret;

	if (!t)
		return wl_fail_memory(error);
	t->file = trace->source;
	t->source = *t->file;
	t->source.ops = &ops;
	t->spool = (struct wl_input){ .fd = -1, .name = strdup(name) };
	t->function = wl_symbols_address(trace->symbols, TIMER_FUNCTION, strlen(TIMER_FUNCTION));
	trace->source = &t->source;
	if (!t->spool.name || !t->function)
		return wl_fail_memory(error);
	ret = wl_timerlat_tell(trace, t->file, &t->spool, &own, error);
	t->told_kinds = kinds_to_tell(own);
	if (!ret && !(own & WL_KIND(WL_SWITCH)))
		wl_note(&trace->warnings,
			"%s: a timerlat trace shows only its own threads' delays, and no priorities; "
			"for more, add `-e sched` to rtla%s",
			name,
			own & WL_KIND(WL_NOISE) ? "" : ", and for their causes, `-e osnoise`");
	return ret;
}
