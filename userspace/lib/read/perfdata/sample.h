/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The recorded events, each with its own layout of samples, and the parsing of a sample. */
#ifndef WL_READ_PERFDATA_SAMPLE_H
#define WL_READ_PERFDATA_SAMPLE_H

#include "base/arena.h"
#include "base/map.h"
#include "base/vec.h"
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
	/* Where the samples have these, if they are plain (plain.h). Else @raw_at is 0. */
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
	uint64_t cgroup;	/* its id; 0 if not given */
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

/*
 * Parses a PERF_RECORD_SAMPLE, or the sample_id at the end of another of the kernel's records.
 * Returns false if it is not what its event promises. @sample points into @record.
 */
bool wl_perf_parse(const struct wl_perf_attrs *attrs, const struct wl_perf_record *record,
		   struct wl_perf_sample *sample);

/* Copies the kernel's part of the call chain, up to WL_MAX_STACK_DEPTH. Returns its depth. */
unsigned int wl_perf_kernel_chain(const struct wl_perf_sample *sample, uint64_t *ips);

#endif
