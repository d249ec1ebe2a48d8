/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes a perf.data in any of its forms, as a machine of either byte order would. */
#ifndef TESTS_PERFDATA_BUILDER_H
#define TESTS_PERFDATA_BUILDER_H

#include "base/vec.h"

struct perf_bytes {
	WL_VEC(uint8_t) data;
	bool big_endian;
};

enum perf_event_kind {
	PERF_WAKING, /* sched:sched_waking, with the fields that `perf record` asks for */
	PERF_DWARF,  /* the same with counts, a call chain, branches, registers and a stack */
	PERF_CYCLES, /* not a trace event */
	PERF_EVENT_KINDS
};

struct perf_builder {
	bool pipe, big_endian;
	bool per_task, overwrite;
	int compressed_type; /* of the records that hold the kernel's: 81, 83, or 0 for none */
	struct perf_bytes records;
};

struct perf_sample {
	enum perf_event_kind kind;
	uint64_t ts_ns;
	int cpu, tid, woken;
	int ns_tid;	    /* @tid if 0 */
	bool kernel_thread; /* PERF_DWARF: it has no registers and no stack */
};

#define PERF_CPUS 4
#define PERF_KERNEL_IP UINT64_C(0xffffffff81000100) /* a chain holds it, then it + 1 */

void perf_add_sample(struct perf_builder *builder, struct perf_sample sample);
void perf_add_comm(struct perf_builder *builder, uint64_t ts_ns, int ns_tid, const char *comm);
void perf_add_lost(struct perf_builder *builder, uint64_t ts_ns, int cpu, uint64_t count);
void perf_add_lost_total(struct perf_builder *builder, int cpu, uint64_t count);
/* A record with @size bytes of zeros. */
void perf_add_record(struct perf_builder *builder, uint32_t type, size_t size);

/* Frees the builder's records. */
struct perf_bytes perf_finish(struct perf_builder *builder);

#endif
