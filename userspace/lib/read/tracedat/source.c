// SPDX-License-Identifier: LGPL-2.1-or-later
/* A trace.dat as a source: its lanes, merged by time. */
#include <errno.h>
#include <inttypes.h>

#include "base/heap.h"
#include "read/format.h"
#include "read/tracedat/headers.h"
#include "read/tracedat/lane.h"

/* Events that cannot rightly come twice in a row with the same content. */
#define SINGLE_KINDS                                                              \
	(WL_ALL_KINDS & ~(WL_CALL_KINDS | WL_KIND(WL_OTHER) | WL_KIND(WL_STACK) | \
			  WL_KIND(WL_USER_STACK) | WL_KIND(WL_MARKER)))

struct last_record {
	uint64_t hash;
	size_t buffer;
};

struct dat_source {
	struct wl_source source;
	struct dat_file file;
	struct dat_pass pass;
	WL_VEC(struct dat_lane) lanes;
	struct wl_heap heap;
	bool top_is_used;
	struct last_record *last_records; /* by CPU; NULL unless there are several buffers */
	struct wl_event event;
};

static struct dat_source *dat_source(struct wl_source *source)
{
	return container_of(source, struct dat_source, source);
}

static int fail_to_load(const struct dat_source *dat, int ret, struct wl_error *error)
{
	if (ret == -E2BIG)
		return wl_fail(error, E2BIG,
			       "%s: one block of each CPU takes more than the limit of 1 GB; "
			       "convert it with `trace-cmd convert --compression none`",
			       dat->file.input.name);
	return wl_fail_memory(error);
}

static int dat_start(struct wl_source *source, const struct wl_query *query, struct wl_error *error)
{
	struct dat_source *dat = dat_source(source);
	struct dat_loader *loader = &dat->pass.loader;

	dat->pass.query = query;
	dat->pass.events = loader->bytes_done = loader->sifted = 0;
	wl_vec_for_each(lane, &dat->lanes)
		dat_lane_rewind(lane, &dat->pass);
	if (dat_sieve_set(&loader->sieve, &dat->file, query))
		return wl_fail_memory(error);
	dat_keep_start(&loader->keep, &loader->sieve, query->again);
	dat->event.ts_ns = 0;
	dat->top_is_used = false;
	if (dat->last_records)
		memset(dat->last_records, 0, source->cpus * sizeof(*dat->last_records));
	wl_heap_clear(&dat->heap);
	wl_vec_for_each(lane, &dat->lanes) {
		int ret = dat_lane_advance(lane, &dat->pass);

		if (ret > 0)
			ret = wl_heap_push(&dat->heap, lane->ts_ns, lane - dat->lanes.items, lane);
		if (ret)
			return fail_to_load(dat, ret, error);
	}
	return 0;
}

static void make_gap(struct wl_event *event, uint64_t count, uint64_t until_ns)
{
	*event = (struct wl_event){ .ts_ns = event->ts_ns,
				    .cpu = event->cpu,
				    .kind = WL_LOST,
				    .tid = WL_NO_TID,
				    .name = "lost",
				    .lost = { count, WL_MAX(until_ns, event->ts_ns) } };
}

static void hash_field(const struct wl_field *field, void *context)
{
	uint64_t *hash = context;

	*hash = wl_hash_mix(*hash, field->type == WL_FIELD_TEXT ?
					   wl_hash_bytes(field->text, field->length) :
					   field->number);
}

/* An event that is enabled in two buffers is written to one right after the other. */
static bool is_copy(struct dat_source *dat, const struct dat_lane *lane)
{
	struct last_record *last = &dat->last_records[dat->event.cpu];
	uint64_t hash = wl_hash_mix((uintptr_t)dat->event.name, dat->event.tid);
	size_t buffer = lane->pages.run->buffer;

	/* By field, since the padding between them may differ. */
	wl_decode_fields(dat->file.data.decoder, hash_field, &hash);
	if (hash != last->hash || buffer == last->buffer) {
		*last = (struct last_record){ hash, buffer };
		return false;
	}
	wl_note(&dat->file.trace->warnings,
		"%s: some events were recorded in more than one buffer; each counts once",
		dat->file.input.name);
	return true;
}

