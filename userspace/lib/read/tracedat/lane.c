// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/tracedat/lane.h"

#include <inttypes.h>

/* An unsteady clock steps back by less than this. A larger step is damage. */
#define MAX_STEP_BACK NS_PER_MS
/* After so many in a row, the rest is not a trace. */
#define MAX_BAD_PAGES 16384
#define EVERY_RECORD (WL_ALL_KINDS | WL_KIND(WL_NO_FORMAT))

void dat_lane_rewind(struct dat_lane *lane, struct dat_pass *pass)
{
	*lane = (struct dat_lane){ .pages = lane->pages, .damaged = lane->damaged };
	dat_pages_rewind(&lane->pages, &pass->loader);
}

void dat_lane_note_damage(struct dat_lane *lane, const struct dat_file *file, const char *how)
{
	uint64_t ns = lane->last_ts ? dat_time_ns(file, lane->last_ts) : 0;
	uint64_t byte = WL_MIN(dat_pages_where(&lane->pages), file->input.size);

	if (lane->damaged)
		return;
	lane->damaged = true;
	if (ns)
		wl_note(&file->trace->damage,
			"%s: %s at byte %" PRIu64 ", in CPU %d's data; events are missing after "
			"%" PRIu64 ".%06" PRIu64 ", and results cover the rest",
			file->input.name, how, byte, lane->pages.run->cpu, ns / NS_PER_S,
			ns % NS_PER_S / NS_PER_US);
	else
		wl_note(&file->trace->damage,
			"%s: %s at byte %" PRIu64
			", from the start of CPU %d's data; results cover the rest",
			file->input.name, how, byte, lane->pages.run->cpu);
}

static void add_lost(struct dat_lane *lane, uint64_t count)
{
	if (__builtin_add_overflow(lane->lost, count, &lane->lost))
		lane->lost = WL_UNKNOWN;
}

static void lose_to_damage(struct dat_lane *lane, const struct dat_file *file, const char *how)
{
	dat_lane_note_damage(lane, file, how);
	lane->lost = WL_UNKNOWN;
	lane->page.next = lane->page.end;
	lane->bad_pages++;
}

/* Works out what is wanted from the current record on, and for how long. */
static void review(struct dat_lane *lane, const struct dat_pass *pass)
{
	const struct dat_file *file = pass->loader.file;
	const struct wl_query *query = pass->query;
	uint64_t now_ns = dat_time_ns(file, lane->page.ts), edge_ns;
	const struct wl_range *range;

	lane->wanted = query->kinds | WL_KIND(WL_NO_FORMAT);
	lane->review_ts = UINT64_MAX;
	if (lane->wants_page) {
		lane->wanted = EVERY_RECORD;
		return;
	}
	while (lane->range < query->range_count && query->ranges[lane->range].to < now_ns)
		lane->range++;
	if (lane->range == query->range_count)
		return;
	range = &query->ranges[lane->range];
	/* Times in ticks are not worth converting back. */
	if (range->from <= now_ns || file->tsc_multiplier)
		lane->wanted |= query->kinds_in_ranges;
	edge_ns = range->from <= now_ns ? range->to : range->from;
	if (!file->tsc_multiplier && edge_ns - now_ns < UINT64_MAX - lane->page.ts)
		lane->review_ts = lane->page.ts + (edge_ns - now_ns);
}

static inline bool is_wanted_call(struct dat_pass *pass, const struct wl_page *page,
				  unsigned int id, struct wl_layout layout)
{
	const struct wl_range *ips = &pass->query->call_ips;
	uint64_t ip;

	if (unlikely(id != pass->call_id)) {
		pass->call_id = id;
		pass->call_offset = wl_decoder_call_offset(pass->loader.file->data.decoder, id);
	}
	if (unlikely(pass->call_offset + layout.long_size > page->size))
		return true;
	ip = wl_load(page->record + pass->call_offset, layout.long_size, wl_layout_swaps(layout));
	return ip - ips->from <= ips->to - ips->from;
}

/*
 * The loop that skips millions of calls. It works on a copy of the page, which stays in registers.
 * Returns true at a record that is wanted or calls for a review; false before an unusual one.
 */
static inline __attribute__((always_inline)) bool skip(struct dat_lane *lane, struct dat_pass *pass,
						       struct wl_layout layout)
{
	const uint64_t wanted = lane->wanted, review_ts = lane->review_ts;
	const uint64_t by_address = pass->query->call_ips.to ? WL_CALL_KINDS : 0;
	const uint8_t *kinds = pass->kinds;
	struct wl_page page = lane->page;
	uint64_t events = 0;
	bool found = false;

	page.big_endian = layout.big_endian;
	while (!found && wl_page_next_short(&page)) {
		unsigned int id = wl_record_id(page.record, wl_layout_swaps(layout));
		uint64_t kind = WL_KIND(kinds[id]);

		events++;
		found = kind & wanted || page.ts >= review_ts ||
			(kind & by_address && is_wanted_call(pass, &page, id, layout));
	}
	if (events) {
		lane->page.ts = lane->last_ts = page.ts;
		lane->page.record = page.record;
		lane->page.size = page.size;
		lane->page.next = page.next;
		pass->events += events;
	}
	return found;
}

