// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * A Perfetto trace as a source. A segment is loaded when time reaches its first event. Its events
 * fall into runs that are each in order, and the runs of all loaded segments are merged.
 */
#include <errno.h>

#include "base/heap.h"
#include "decode/reader.h"
#include "read/format.h"
#include "read/perfetto/event.h"

#define MAX_HELD_BYTES ((size_t)512 << 20)
#define PROBED_PACKETS 3

struct run {
	struct loaded *loaded;
	const struct pf_item *next, *end;
};

struct loaded {
	struct pf_item *items;
	struct run *runs;
	size_t runs_left, held_bytes;
	uint8_t bytes[];
};

struct perfetto_source {
	struct wl_source source;
	struct pf_index index;
	struct pf_decoder decoder;
	struct pf_items items;
	uint64_t kinds;
	size_t next_segment, held_bytes;
	struct wl_heap heap;
	bool top_is_used;
	struct wl_event gap;
};

static struct perfetto_source *perfetto_of(struct wl_source *source)
{
	return container_of(source, struct perfetto_source, source);
}

static void unload(struct perfetto_source *pf, struct loaded *loaded)
{
	pf->held_bytes -= loaded->held_bytes;
	free(loaded->items);
	free(loaded->runs);
	free(loaded);
}

static void pop_run(struct perfetto_source *pf)
{
	struct loaded *loaded = ((struct run *)wl_heap_top(&pf->heap)->value)->loaded;

	wl_heap_pop(&pf->heap);
	if (!--loaded->runs_left)
		unload(pf, loaded);
}

/* Passes over what the index passed over. */
static int find_items(struct perfetto_source *pf, struct pb packets, uint32_t generation)
{
	struct pf_packet packet;
	struct pf_bundle bundle;
	struct pb_field field;

	pf->items.base = packets.at;
	pf->items.list.count = 0;
	while (pb_next(&packets, &field)) {
		size_t count = pf->items.list.count;

		if (!pf_read_packet(field.bytes, &packet) || packet.is_remote)
			continue;
		generation += packet.clears_symbols;
		if (packet.kind != PF_BUNDLE)
			continue;
		if (pf_read_bundle(packet.content, generation, &bundle, &pf->items) == -ENOMEM)
			return -ENOMEM;
		/* The file may have been rewritten since. */
		if (bundle.cpu >= (uint64_t)pf->source.cpus)
			pf->items.list.count = count;
	}
	return 0;
}

static bool starts_run(const struct pf_item *item)
{
	return item->ts_ns < item[-1].ts_ns || item->form != item[-1].form;
}

static int push_runs(struct perfetto_source *pf, struct loaded *loaded, uint32_t order)
{
	const struct pf_item *found = pf->items.list.items, *item, *end;
	size_t count = pf->items.list.count, runs = 1;

	for (size_t i = 1; i < count; i++)
		runs += starts_run(&found[i]);
	loaded->held_bytes +=
		count * sizeof(*found) + runs * (sizeof(struct run) + sizeof(struct wl_heap_entry));
	pf->held_bytes += loaded->held_bytes;
	if (pf->held_bytes > MAX_HELD_BYTES)
		return -E2BIG;
	if (!count)
		return 0;
	loaded->items = malloc(count * sizeof(*found));
	loaded->runs = calloc(runs, sizeof(struct run));
	if (!loaded->items || !loaded->runs)
		return -ENOMEM;
	memcpy(loaded->items, found, count * sizeof(*found));
	for (item = loaded->items, end = item + count; item < end; loaded->runs_left++) {
		struct run *run = &loaded->runs[loaded->runs_left];

		*run = (struct run){ .loaded = loaded, .next = item };
		while (++item < end && !starts_run(item))
			;
		run->end = item;
		if (wl_heap_push(&pf->heap, run->next->ts_ns,
				 (uint64_t)order << 32 | (uint64_t)run->next->form << 30 |
					 loaded->runs_left,
				 run))
			return -ENOMEM;
	}
	return 0;
}

static int load(struct perfetto_source *pf, const struct pf_segment *segment,
		struct wl_error *error)
{
	const struct wl_input *from = segment->is_unpacked ? &pf->index.unpacked : &pf->index.input;
	struct loaded *loaded = malloc(sizeof(*loaded) + segment->size);
	size_t size;
	int ret;

	if (!loaded)
		return wl_fail_memory(error);
	*loaded = (struct loaded){ 0 };
	size = wl_read_at(from->fd, loaded->bytes, segment->size, segment->offset);
	pf->source.bytes_done += size;
	ret = find_items(pf, pb_over(loaded->bytes, size), segment->generation);
	if (!ret) {
		loaded->held_bytes = size;
		ret = push_runs(pf, loaded, segment->order);
	}
	if (!loaded->runs_left)
		unload(pf, loaded);
	if (ret == -E2BIG)
		return wl_fail(error, E2BIG,
			       "%s: so far out of time order that it takes more than the limit of "
			       "512 MiB to merge; if it is several traces joined, give one",
			       from->name);
	return ret ? wl_fail_memory(error) : 0;
}

static void unload_all(struct perfetto_source *pf)
{
	while (wl_heap_top(&pf->heap))
		pop_run(pf);
}

static int perfetto_start(struct wl_source *source, const struct wl_query *query,
			  struct wl_error *error)
{
	struct perfetto_source *pf = perfetto_of(source);