/* Returns 1 with an event, 0 if the head of @lane gives none, or -ENOMEM. */
static int take_head(struct dat_source *dat, struct dat_lane *lane)
{
	const struct dat_file *file = &dat->file;
	struct wl_event *event = &dat->event;
	int ret;

	if (unlikely(lane->ts_ns < event->ts_ns) && !lane->gap_count)
		wl_note(&file->trace->warnings,
			"%s: the clock steps back; such events are given the time of the one before",
			file->input.name);
	event->ts_ns = WL_MAX(event->ts_ns, lane->ts_ns);
	event->cpu = lane->pages.run->cpu;
	if (unlikely(lane->gap_count)) {
		make_gap(event, lane->gap_count, lane->gap_until_ns);
		return 1;
	}
	ret = wl_decode(file->data.decoder, lane->page.record, lane->page.size, event);
	if (unlikely(ret == -EBADMSG)) {
		dat_lane_note_damage(lane, file, "an event that fits no format");
		make_gap(event, 1, 0);
		return 1;
	}
	if (unlikely(ret))
		return ret;
	return !(dat->last_records && WL_KIND(event->kind) & SINGLE_KINDS && is_copy(dat, lane));
}

static int dat_next(struct wl_source *source, const struct wl_event **event, struct wl_error *error)
{
	struct dat_source *dat = dat_source(source);
	const struct wl_heap_entry *top;
	int ret = 0;

	while (!ret && (top = wl_heap_top(&dat->heap))) {
		struct dat_lane *lane = top->value;

		/* The last event points into its lane's page, so the lane moves on only now. */
		if (dat->top_is_used) {
			ret = dat_lane_advance(lane, &dat->pass);
			if (ret < 0)
				break;
			if (ret)
				wl_heap_rekey(&dat->heap, lane->ts_ns);
			else
				wl_heap_pop(&dat->heap);
			top = wl_heap_top(&dat->heap);
		}
		dat->top_is_used = true;
		ret = top ? take_head(dat, top->value) : 0;
	}
	source->events = dat->pass.events + dat->pass.loader.sifted;
	source->bytes_done = dat->pass.loader.bytes_done;
	*event = &dat->event;
	return ret < 0 ? fail_to_load(dat, ret, error) : ret;
}

static void dat_fields(struct wl_source *source, const struct wl_event *event, wl_field_fn emit,
		       void *context)
{
	if (event->kind != WL_LOST)
		wl_decode_fields(dat_source(source)->file.data.decoder, emit, context);
}

static void free_source(struct dat_source *dat)
{
	wl_vec_for_each(lane, &dat->lanes)
		dat_pages_free(&lane->pages, &dat->pass.loader);
	wl_vec_free(&dat->lanes);
	wl_heap_free(&dat->heap);
	dat_unpacker_free(dat->pass.loader.unpacker);
	dat_sieve_free(&dat->pass.loader.sieve);
	wl_input_close_spool(&dat->pass.loader.keep.spool);
	dat_file_free(&dat->file);
	free(dat->last_records);
	free(dat);
}

static void dat_close(struct wl_source *source)
{
	wl_input_close(&dat_source(source)->file.input);
	free_source(dat_source(source));
}

static const struct wl_source_ops dat_ops = { dat_start, dat_next, dat_fields, dat_close };

static bool is_of_last_boot(const struct dat_file *file, size_t buffer)
{
	return file->buffers.items[buffer].name == file->last_boot_buffer;
}

/* The file has the symbols of the boot that saved it, and the kernel moves at each boot. */
static void use_last_boot(struct dat_file *file)
{
	if (!wl_symbols_move_kernel(file->trace->symbols, file->last_boot_text))
		wl_note(&file->trace->warnings,
			"%s: its events are from the boot before, so functions in modules have no names",
			file->input.name);
}

/*
 * The first buffer that has data sets the clock, and a persistent one the boot. Other times cannot
 * be put in order with those.
 */