static bool is_wanted(struct dat_lane *lane, struct dat_pass *pass)
{
	const struct dat_file *file = pass->loader.file;
	unsigned int id = wl_record_id(lane->page.record, file->swap);
	uint64_t kind = WL_KIND(pass->kinds[id]);

	if (lane->page.ts >= lane->review_ts)
		review(lane, pass);
	return kind & lane->wanted || (kind & WL_CALL_KINDS && pass->query->call_ips.to &&
				       is_wanted_call(pass, &lane->page, id, file->layout));
}

static bool rest_is_sound(struct wl_page page)
{
	int ret;

	while ((ret = wl_page_next(&page)) > 0)
		;
	return !ret;
}

/* Returns as wl_page_next() does. */
static int next_wanted(struct dat_lane *lane, struct dat_pass *pass)
{
	static const struct wl_layout common = { .big_endian = false, .long_size = 8 };
	const struct dat_file *file = pass->loader.file;
	bool is_common = !file->layout.big_endian && file->layout.long_size == common.long_size;

	do {
		if (!(is_common ? skip(lane, pass, common) : skip(lane, pass, file->layout))) {
			int ret = wl_page_next_slow(&lane->page);

			if (ret <= 0)
				return ret;
			/* Garbage that passes for a jump in time would spoil all that follows. */
			if (lane->page.ts - lane->last_ts > NS_PER_S && !rest_is_sound(lane->page))
				return -1;
			lane->last_ts = lane->page.ts;
			pass->events++;
		}
	} while (!is_wanted(lane, pass));
	return 1;
}

/* The time of a page's first record; 0 if it has none. */
static uint64_t first_ts(struct wl_page page)
{
	return wl_page_next(&page) > 0 ? page.ts : 0;
}

/* A page must have a time, and that must fit between those of its neighbours. */
static bool is_in_order(const struct dat_lane *lane, const struct dat_file *file, uint64_t ts)
{
	const uint8_t *next = dat_pages_peek(&lane->pages);
	uint64_t next_ts = next ? wl_load(next, 8, file->swap) : 0;

	if (!ts || (ts < lane->last_ts && lane->last_ts - ts > MAX_STEP_BACK))
		return false;
	return next_ts <= lane->last_ts || next_ts >= ts || ts - next_ts <= MAX_STEP_BACK;
}

/* Returns whether the page has records. */
static bool open_page(struct dat_lane *lane, const struct dat_file *file, const uint8_t *data)
{
	struct wl_page *page = &lane->page;
	bool sound = wl_page_open(page, data, lane->pages.buffer->page_size, file->layout);
	uint64_t ts = first_ts(*page);

	if (!sound || (ts ? !is_in_order(lane, file, ts) : !page->ts || !rest_is_sound(*page))) {
		lose_to_damage(lane, file, "damaged");
		return false;
	}
	/* What an overwriting buffer drops before its first event is no gap in the trace. */
	if (page->lost && !lane->last_ts)
		lane->wrapped = true;
	else
		add_lost(lane, page->lost);
	lane->bad_pages = ts ? 0 : lane->bad_pages + 1;
	return ts;
}

/* Returns 1 with a page that has records, 0 at the end, or -errno. */
static int next_page(struct dat_lane *lane, struct dat_pass *pass)
{
	const struct dat_file *file = pass->loader.file;

	while (lane->bad_pages < MAX_BAD_PAGES) {
		const uint8_t *data = NULL;
		int ret = dat_pages_next(&lane->pages, &pass->loader, &data);

		if (ret <= DAT_NO_MORE)
			return ret;
		if (ret != DAT_PAGE) {
			lose_to_damage(lane, file, ret == DAT_CUT ? "cut short" : "damaged");
		} else if (open_page(lane, file, data)) {
			/* So that every pass sees when the trace begins and ends. */
			lane->wants_page = !lane->last_ts || dat_pages_at_end(&lane->pages);
			review(lane, pass);
			return 1;
		}
	}
	lose_to_damage(lane, file, "damaged");
	return 0;
}

/* A full buffer that does not overwrite drops events, and only its statistics say so. */
static void end_lane(struct dat_lane *lane, const struct dat_file *file)
{
	const struct dat_run *run = lane->pages.run;

	lane->ended = true;
	if (!run->dropped)
		return;
	add_lost(lane, run->dropped);
	wl_note(&file->trace->warnings,
		"%s: events were dropped without a mark; they are taken to follow the last event "
		"of their CPU, but may have been earlier; record with a larger buffer",
		file->input.name);
}

int dat_lane_advance(struct dat_lane *lane, struct dat_pass *pass)
{
	const struct dat_file *file = pass->loader.file;

	lane->gap_count = 0;
	while (!lane->ended) {
		int ret = lane->page.next == lane->page.end ? 0 : next_wanted(lane, pass);

		if (likely(ret > 0)) {
			lane->ts_ns = dat_time_ns(file, lane->page.ts);
			return 1;
		}
		if (ret)
			lose_to_damage(lane, file, "damaged");
		ret = next_page(lane, pass);
		if (ret < 0)
			return ret;
		if (!ret)
			end_lane(lane, file);
		if (!lane->lost)
			continue;
		lane->ts_ns = lane->last_ts ? dat_time_ns(file, lane->last_ts) : pass->first_ns;
		lane->gap_until_ns = ret ? dat_time_ns(file, first_ts(lane->page)) : WL_UNKNOWN;
		lane->gap_count = lane->lost;
		lane->lost = 0;
		return 1;
	}
	return 0;
}
