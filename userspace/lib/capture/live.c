// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * A pass reads the clock, then releases what is older than that less a margin. All of it is in
 * the kernel's buffers by then, so a CPU with nothing to read cannot stall the others. Only one
 * page of each CPU is held here: the kernel's buffers are the queue, and if the consumer is slow
 * they overwrite themselves and say so.
 */
#include "capture/live.h"

#include <errno.h>

#include "base/heap.h"
#include "capture/facts.h"
#include "capture/names.h"
#include "capture/reader.h"
#include "decode/decoder.h"

/* An event has its time before it is visible, and an interrupt or a hypervisor can come between. */
#define MARGIN_NS (20 * NS_PER_MS)

struct live_cpu {
	struct wl_reader reader;
	void *bytes;
	struct wl_page page; /* its current record is the next to release, if @queued */
	bool queued;
	uint64_t lost; /* before that record: 0, a count, or WL_UNKNOWN */
};

struct live {
	struct wl_source source;
	struct wl_decoder *decoder;
	WL_VEC(struct live_cpu) cpus;
	struct wl_heap queue;
	bool top_is_taken, stopped;
	uint64_t horizon_ns;
	uint64_t released_ns; /* of the latest event so far */
	struct wl_event event;
};

static struct live *live_of(struct wl_source *source)
{
	return container_of(source, struct live, source);
}

static void add_lost(struct live_cpu *cpu, uint64_t count)
{
	cpu->lost = count == WL_UNKNOWN || cpu->lost == WL_UNKNOWN ? WL_UNKNOWN : cpu->lost + count;
}

/* Returns 1 with the CPU's next record, 0 if it has none now, or -errno. */
static int advance(struct live_cpu *cpu, struct wl_error *error)
{
	int ret;

	while ((ret = wl_page_next(&cpu->page)) <= 0) {
		if (ret < 0)
			add_lost(cpu, WL_UNKNOWN);
		cpu->page = (struct wl_page){ 0 };
		ret = wl_reader_read(&cpu->reader, cpu->bytes, error);
		if (ret <= 0)
			break;
		if (wl_page_open(&cpu->page, cpu->bytes, cpu->reader.page_size, WL_HOST_LAYOUT))
			add_lost(cpu, cpu->page.lost);
		else
			add_lost(cpu, WL_UNKNOWN);
	}
	cpu->queued = ret > 0;
	return ret;
}

/* A gap comes at once: up to the latest event released, this CPU's were all seen. */
static uint64_t due_ns(const struct live *live, const struct live_cpu *cpu)
{
	return cpu->lost ? WL_MIN(live->released_ns, cpu->page.ts) : cpu->page.ts;
}

static int start(struct wl_source *source, const struct wl_query *query __attribute__((unused)),
		 struct wl_error *error)
{
	struct live *live = live_of(source);

	live->horizon_ns = live->stopped ? UINT64_MAX : wl_clock_ns(CLOCK_MONOTONIC) - MARGIN_NS;
	wl_vec_for_each(cpu, &live->cpus) {
		int ret = cpu->queued ? 0 : advance(cpu, error);

		if (ret > 0)
			ret = wl_heap_push(&live->queue, due_ns(live, cpu), cpu->reader.cpu, cpu);
		if (ret)
			return ret;
	}
	return 0;
}

static int replace_top(struct live *live, struct wl_error *error)
{
	struct live_cpu *cpu = wl_heap_top(&live->queue)->value;
	int ret = advance(cpu, error);

	live->top_is_taken = false;
	if (ret > 0)
		wl_heap_rekey(&live->queue, due_ns(live, cpu));
	else
		wl_heap_pop(&live->queue);
	return WL_MIN(ret, 0);
}

static void make_lost(struct live *live, uint64_t count, uint64_t until_ns)
{
	live->event = (struct wl_event){
		.kind = WL_LOST, .tid = WL_NO_TID, .name = "lost", .lost = { count, until_ns }
	};
}