static int add_lanes(struct dat_source *dat)
{
	struct dat_file *file = &dat->file;
	size_t first = SIZE_MAX;
	bool several = false;

	wl_vec_for_each(run, &file->runs)
		first = WL_MIN(first, run->buffer);
	wl_vec_for_each(run, &file->runs)
		if (is_of_last_boot(file, run->buffer))
			first = run->buffer;
	if (file->runs.count && is_of_last_boot(file, first))
		use_last_boot(file);
	dat->source.clock = file->runs.count ? file->buffers.items[first].clock : file->clock;
	wl_vec_for_each(run, &file->runs) {
		const struct dat_buffer *buffer = &file->buffers.items[run->buffer];
		struct dat_lane *lane;

		if (is_of_last_boot(file, first) && run->buffer != first) {
			wl_note(&file->trace->warnings,
				"%s: only buffer '%s' is read: the others are from a later boot",
				file->input.name, file->last_boot_buffer);
			continue;
		}
		if (buffer->clock && dat->source.clock && buffer->clock != dat->source.clock) {
			wl_note(&file->trace->warnings,
				"%s: buffer '%s' is left out: its clock is %s, not %s; record "
				"every buffer with the same -C",
				file->input.name, buffer->name, buffer->clock, dat->source.clock);
			continue;
		}
		lane = wl_vec_add(&dat->lanes);
		if (!lane)
			return -ENOMEM;
		lane->pages.run = run;
		lane->pages.buffer = buffer;
		dat->source.bytes_total += run->size;
		several |= run->buffer != first;
	}
	if (several)
		dat->last_records = calloc(file->cpus, sizeof(*dat->last_records));
	return several && !dat->last_records ? -ENOMEM : 0;
}

/* Looks at the first event of each lane, to know when the trace begins and when it is whole. */
static int find_start(struct dat_source *dat, struct wl_error *error)
{
	static const struct wl_query everything = { .kinds = WL_ALL_KINDS };
	bool damaged = false;

	dat->pass.query = &everything;
	dat->pass.first_ns = WL_UNKNOWN;
	wl_vec_for_each(lane, &dat->lanes) {
		int ret;

		dat_lane_rewind(lane, &dat->pass);
		while ((ret = dat_lane_advance(lane, &dat->pass)) > 0 && lane->gap_count)
			;
		if (ret < 0)
			return fail_to_load(dat, ret, error);
		damaged |= lane->damaged;
		if (ret)
			dat->pass.first_ns = WL_MIN(dat->pass.first_ns, lane->ts_ns);
		if (ret && lane->wrapped)
			dat->source.covered_from_ns =
				WL_MAX(dat->source.covered_from_ns, lane->ts_ns);
	}
	if (dat->pass.first_ns == WL_UNKNOWN && damaged)
		return wl_fail(error, EBADMSG,
			       "%s: damaged or cut short at or before its first events (it has "
			       "%" PRIu64 " bytes); copy or record it again",
			       dat->file.input.name, dat->file.input.size);
	return 0;
}

static int prepare(struct dat_source *dat, struct wl_error *error)
{
	struct dat_file *file = &dat->file;
	int ret = dat_read_headers(file, error);

	if (ret)
		return wl_fail(error, -ret, "%s: %s%s", file->input.name, error->text,
			       ret == -EBADMSG ? "; copy or record it again" : "");
	dat->pass.loader.unpacker = dat_unpacker_new(file->compression, &dat->pass.loader.sieve);
	if (!dat->pass.loader.unpacker || add_lanes(dat))
		return wl_fail_memory(error);
	dat->source.ops = &dat_ops;
	dat->source.format = "trace.dat";
	dat->source.cpus = file->cpus;
	/* Times that were converted or moved are no longer on the clock that the file names. */
	if (file->tsc_multiplier || file->offset_ns)
		dat->source.clock = NULL;
	dat->pass.loader.file = file;
	dat->pass.kinds = wl_decoder_kinds(file->data.decoder);
	dat->pass.call_id = WL_EVENT_IDS;
	return find_start(dat, error);
}

static int dat_open(struct wl_trace *trace, const struct wl_input *input, struct wl_source **source,
		    struct wl_error *error)
{
	struct dat_source *dat = calloc(1, sizeof(*dat));
	int ret;

	if (!dat)
		return wl_fail_memory(error);
	dat->file.input = *input;
	dat->file.trace = trace;
	dat->pass.loader.keep.spool = (struct wl_input){ .fd = -1, .name = input->name };
	ret = prepare(dat, error);
	if (ret)
		free_source(dat);
	else
		*source = &dat->source;
	return ret;
}

static bool dat_probe(const void *head, size_t size)
{
	return size >= strlen(WL_TRACING_MAGIC) &&
	       !memcmp(head, WL_TRACING_MAGIC, strlen(WL_TRACING_MAGIC));
}

const struct wl_format wl_tracedat_format = { dat_probe, dat_open };
