/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The latest pages of one CPU, in the recorder's own memory. The oldest make way for new ones. */
#ifndef WL_RECORD_RING_H
#define WL_RECORD_RING_H

#include "decode/page.h"

/* A position counts bytes from the start of the recording, so it stays true as the ring turns. */
struct wl_ring {
	int cpu;
	size_t page_size;
	struct wl_layout layout;
	uint8_t *bytes;
	size_t size;
	uint64_t tail, head; /* the oldest page, and the next to come */
	bool wrapped;	     /* there were pages before the oldest */
};

/* The caller sets the first three members. Returns 0 or -ENOMEM. */
int wl_ring_init(struct wl_ring *ring, size_t size);
void wl_ring_free(struct wl_ring *ring);

/* Room for a whole page. Only the part of it that is in use stays, at wl_ring_push(). */
void *wl_ring_reserve(struct wl_ring *ring);
void wl_ring_push(struct wl_ring *ring);

/* The page at *@position, which moves on to the next. NULL at the head. */
const uint8_t *wl_ring_next(const struct wl_ring *ring, uint64_t *position, size_t *size);
/* The position of the last page that begins at or before @ts_ns; else of the oldest. */
uint64_t wl_ring_seek(const struct wl_ring *ring, uint64_t ts_ns);
/* When the first page begins that has at most @bytes of pages from there on; 0 if that is all. */
uint64_t wl_ring_time_within(const struct wl_ring *ring, size_t bytes);

/* When the last gap before @ts_ns ended; 0 if the ring has all the pages there ever were. */
uint64_t wl_ring_whole_since(const struct wl_ring *ring, uint64_t ts_ns);

/*
 * Makes @copy hold the events from @from_ns, or a little earlier, to exactly @to_ns. Where earlier
 * ones are left out, its first page says so as the kernel would. Returns 0 or -ENOMEM.
 */
int wl_ring_copy(struct wl_ring *copy, const struct wl_ring *ring, uint64_t from_ns,
		 uint64_t to_ns);

#endif
