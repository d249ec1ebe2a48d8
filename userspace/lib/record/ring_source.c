// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * A live pass releases only what is older than its horizon. All of that is in the kernel's buffers
 * by then, so a CPU with nothing to read cannot stall the others. Only one page of each CPU is
 * taken ahead: the kernel's buffers are the queue, and if the consumer is slow they overwrite
 * themselves and say so.
 */
#include "record/ring_source.h"

#include <errno.h>

#include "base/heap.h"

/* A place in one CPU's ring. */
struct place {
	const struct wl_ring *ring;
	uint64_t position;   /* of the next page */
	const uint8_t *data; /* of this one */
	struct wl_page page; /* its current record is the next to release, if @queued */
	bool queued, begun;
	uint64_t lost; /* before that record: 0, a count, or WL_UNKNOWN */
};

struct ring_source {
	struct wl_source source;
	struct wl_decoder *decoder;
	const uint8_t *kinds;
	struct wl_feed *feed; /* NULL for a copy */
	const struct wl_query *query;
	uint64_t wanted; /* the kinds that need no further look */
	WL_VEC(struct place) places;
	struct wl_heap queue;
	struct place *taken; /* the top of the queue, once its record has been released */
	uint64_t from_ns, horizon_ns;
	uint64_t released_ns; /* of the latest event so far */
	struct wl_event event;
};

static struct ring_source *rings_of(struct wl_source *source)
{
	return container_of(source, struct ring_source, source);
}

static void add_lost(struct place *place, uint64_t count)
{
	if (__builtin_add_overflow(place->lost, count, &place->lost))
		place->lost = WL_UNKNOWN;
}

/* Returns 1 with a page, 0 if there is none now, or -errno. */
static __attribute__((noinline)) int next_page(struct ring_source *rings, struct place *place,
					       struct wl_error *error)
{
	const uint8_t *data;
	size_t size;

	place->page = (struct wl_page){ 0 };
	while (!(data = wl_ring_next(place->ring, &place->position, &size))) {
		int ret = rings->feed ?
				  wl_feed_pull(rings->feed, place - rings->places.items, error) :
				  0;

		if (ret <= 0)
			return ret;
	}
	place->data = data;
	if (!wl_page_open(&place->page, data, size, place->ring->layout))
		add_lost(place, WL_UNKNOWN);
	/* What a copy lacks before its first event is no gap in it. */
	if (place->begun || rings->feed)
		add_lost(place, place->page.lost);
	place->begun = true;
	return 1;
}

static __attribute__((noinline)) bool is_wanted_here(const struct ring_source *rings,
						     const struct wl_page *page, uint64_t kind)
{
	const struct wl_query *query = rings->query;
	const struct wl_range *ips = &query->call_ips;

	if (kind & query->kinds_in_ranges && query->range_count &&
	    page->ts >= query->ranges[0].from &&
	    page->ts <= query->ranges[query->range_count - 1].to)
		return true;
	return kind & WL_CALL_KINDS && ips->to &&
	       wl_record_call_ip(rings->decoder, page->record, page->size) - ips->from <=
		       ips->to - ips->from;
}

static inline bool is_wanted(const struct ring_source *rings, const struct wl_page *page)
{
	uint64_t kind = WL_KIND(rings->kinds[wl_record_id(page->record, false)]);

	/* Beyond the horizon, the search must end even if nothing is wanted. */
	return likely(kind & rings->wanted) || page->ts > rings->horizon_ns ||
	       page->next == page->end || is_wanted_here(rings, page, kind);
}

/* Returns 1 with the CPU's next record, 0 if it has none now, or -errno. */
static inline int advance(struct ring_source *rings, struct place *place, struct wl_error *error)
{
	for (;;) {
		int ret = wl_page_next(&place->page);

		if (likely(ret > 0)) {
			rings->source.events++;
			if (likely(place->page.ts >= rings->from_ns) &&
			    is_wanted(rings, &place->page))
				return 1;
			continue;
		}
		if (ret)
			add_lost(place, WL_UNKNOWN);
		ret = next_page(rings, place, error);
		if (ret <= 0)
			return ret;
	}
}

/* A gap comes at once: up to the latest event released, this CPU's were all seen. */
static uint64_t due_ns(const struct ring_source *rings, const struct place *place)
{
	return unlikely(place->lost) ? WL_MIN(rings->released_ns, place->page.ts) : place->page.ts;
}

static void rewind_copy(struct ring_source *rings)
{
	wl_vec_for_each(place, &rings->places)
		*place = (struct place){ .ring = place->ring, .position = place->ring->tail };
	wl_heap_clear(&rings->queue);
	rings->taken = NULL;
	rings->released_ns = rings->source.events = 0;
}

static int start(struct wl_source *source, const struct wl_query *query, struct wl_error *error)
{
	struct ring_source *rings = rings_of(source);

	rings->query = query;
	rings->wanted = query->kinds | WL_KIND(WL_NO_FORMAT);
	if (!rings->feed)
		rewind_copy(rings);
	wl_vec_for_each(place, &rings->places) {
		int ret = place->queued ? 0 : advance(rings, place, error);

		place->queued |= ret > 0;
		if (ret > 0)
			ret = wl_heap_push(&rings->queue, due_ns(rings, place), place->ring->cpu,
					   place);
		if (ret)
			return ret;
	}
	return 0;
}

