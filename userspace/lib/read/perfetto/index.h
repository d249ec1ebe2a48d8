/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Bundles stand in the order in which they were collected, not in that of time. So the file is read
 * once when it is opened, to learn when each stretch of it begins, and what it says beside events.
 */
#ifndef WL_READ_PERFETTO_INDEX_H
#define WL_READ_PERFETTO_INDEX_H

#include "read/gaps.h"
#include "read/input.h"
#include "read/perfetto/types.h"

/* Whole packets that are loaded together. */
struct pf_segment {
	uint64_t first_ns;
	uint64_t offset;
	uint32_t size;
	uint32_t order;	     /* in the file */
	uint32_t generation; /* of kernel symbols, before its first packet */
	bool is_unpacked;    /* @offset is in the index's @unpacked */
};

/* A generation lasts until the trace numbers its symbols afresh. */
struct pf_symbols {
	WL_VEC(uint64_t) addresses; /* by a generation's start plus an id */
	WL_VEC(size_t) starts;	    /* of each generation but the first */
};

struct pf_index {
	struct wl_input input, unpacked;
	struct pf_types types;
	struct pf_symbols symbols;
	WL_VEC(struct pf_segment) segments; /* by time */
	struct wl_gaps gaps;
	int cpus;
	const char *clock;
	uint64_t covered_from_ns;
};

/* @index is zeroed. Adds the trace's names, facts and notes. Fails without kernel events. */
int pf_index_build(struct pf_index *index, struct wl_trace *trace, const struct wl_input *input,
		   struct wl_error *error);
/* Leaves the input open. */
void pf_index_free(struct pf_index *index);

/* The address that stands for a function; 0 if the trace does not name it. */
uint64_t pf_symbol(const struct pf_symbols *symbols, uint32_t generation, uint64_t id);

#endif
