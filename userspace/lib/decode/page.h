/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The records of one page (sub-buffer) of the kernel's ring buffer. */
#ifndef WL_DECODE_PAGE_H
#define WL_DECODE_PAGE_H

#include "base/cursor.h"

/* The traced machine, as far as its pages and records show it. */
struct wl_layout {
	bool big_endian;
	unsigned int long_size; /* the kernel's: 4 or 8 */
};

#define WL_HOST_LAYOUT ((struct wl_layout){ WL_HOST_BIG_ENDIAN, sizeof(long) })

static inline bool wl_layout_swaps(struct wl_layout layout)
{
	return layout.big_endian != WL_HOST_BIG_ENDIAN;
}

/* The common fields: type, flags, preempt count and pid. No record is shorter. */
#define WL_RECORD_MIN_BYTES 8
#define WL_EVENT_IDS 65536

struct wl_page {
	/* The current record. Before the first, @ts is the page's own timestamp. */
	uint64_t ts;
	const uint8_t *record;
	uint32_t size;

	uint64_t lost; /* events lost before this page: 0, a count, or WL_UNKNOWN */

	const uint8_t *next, *end;
	bool big_endian;
};

/* @data outlives @page. Returns false, and leaves @page empty, if the header is impossible. */
bool wl_page_open(struct wl_page *page, const void *data, size_t size, struct wl_layout layout);

/* These two change a page of this machine's. Says that some events were lost before it. */
void wl_page_mark_lost(void *data, struct wl_layout layout);
/* Drops the records after @ts. Returns whether any are left. */
bool wl_page_end_at(void *data, size_t size, struct wl_layout layout, uint64_t ts);

/* A header holds a 5-bit type and a 27-bit time delta. Types 1 to 28 are lengths in words. */
#define WL_PAGE_TYPE_BITS 5
#define WL_PAGE_DELTA_BITS 27
#define WL_PAGE_MAX_SHORT_TYPE 28

/* The other types, from the kernel's include/linux/ring_buffer.h and kernel/trace/ring_buffer.c. */
enum {
	WL_PAGE_LONG_RECORD = 0,
	WL_PAGE_PADDING = 29,
	WL_PAGE_TIME_EXTEND = 30,
	WL_PAGE_TIME_STAMP = 31,
};

/* The usual case of wl_page_next(). For any other it returns false and changes nothing. */
static inline bool wl_page_next_short(struct wl_page *page)
{
	size_t left = page->end - page->next;
	uint32_t header, size;

	if (unlikely(left < 4 || page->big_endian))
		return false;
	header = wl_load(page->next, 4, WL_HOST_BIG_ENDIAN);
	size = 4 * (header & ((1 << WL_PAGE_TYPE_BITS) - 1));
	if (unlikely(size < WL_RECORD_MIN_BYTES || size > 4 * WL_PAGE_MAX_SHORT_TYPE ||
		     size + 4 > left))
		return false;
	page->ts += header >> WL_PAGE_TYPE_BITS;
	page->record = page->next + 4;
	page->size = size;
	page->next += 4 + size;
	return true;
}

/* wl_page_next() for every case. */
int wl_page_next_slow(struct wl_page *page);

/* Returns 1 with the next record, 0 at the page's end, or -1 if the rest of it is damaged. */
static inline int wl_page_next(struct wl_page *page)
{
	return wl_page_next_short(page) ? 1 : wl_page_next_slow(page);
}

#endif