static inline void rekey(struct wl_heap *queue, uint64_t key)
{
	if (queue->entries.count == 1)
		queue->entries.items->key = key;
	else
		wl_heap_rekey(queue, key);
}

static void make_lost(struct wl_event *event, uint64_t count, uint64_t until_ns)
{
	*event = (struct wl_event){
		.kind = WL_LOST, .tid = WL_NO_TID, .name = "lost", .lost = { count, until_ns }
	};
}

static inline int take(struct ring_source *rings, struct place *place, uint64_t ts_ns)
{
	struct wl_event *event = &rings->event;

	if (unlikely(place->lost)) {
		make_lost(event, place->lost, place->page.ts);
		place->lost = 0;
		rekey(&rings->queue, place->page.ts);
	} else {
		int ret = wl_decode(rings->decoder, place->page.record, place->page.size, event);

		/* The event that stands in for a marker has no format. */
		if (unlikely(ret == -EBADMSG) && rings->feed) {
			wl_markers_restore(&rings->feed->markers, place->ring->cpu,
					   (void *)place->data);
			ret = wl_decode(rings->decoder, place->page.record, place->page.size,
					event);
		}
		if (unlikely(ret == -ENOMEM))
			return ret;
		if (unlikely(ret))
			make_lost(event, 1, ts_ns);
		rings->taken = place;
	}
	event->ts_ns = ts_ns;
	event->cpu = place->ring->cpu;
	rings->released_ns = WL_MAX(rings->released_ns, ts_ns);
	return 1;
}

static __attribute__((flatten)) int next(struct wl_source *source, const struct wl_event **event,
					 struct wl_error *error)
{
	struct ring_source *rings = rings_of(source);
	struct place *place = rings->taken;
	const struct wl_heap_entry *top;

	/* The last event points into its page, so its CPU moves on only now. */
	if (likely(place)) {
		int ret = advance(rings, place, error);

		rings->taken = NULL;
		if (likely(ret > 0)) {
			rekey(&rings->queue, due_ns(rings, place));
		} else {
			place->queued = false;
			wl_heap_pop(&rings->queue);
			if (ret)
				return ret;
		}
	}
	top = wl_heap_top(&rings->queue);
	if (unlikely(!top || top->key > rings->horizon_ns))
		return 0;
	*event = &rings->event;
	return take(rings, top->value, top->key);
}

static void fields(struct wl_source *source, const struct wl_event *event, wl_field_fn emit,
		   void *context)
{
	if (event->kind != WL_LOST)
		wl_decode_fields(rings_of(source)->decoder, emit, context);
}

static void close_source(struct wl_source *source)
{
	struct ring_source *rings = rings_of(source);

	wl_vec_free(&rings->places);
	wl_heap_free(&rings->queue);
	free(rings);
}

static const struct wl_source_ops ops = { start, next, fields, close_source };

/* When the ring begins, if events before that are missing; else 0. */
static uint64_t covered_from(const struct wl_ring *ring)
{
	uint64_t position = ring->tail;
	struct wl_page page;
	size_t size;
	const uint8_t *data = wl_ring_next(ring, &position, &size);

	return data && wl_page_open(&page, data, size, ring->layout) && page.lost &&
			       wl_page_next(&page) > 0 ?
		       page.ts :
		       0;
}

struct wl_trace *wl_trace_of_rings(const struct wl_dictionary *dictionary,
				   const struct wl_ring *list, size_t count)
{
	struct wl_trace *trace = wl_trace_beside(dictionary->trace);
	struct ring_source *rings = trace ? calloc(1, sizeof(*rings)) : NULL;

	if (!rings) {
		wl_trace_close(trace);
		return NULL;
	}
	trace->source = &rings->source;
	rings->source = (struct wl_source){ .ops = &ops, .format = "live", .clock = "mono" };
	rings->decoder = dictionary->decoder;
	rings->kinds = wl_decoder_kinds(dictionary->decoder);
	rings->horizon_ns = UINT64_MAX;
	for (const struct wl_ring *ring = list; ring < list + count; ring++) {
		struct place *place = wl_vec_add(&rings->places);
		uint64_t covered_ns = covered_from(ring);

		if (!place) {
			wl_trace_close(trace);
			return NULL;
		}
		place->ring = ring;
		rings->source.cpus = ring->cpu + 1;
		rings->source.covered_from_ns = WL_MAX(rings->source.covered_from_ns, covered_ns);
	}
	return trace;
}

struct wl_trace *wl_trace_of_feed(const struct wl_dictionary *dictionary, struct wl_feed *feed,
				  uint64_t from_ns)
{
	struct wl_trace *trace =
		wl_trace_of_rings(dictionary, feed->rings.items, feed->rings.count);
	struct ring_source *rings = trace ? rings_of(trace->source) : NULL;

	if (!trace)
		return NULL;
	rings->feed = feed;
	rings->from_ns = rings->released_ns = from_ns;
	rings->source.covered_from_ns = 0;
	wl_vec_for_each(place, &rings->places)
		place->position = wl_ring_seek(place->ring, from_ns);
	return trace;
}

void wl_feed_trace_limit(struct wl_trace *trace, uint64_t horizon_ns)
{
	rings_of(trace->source)->horizon_ns = horizon_ns;
}