	(void)error;
	unload_all(pf);
	pf->kinds =
		query->kinds | query->kinds_in_ranges | (query->call_ips.to ? WL_CALL_KINDS : 0);
	pf->next_segment = pf->index.gaps.next = 0;
	pf->top_is_used = false;
	pf->decoder.event.ts_ns = source->events = source->bytes_done = 0;
	for (int cpu = 0; cpu < source->cpus; cpu++)
		pf_forget_cpu(&pf->decoder, cpu);
	return 0;
}

/* Brings the earliest event to the top of the heap. */
static int advance(struct perfetto_source *pf, struct wl_error *error)
{
	const struct wl_heap_entry *top = wl_heap_top(&pf->heap);
	int ret = 0;

	/* The last event points into its segment, so the run moves on only now. */
	if (top && pf->top_is_used) {
		struct run *run = top->value;

		if (++run->next < run->end)
			wl_heap_rekey(&pf->heap, run->next->ts_ns);
		else
			pop_run(pf);
	}
	pf->top_is_used = false;
	while (!ret && pf->next_segment < pf->index.segments.count) {
		const struct pf_segment *segment = &pf->index.segments.items[pf->next_segment];

		top = wl_heap_top(&pf->heap);
		if (top && top->key < segment->first_ns)
			break;
		pf->next_segment++;
		ret = load(pf, segment, error);
	}
	return ret;
}

static int perfetto_next(struct wl_source *source, const struct wl_event **event,
			 struct wl_error *error)
{
	struct perfetto_source *pf = perfetto_of(source);
	int ret = 0;

	while (!ret && !(ret = advance(pf, error))) {
		const struct wl_heap_entry *top = wl_heap_top(&pf->heap);
		const struct run *run = top ? top->value : NULL;

		if (wl_gaps_take(&pf->index.gaps, top ? top->key : WL_UNKNOWN, &pf->gap)) {
			pf_forget_cpu(&pf->decoder, pf->gap.cpu);
			*event = &pf->gap;
			return 1;
		}
		if (!run)
			return 0;
		pf->top_is_used = true;
		/* So that every pass sees when the trace begins and ends. */
		ret = pf_decode(&pf->decoder, run->next, run->loaded->bytes,
				!source->events++ || (pf->heap.entries.count == 1 &&
						      run->next + 1 == run->end) ?
					WL_ALL_KINDS :
					pf->kinds);
	}
	*event = &pf->decoder.event;
	return ret == -ENOMEM ? wl_fail_memory(error) : ret;
}

static void perfetto_fields(struct wl_source *source, const struct wl_event *event,
			    wl_field_fn emit, void *context)
{
	if (event->kind != WL_LOST)
		pf_emit_fields(&perfetto_of(source)->decoder, emit, context);
}

static void free_source(struct perfetto_source *pf)
{
	unload_all(pf);
	wl_heap_free(&pf->heap);
	pf_items_free(&pf->items);
	pf_index_free(&pf->index);
	free(pf->decoder.running);
	free(pf);
}

static void perfetto_close(struct wl_source *source)
{
	wl_input_close(&perfetto_of(source)->index.input);
	free_source(perfetto_of(source));
}

static bool is_text(const uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		if (bytes[i] < '\t' || bytes[i] >= 0x80)
			return false;
	return true;
}

/*
 * There is no magic number, and a packet's tag is a newline. So the first packets must make sense,
 * as far as they are whole.
 */
static bool perfetto_probe(const void *head, size_t size)
{
	struct pb packets = pb_over(head, size), start = packets;
	struct pf_packet packet;
	struct pb_field field;
	int count = 0;

	for (; count < PROBED_PACKETS && pb_size(packets); count++) {
		if (*packets.at != (PF_TRACE_PACKET << 3 | PB_BYTES))
			return false;
		if (!pb_next(&packets, &field))
			break;
		if (!pf_read_packet(field.bytes, &packet))
			return false;
	}
	if (!size || is_text(head, size))
		return false;
	/* A first packet that outlasts the probe has a length of three bytes or more. */
	return count || (pb_varint(&start) && pb_varint(&start) >= WL_PROBE_BYTES - 8 &&
			 memchr(head, '\0', size));
}

static int perfetto_open(struct wl_trace *trace, const struct wl_input *input,
			 struct wl_source **source, struct wl_error *error)
{
	static const struct wl_source_ops ops = { perfetto_start, perfetto_next, perfetto_fields,
						  perfetto_close };
	struct perfetto_source *pf = calloc(1, sizeof(*pf));
	int ret;

	if (!pf)
		return wl_fail_memory(error);
	ret = pf_index_build(&pf->index, trace, input, error);
	if (!ret) {
		pf->decoder.running = calloc(pf->index.cpus, sizeof(*pf->decoder.running));
		ret = pf->decoder.running ? 0 : wl_fail_memory(error);
	}
	if (ret) {
		free_source(pf);
		return ret;
	}
	pf->decoder.index = &pf->index;
	pf->source = (struct wl_source){ .ops = &ops,
					 .format = "perfetto",
					 .clock = pf->index.clock,
					 .cpus = pf->index.cpus,
					 .covered_from_ns = pf->index.covered_from_ns };
	wl_vec_for_each(segment, &pf->index.segments)
		pf->source.bytes_total += segment->size;
	*source = &pf->source;
	return 0;
}

const struct wl_format wl_perfetto_format = { perfetto_probe, perfetto_open };
