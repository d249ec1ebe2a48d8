/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * An open perf.data.
 *
 * perf copies each CPU's buffer to the file in turn, so records are in order only within such a
 * chunk, and one round of chunks can be larger than memory. Opening therefore reads the file once
 * and notes where each run of ascending records lies. A pass merges the runs, and reads only from
 * those that overlap its present time. That is exact even where perf's marks of rounds are not:
 * for --overwrite, and for a sample that an interrupt overtook.
 */
#ifndef WL_READ_PERFDATA_FILE_H
#define WL_READ_PERFDATA_FILE_H

#include "decode/decoder.h"
#include "read/input.h"
#include "read/perfdata/loss.h"
#include "read/perfdata/sample.h"
#include "read/perfdata/tasks.h"
#include "unwind/unwinder.h"

#define WL_PERF_MAX_RUNS (16 * 1024 * 1024)

struct wl_perf_run {
	uint64_t first_ns;
	uint64_t offset;
	uint32_t size;
	bool unpacked; /* it lies in the spool */
};

struct wl_perf_file {
	struct wl_trace *trace;
	struct wl_input input;
	struct wl_input spool; /* what the compressed records hold; its fd is -1 without any */
	bool swap;
	uint64_t data_offset, data_end; /* as the header has them: a cut file ends sooner */

	struct wl_perf_attrs attrs;
	struct wl_decoder *decoder;
	bool has_formats;
	int cpus;
	bool per_task;	       /* its trace events follow some tasks, not whole CPUs */
	uint64_t text_address; /* of the kernel's _text, or 0 */

	WL_VEC(struct wl_perf_run) runs; /* by @first_ns */
	uint64_t samples;
	struct wl_perf_loss loss;
	struct wl_perf_tasks tasks;
	struct wl_unwinder unwinder;
	struct wl_map deferred; /* by cookie: where each deferred call chain lies */
};

/* Whether a record takes part in the merge: the samples, and what changes their meaning. */
static inline bool wl_perf_is_ordered(uint32_t type)
{
	return type == PERF_RECORD_SAMPLE || type == PERF_RECORD_COMM || type == PERF_RECORD_FORK ||
	       type == PERF_RECORD_EXIT || type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2;
}

/* header.c */
bool wl_perf_probe(const void *head, size_t size);
int wl_perf_read_header(struct wl_perf_file *file, struct wl_error *error);

/* features.c. Damage is noted and is no error. */
#define WL_PERF_FEATURE_TRACING_DATA 1
int wl_perf_read_feature(struct wl_perf_file *file, uint64_t feature, uint64_t offset,
			 uint64_t size, struct wl_error *error);

/* index.c: reads every record, for the runs, the losses and the tasks. */
int wl_perf_index(struct wl_perf_file *file, struct wl_error *error);

#endif
