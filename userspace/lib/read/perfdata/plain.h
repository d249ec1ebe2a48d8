/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Nearly every record is a plain sample: fields of fixed size in this machine's byte order, then a
 * trace record. Reading those in place, by offsets, is what makes a large file quick. Whatever is
 * not plainly one is left to wl_perf_window_next() and wl_perf_parse().
 */
#ifndef WL_READ_PERFDATA_PLAIN_H
#define WL_READ_PERFDATA_PLAIN_H

#include "decode/page.h"
#include "model/limits.h"
#include "read/perfdata/sample.h"

/* No plain sample is shorter: a header, the task, the time, the CPU and a trace record. */
#define WL_PERF_PLAIN_MIN_BYTES 48

#define PREFETCH_BYTES 1024

struct wl_perf_plain {
	const struct wl_perf_attr *attr;
	const uint8_t *bytes; /* from its header on */
	size_t size;
};

/* Whether the @left bytes at @bytes start with a whole plain sample. @attrs is not empty. */
static inline bool wl_perf_plain_at(const struct wl_perf_attrs *attrs, const uint8_t *bytes,
				    size_t left, struct wl_perf_plain *plain)
{
	const struct wl_perf_attr *attr;
	size_t size;

	if (left < WL_PERF_PLAIN_MIN_BYTES || wl_load(bytes, 4, false) != PERF_RECORD_SAMPLE)
		return false;
	size = wl_load(bytes + 6, 2, false);
	attr = attrs->id_at == SIZE_MAX ?
		       attrs->list.items[0] :
		       wl_map_get(&attrs->by_id,
				  wl_load(bytes + WL_PERF_HEADER_BYTES + attrs->id_at, 8, false));
	if (!attr || !attr->raw_at || size > left ||
	    size < (size_t)attr->raw_at + WL_RECORD_MIN_BYTES)
		return false;
	*plain = (struct wl_perf_plain){ attr, bytes, size };
	return wl_load(bytes + attr->cpu_at, 4, false) < WL_MAX_CPUS &&
	       attr->raw_at + wl_load(bytes + attr->raw_at - 4, 4, false) == size;
}

/* It leaves out @id, @ip and @period, which say nothing of a trace event. */
static inline void wl_perf_plain_parse(const struct wl_perf_plain *plain,
				       struct wl_perf_sample *sample)
{
	const struct wl_perf_attr *attr = plain->attr;
	const uint8_t *ids = plain->bytes + attr->tid_at;

	sample->attr = attr;
	sample->cpu = (int)wl_load(plain->bytes + attr->cpu_at, 4, false);
	/* Member by member: a whole cursor is built on the stack, and its copy stalls. */
	sample->raw.at = plain->bytes + attr->raw_at;
	sample->raw.left = plain->size - attr->raw_at;
	sample->raw.swap = sample->raw.overrun = false;
	sample->pid = (int)wl_load(ids, 4, false);
	sample->tid = (int)wl_load(ids + 4, 4, false);
	sample->ts_ns = wl_load(ids + 8, 8, false);
	sample->chain.left = sample->user_regs.left = sample->user_stack.left = 0;
}

/* Steps over the window's next record if it is a plain sample that has been read in whole. */
static inline bool wl_perf_plain_next(struct wl_perf_window *window,
				      const struct wl_perf_attrs *attrs,
				      struct wl_perf_plain *plain)
{
	if (!window->buffer || !attrs->list.count ||
	    !wl_perf_plain_at(attrs, window->buffer + window->at, window->count - window->at,
			      plain))
		return false;
	/* Each record's place hangs on the one before, and the kernel's copy left none in the
	 * cache. */
	__builtin_prefetch(plain->bytes + PREFETCH_BYTES);
	__builtin_prefetch(plain->bytes + PREFETCH_BYTES + 64);
	window->at += plain->size;
	window->offset += plain->size;
	return true;
}

#endif
