/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The recorded events, each with its own layout of samples, and the parsing of a sample. */
#ifndef WL_READ_PERFDATA_SAMPLE_H
#define WL_READ_PERFDATA_SAMPLE_H

#include "base/arena.h"
#include "base/map.h"
#include "base/vec.h"
#include "model/limits.h"
#include "read/perfdata/record.h"

#define WL_PERF_MAX_EVENTS 65536
#define WL_PERF_MAX_IDS (4 * 1024 * 1024) /* one for each event on each CPU and thread */

/* What a sample needs to be read as a trace event. */
#define WL_PERF_TRACE_FIELDS (PERF_SAMPLE_RAW | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)

/* What matters here of a perf_event_attr. */
struct wl_perf_attr {
	uint32_t type;
	uint64_t config;
	uint64_t sample_type, read_format, branch_sample_type, sample_regs_user;
	bool sample_id_all;
	bool thinned;	  /* a sample stands for several hits */
	bool from_exec;	  /* it follows a command */
	bool overwrite;	  /* its buffers kept only the newest records */
	int clockid;	  /* -1 for perf's own clock */
	const char *name; /* perf's, or NULL */
	/* Where a plain sample has these. @raw_at is 0 if the samples are not plain. */
	uint8_t tid_at, cpu_at, raw_at;
	bool decodes; /* its samples hold trace records whose format is known */
};

/* Zeroed memory has no events. */
struct wl_perf_attrs {
	WL_VEC(struct wl_perf_attr *) list;
	struct wl_map by_id;
	size_t id_at; /* in a sample; SIZE_MAX where there is none to look up */
	struct wl_arena arena;
};

/* What a sample holds. The kernel's other records end with the first few of these. */
struct wl_perf_sample {
	const struct wl_perf_attr *attr;
	uint64_t id;
	uint64_t ts_ns; /* 0 if not given */
	int pid, tid;	/* in the recorder's pid namespace; -1 if not given */
	int cpu;	/* -1 if not given */

	uint64_t ip, period;
	struct wl_cursor chain; /* addresses of 8 bytes, and PERF_CONTEXT_* marks among them */
	struct wl_cursor raw;
	uint64_t user_abi;
	struct wl_cursor user_regs;  /* those of @attr's sample_regs_user, 8 bytes each */
	struct wl_cursor user_stack; /* only the part that the kernel filled */
};

/* These return 0, -E2BIG past a limit, or -ENOMEM. Adding an id adds it to the last event. */
int wl_perf_attrs_add(struct wl_perf_attrs *attrs, struct wl_cursor bytes);
int wl_perf_attrs_add_id(struct wl_perf_attrs *attrs, uint64_t id);
void wl_perf_attrs_free(struct wl_perf_attrs *attrs);

bool wl_perf_parse_any(const struct wl_perf_attrs *attrs, const struct wl_perf_record *record,
		       struct wl_perf_sample *sample);

/*
 * Nearly every sample is plain: fields of fixed size in this machine's byte order, then a trace
 * record. This reads those alone, and leaves out @id, @ip and @period, which they do not need.
 */
static inline bool wl_perf_parse_plain(const struct wl_perf_attrs *attrs, const uint8_t *body,
				       size_t size, struct wl_perf_sample *sample)
{
	const struct wl_perf_attr *attr;
	uint32_t cpu;
	size_t raw_size;

	if (size < 8 || !attrs->list.count)
		return false;
	attr = attrs->id_at <= size - 8 ?
		       wl_map_get(&attrs->by_id, wl_load(body + attrs->id_at, 8, false)) :
		       attrs->list.items[0];
	if (!attr || !attr->raw_at || size < attr->raw_at)
		return false;
	cpu = wl_load(body + attr->cpu_at, 4, false);
	raw_size = wl_load(body + attr->raw_at - 4, 4, false);
	if (cpu >= WL_MAX_CPUS || attr->raw_at + raw_size != size)
		return false;
	sample->attr = attr;
	sample->pid = (int)wl_load(body + attr->tid_at, 4, false);
	sample->tid = (int)wl_load(body + attr->tid_at + 4, 4, false);
	sample->ts_ns = wl_load(body + attr->tid_at + 8, 8, false);
	sample->cpu = (int)cpu;
	sample->raw = wl_cursor_over(body + attr->raw_at, raw_size, false);
	sample->chain.left = sample->user_regs.left = sample->user_stack.left = 0;
	return true;
}

/*
 * Parses a PERF_RECORD_SAMPLE, or the sample_id at the end of another of the kernel's records.
 * Returns false if it is not what its event promises. @sample points into @record.
 */
static inline bool wl_perf_parse(const struct wl_perf_attrs *attrs,
				 const struct wl_perf_record *record, struct wl_perf_sample *sample)
{
	return likely(record->type == PERF_RECORD_SAMPLE &&
		      wl_perf_parse_plain(attrs, record->body.at, record->body.left, sample)) ||
	       wl_perf_parse_any(attrs, record, sample);
}

/* Copies the kernel's part of the call chain, up to WL_MAX_STACK_DEPTH. Returns its depth. */
unsigned int wl_perf_kernel_chain(const struct wl_perf_sample *sample, uint64_t *ips);

#endif