static int take_top(struct live *live)
{
	const struct wl_heap_entry *top = wl_heap_top(&live->queue);
	struct live_cpu *cpu = top->value;
	uint64_t ts_ns = top->key;
	int ret = 0;

	if (cpu->lost) {
		make_lost(live, cpu->lost, cpu->page.ts);
		cpu->lost = 0;
		wl_heap_rekey(&live->queue, cpu->page.ts);
	} else {
		ret = wl_decode(live->decoder, cpu->page.record, cpu->page.size, &live->event);
		if (ret == -EBADMSG)
			make_lost(live, 1, ts_ns);
		live->top_is_taken = true;
		live->source.events++;
	}
	live->event.ts_ns = ts_ns;
	live->event.cpu = cpu->reader.cpu;
	live->released_ns = WL_MAX(live->released_ns, ts_ns);
	return ret == -ENOMEM ? ret : 1;
}

static int next(struct wl_source *source, const struct wl_event **event, struct wl_error *error)
{
	struct live *live = live_of(source);
	int ret = live->top_is_taken ? replace_top(live, error) : 0;
	const struct wl_heap_entry *top = wl_heap_top(&live->queue);

	if (ret || !top || top->key > live->horizon_ns)
		return ret;
	*event = &live->event;
	return take_top(live);
}

static void fields(struct wl_source *source, const struct wl_event *event, wl_field_fn emit,
		   void *context)
{
	if (event->kind != WL_LOST)
		wl_decode_fields(live_of(source)->decoder, emit, context);
}

static void close_source(struct wl_source *source)
{
	struct live *live = live_of(source);

	wl_vec_for_each(cpu, &live->cpus) {
		wl_reader_close(&cpu->reader);
		free(cpu->bytes);
	}
	wl_vec_free(&live->cpus);
	wl_heap_free(&live->queue);
	wl_decoder_free(live->decoder);
	free(live);
}

static const struct wl_source_ops ops = {
	.start = start,
	.next = next,
	.fields = fields,
	.close = close_source,
};

static int add_format(const char *system, const char *format, void *decoder)
{
	int ret = wl_decoder_add_format(decoder, system, format, strlen(format));

	return ret == -ENOMEM ? ret : 0;
}

static int add_formats(struct live *live, const struct wl_session *session)
{
	char *strings = wl_instance_read(NULL, "printk_formats");
	int ret = strings ? wl_decoder_add_strings(live->decoder, strings, strlen(strings)) : 0;

	free(strings);
	return ret ?: wl_session_formats(session, add_format, live->decoder);
}

static int add_symbols(struct wl_trace *trace, struct wl_error *error)
{
	char *text = wl_function_names();
	int ret = text ? wl_symbols_feed(trace->symbols, text, strlen(text), error) : 0;

	free(text);
	if (!ret)
		ret = wl_symbols_feed(trace->symbols, "", 0, error);
	if (!wl_symbols_count(trace->symbols))
		wl_note(&trace->warnings, "functions have no names here; see `whylate check`");
	return ret;
}

/* Without its name, a task merely waits for its next switch to get one. */
static void add_thread(int tid, const char *comm, void *trace)
{
	wl_trace_set_comm(trace, tid, comm, strlen(comm));
}

static int add_cpus(struct live *live, const struct wl_session *session, struct wl_error *error)
{
	wl_vec_for_each(number, &session->cpus) {
		struct live_cpu *cpu = wl_vec_add(&live->cpus);
		int ret = cpu ? wl_reader_open(&cpu->reader, session, *number, error) :
				wl_fail_memory(error);

		if (ret)
			return ret;
		cpu->bytes = malloc(session->page_size);
		if (!cpu->bytes)
			return wl_fail_memory(error);
		live->source.cpus = *number + 1;
	}
	return 0;
}

int wl_live_open(struct wl_trace *trace, const struct wl_session *session, struct wl_error *error)
{
	struct live *live = calloc(1, sizeof(*live));
	int ret;

	if (!live)
		return wl_fail_memory(error);
	live->source = (struct wl_source){ .ops = &ops, .format = "live", .clock = "mono" };
	trace->source = &live->source;
	live->decoder = wl_decoder_new(trace, WL_HOST_LAYOUT);
	if (!live->decoder || add_formats(live, session))
		return wl_fail_memory(error);
	ret = add_symbols(trace, error) ?: add_cpus(live, session, error);
	if (wl_in_initial_pid_namespace())
		wl_for_each_thread(add_thread, trace);
	live->released_ns = wl_clock_ns(CLOCK_MONOTONIC);
	return ret;
}

void wl_live_drain(struct wl_trace *trace)
{
	live_of(trace->source)->stopped = true;
}
