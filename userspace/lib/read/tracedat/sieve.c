// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/tracedat/sieve.h"

#include <errno.h>

/* A page that keeps more is not worth rewriting. */
#define MAX_KEPT 256
#define TYPE_MASK ((UINT32_C(1) << WL_PAGE_TYPE_BITS) - 1)
#define DELTA_MASK ((UINT32_C(1) << WL_PAGE_DELTA_BITS) - 1)
#define IP_BYTES 8

static const struct wl_layout sifted_layout = { .big_endian = false, .long_size = IP_BYTES };

struct kept {
	const uint8_t *record;
	uint32_t size;
	uint64_t ts;
};

int dat_sieve_set(struct dat_sieve *sieve, const struct dat_file *file,
		  const struct wl_query *query)
{
	const uint8_t *kinds = wl_decoder_kinds(file->data.decoder);

	sieve->is_on = !(query->kinds & WL_CALL_KINDS) && !file->swap && !WL_HOST_BIG_ENDIAN &&
		       file->layout.long_size == IP_BYTES && !file->tsc_multiplier;
	sieve->call_ips = query->call_ips;
	sieve->offset_ns = file->offset_ns;
	sieve->ranges.count = 0;
	if (!sieve->is_on)
		return 0;
	for (unsigned int id = 0; id < WL_EVENT_IDS; id++) {
		size_t offset = WL_KIND(kinds[id]) & WL_CALL_KINDS ?
					wl_decoder_call_offset(file->data.decoder, id) :
					0;

		if (offset && offset <= UINT8_MAX)
			sieve->call_offsets[id] = (uint8_t)offset;
	}
	/* A copy: pages that were read ahead may still be in work when the pass is over. */
	for (size_t i = 0; query->kinds_in_ranges & WL_CALL_KINDS && i < query->range_count; i++) {
		struct wl_range *range = wl_vec_add(&sieve->ranges);

		if (!range)
			return -ENOMEM;
		*range = query->ranges[i];
	}
	return 0;
}

void dat_sieve_free(struct dat_sieve *sieve)
{
	wl_vec_free(&sieve->ranges);
}

bool dat_sieve_spares(const struct dat_sieve *sieve, struct wl_range stamps)
{
	uint64_t from_ns = stamps.from + sieve->offset_ns, to_ns = stamps.to + sieve->offset_ns;
	size_t low = 0, high = sieve->ranges.count;

	if (from_ns > to_ns)
		return true;
	while (low < high) {
		size_t middle = (low + high) / 2;

		if (sieve->ranges.items[middle].to < from_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low < sieve->ranges.count && sieve->ranges.items[low].from <= to_ns;
}

static inline bool is_spare_call(const struct dat_sieve *sieve, const struct wl_page *page)
{
	size_t offset = sieve->call_offsets[wl_record_id(page->record, false)];

	return offset && offset + IP_BYTES <= page->size &&
	       wl_load(page->record + offset, IP_BYTES, false) - sieve->call_ips.from >
		       sieve->call_ips.to - sieve->call_ips.from;
}

/*
 * Steps over the calls that follow one, are of its type and size, and are not wanted. Here the
 * place of a record does not hang on reading the one before, which makes this several times faster.
 */
static inline unsigned int skip_alike(const struct dat_sieve *sieve, struct wl_page *page)
{
	const uint64_t mask = TYPE_MASK | UINT64_C(0xffff) << 32;
	const unsigned int id = wl_record_id(page->record, false);
	const uint64_t alike = page->size / 4 | (uint64_t)id << 32;
	const uint64_t from = sieve->call_ips.from, span = sieve->call_ips.to - from;
	const size_t step = 4 + page->size, ip_at = 4 + sieve->call_offsets[id];
	const uint8_t *at = page->next;
	uint64_t ts = page->ts;
	unsigned int count = 0;

	if (page->size % 4 || page->size > 4 * WL_PAGE_MAX_SHORT_TYPE)
		return 0;
	for (const uint8_t *last = page->end - step; at <= last; at += step, count++) {
		uint64_t head = wl_load(at, 8, false);

		if ((head & mask) != alike || wl_load(at + ip_at, IP_BYTES, false) - from <= span)
			break;
		ts += (uint32_t)head >> WL_PAGE_TYPE_BITS;
	}
	if (count) {
		page->ts = ts;
		page->record = at - page->size;
		page->next = at;
	}
	return count;
}

static uint8_t *put_word(uint8_t *out, uint32_t word)
{
	memcpy(out, &word, sizeof(word));
	return out + sizeof(word);
}

/* No record moves forward: a step in time that needs a longer header had one, or spans a call. */
static void rewrite(uint8_t *bytes, const struct kept *kept, size_t count)
{
	uint8_t *start = bytes + DAT_SIFTED_HEADER_BYTES, *out = start;
	uint64_t ts = wl_load(bytes, 8, false);

	for (const struct kept *end = kept + count; kept < end; ts = kept++->ts) {
		uint64_t delta = kept->ts - ts;
		bool is_short = !(kept->size % 4) && kept->size <= 4 * WL_PAGE_MAX_SHORT_TYPE;

		if (delta > DELTA_MASK) {
			out = put_word(out,
				       WL_PAGE_TIME_EXTEND | (uint32_t)delta << WL_PAGE_TYPE_BITS);
			out = put_word(out, (uint32_t)(delta >> WL_PAGE_DELTA_BITS));
			delta = 0;
		}
		out = put_word(out, (is_short ? kept->size / 4 : WL_PAGE_LONG_RECORD) |
					    (uint32_t)delta << WL_PAGE_TYPE_BITS);
		if (!is_short)
			out = put_word(out, kept->size + 4);
		memmove(out, kept->record, kept->size);
		out += (kept->size + 3) & ~UINT32_C(3);
	}
	put_word(bytes + 8, (uint32_t)(out - start));
}

static void widen(struct wl_range *stamps, uint64_t from, uint64_t to)
{
	stamps->from = WL_MIN(stamps->from, from);
	stamps->to = WL_MAX(stamps->to, to);
}

unsigned int dat_sift(const struct dat_sieve *sieve, uint8_t *bytes, size_t size,
		      struct wl_range *stamps)
{
	struct kept kept[MAX_KEPT + 1], last = { 0 };
	unsigned int records = 0, count = 0;
	struct wl_page page;
	uint64_t first_ts;
	int ret = 0;

	if (!wl_page_open(&page, bytes, size, sifted_layout) || page.lost)
		return 0;
	first_ts = last.ts = page.ts;
	while (count < MAX_KEPT && (ret = wl_page_next(&page)) > 0) {
		bool is_spare = records++ && is_spare_call(sieve, &page);

		if (is_spare)
			records += skip_alike(sieve, &page);
		if (page.ts < last.ts || (page.ts - first_ts) >> (WL_PAGE_DELTA_BITS + 32))
			return 0;
		last = (struct kept){ page.record, page.size, page.ts };
		if (!is_spare)
			kept[count++] = last;
	}
	if (ret || !count)
		return 0;
	if (kept[count - 1].record != last.record)
		kept[count++] = last;
	if (count == records || dat_sieve_spares(sieve, (struct wl_range){ first_ts, last.ts }))
		return 0;
	widen(stamps, first_ts, last.ts);
	rewrite(bytes, kept, count);
	return records - count;
}
