// SPDX-License-Identifier: LGPL-2.1-or-later
#include "decode/page.h"

#define MISSED_EVENTS (UINT32_C(1) << 31)
#define MISSED_STORED (UINT32_C(1) << 30)
/* An absolute timestamp has no room for these bits. */
#define TIME_STAMP_HIGH_BITS (UINT64_C(0x1f) << 59)

bool wl_page_open(struct wl_page *page, const void *data, size_t size, struct wl_layout layout)
{
	struct wl_cursor cursor = wl_cursor_over(data, size, wl_layout_swaps(layout));
	uint64_t ts = wl_cursor_u64(&cursor);
	/* The flags are sign-extended on a 64-bit kernel. */
	uint32_t commit = wl_cursor_number(&cursor, layout.long_size);
	size_t length = commit & ~(MISSED_EVENTS | MISSED_STORED);
	const uint8_t *records = wl_cursor_take(&cursor, length);

	*page = (struct wl_page){ .next = data, .end = data, .big_endian = layout.big_endian };
	if (cursor.overrun)
		return false;
	page->ts = ts;
	page->next = records;
	page->end = records + length;
	if (commit & MISSED_EVENTS) {
		if (commit & MISSED_STORED)
			page->lost = wl_cursor_number(&cursor, layout.long_size);
		if (!page->lost)
			page->lost = WL_UNKNOWN;
	}
	return true;
}

/* The low half of the word that follows the page's time. */
static uint32_t *commit_of(void *data, struct wl_layout layout)
{
	return (uint32_t *)data + 2 + (layout.big_endian && layout.long_size == 8);
}

void wl_page_mark_lost(void *data, struct wl_layout layout)
{
	*commit_of(data, layout) |= MISSED_EVENTS;
}

bool wl_page_end_at(void *data, size_t size, struct wl_layout layout, uint64_t ts)
{
	uint32_t *commit = commit_of(data, layout);
	const uint8_t *start, *end;
	struct wl_page page;

	if (!wl_page_open(&page, data, size, layout))
		return false;
	for (start = end = page.next; wl_page_next(&page) > 0 && page.ts <= ts;)
		end = page.next;
	/* A count of lost events would have to follow the last record. */
	if (end != page.end)
		*commit = (*commit & MISSED_EVENTS) | (uint32_t)(end - start);
	return end != start;
}

static uint64_t absolute_time(uint64_t stamp, uint64_t previous)
{
	if (!(previous & TIME_STAMP_HIGH_BITS))
		return stamp;
	stamp |= previous & TIME_STAMP_HIGH_BITS;
	return stamp < previous ? stamp + (UINT64_C(1) << 59) : stamp;
}

/* The header is a C bit field, so the byte order also decides which end the type is at. */
static uint32_t read_header(struct wl_cursor *cursor, bool big_endian, uint32_t *delta)
{
	uint32_t header = wl_cursor_u32(cursor);

	*delta =
		big_endian ? header & ((1 << WL_PAGE_DELTA_BITS) - 1) : header >> WL_PAGE_TYPE_BITS;
	return big_endian ? header >> WL_PAGE_DELTA_BITS : header & ((1 << WL_PAGE_TYPE_BITS) - 1);
}

int wl_page_next_slow(struct wl_page *page)
{
	struct wl_cursor cursor = wl_cursor_over(page->next, page->end - page->next,
						 page->big_endian != WL_HOST_BIG_ENDIAN);

	page->next = page->end;
	while (cursor.left) {
		uint32_t delta, type = read_header(&cursor, page->big_endian, &delta);
		uint64_t word;

		if (type == WL_PAGE_PADDING && !delta)
			return 0;
		if (type == WL_PAGE_TIME_EXTEND || type == WL_PAGE_TIME_STAMP) {
			word = (uint64_t)wl_cursor_u32(&cursor) << WL_PAGE_DELTA_BITS | delta;
			page->ts = type == WL_PAGE_TIME_STAMP ? absolute_time(word, page->ts) :
								page->ts + word;
			continue;
		}
		/* A length that has a word of its own counts that word too. */
		page->size = type == WL_PAGE_LONG_RECORD || type == WL_PAGE_PADDING ?
				     wl_cursor_u32(&cursor) - 4 :
				     4 * type;
		page->record = wl_cursor_take(&cursor, ((uint64_t)page->size + 3) & ~UINT64_C(3));
		page->ts += delta;
		if (type == WL_PAGE_PADDING)
			continue;
		if (cursor.overrun || page->size < WL_RECORD_MIN_BYTES)
			return -1;
		page->next = cursor.at;
		return 1;
	}
	return cursor.overrun ? -1 : 0;
}
