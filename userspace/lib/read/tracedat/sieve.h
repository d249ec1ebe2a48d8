/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Most passes want few of a trace's calls. A sieve takes the others out of a page, where it lies,
 * so that any thread can do it. The first and the last record stay, and with them the page's times.
 */
#ifndef WL_READ_TRACEDAT_SIEVE_H
#define WL_READ_TRACEDAT_SIEVE_H

#include "read/tracedat/file.h"

/* A page's time, and the length of its records. */
#define DAT_SIFTED_HEADER_BYTES 16

/* Zeroed memory lets everything through. */
struct dat_sieve {
	bool is_on;
	struct wl_range call_ips;	/* these calls stay */
	WL_VEC(struct wl_range) ranges; /* and all pages that touch these times */
	uint64_t offset_ns;
	uint8_t call_offsets[WL_EVENT_IDS]; /* where a call has its function; 0 for other events */
};

/* Returns 0 or -ENOMEM. */
int dat_sieve_set(struct dat_sieve *sieve, const struct dat_file *file,
		  const struct wl_query *query);
void dat_sieve_free(struct dat_sieve *sieve);

/* Whether the pass wants every record of some time within @stamps, which are the file's own. */
bool dat_sieve_spares(const struct dat_sieve *sieve, struct wl_range stamps);

/*
 * Returns how many records it took out, and widens @stamps to hold the page's. A page that is
 * unusual in any way is left as it is.
 */
unsigned int dat_sift(const struct dat_sieve *sieve, uint8_t *bytes, size_t size,
		      struct wl_range *stamps);

/* How much of a page is in use. */
static inline size_t dat_page_bytes(const uint8_t *page, size_t size)
{
	return WL_MIN(DAT_SIFTED_HEADER_BYTES + (uint64_t)wl_load(page + 8, 4, false), size);
}

#endif
