/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A Perfetto trace is a run of packets. Those that matter most hold a bundle: some kernel events
 * of one CPU. The field numbers are those of protos/perfetto/trace in Perfetto's source.
 */
#ifndef WL_READ_PERFETTO_PACKET_H
#define WL_READ_PERFETTO_PACKET_H

#include "base/vec.h"
#include "read/perfetto/wire.h"

#define PF_TRACE_PACKET 1
#define PF_MAX_PACKET_BYTES (UINT32_C(32) << 20)
#define PF_MAX_ITEMS (4 * 1024 * 1024)

enum pf_content {
	PF_BUNDLE = 1,
	PF_PROCESS_TREE = 2,
	PF_TRACE_STATS = 35,
	PF_SYSTEM_INFO = 45,
	PF_ZLIB_PACKETS = 50,
	PF_ZSTD_PACKETS = 133,
};

struct pf_packet {
	unsigned int kind; /* an enum pf_content, or 0 for what we do not read */
	struct pb content;
	struct pb interned;
	uint32_t sequence;
	bool follows_loss;   /* packets of its sequence were dropped, or it is the first */
	bool clears_symbols; /* the ids of kernel symbols start afresh */
	bool is_remote;	     /* it comes from another machine */
};

/* Events of one time and CPU are taken in this order. */
enum pf_form {
	PF_COMPACT_WAKING,
	PF_WHOLE,
	PF_COMPACT_SWITCH,
};

/* A kernel event, found but not decoded. */
struct pf_item {
	uint64_t ts_ns;
	uint32_t at, size; /* its payload, or the name in a compact one, from the @base */
	int pid;	   /* the current task, or the one that a compact event names */
	uint16_t cpu;
	uint8_t form;
	uint8_t flags; /* common_flags of a compact waking */
	union {
		struct {
			uint32_t type;
			uint32_t generation; /* of kernel symbols */
		};
		struct {
			int prio;
			uint32_t state_or_cpu;
		};
	};
};

struct pf_items {
	const uint8_t *base;
	WL_VEC(struct pf_item) list;
	WL_VEC(struct pb) names; /* the bundle's own, while it is being read */
};

struct pf_bundle {
	uint64_t cpu;
	bool follows_loss, has_errors, has_descriptors;
	uint64_t clock;
	uint64_t previous_end_ns; /* the last event of the CPU's bundle before; 0 if not given */
};

#define PF_BUNDLE_DESCRIPTOR 11
#define PF_INTERNED_SYMBOL 26

/* False if @message is broken. */
bool pf_read_packet(struct pb message, struct pf_packet *packet);

/*
 * Appends the bundle's events to @items, or none if it fails. Returns 0, -EBADMSG, -ENOMEM,
 * -ERANGE for a CPU past the limit, or -E2BIG for too many events.
 */
int pf_read_bundle(struct pb message, uint32_t generation, struct pf_bundle *bundle,
		   struct pf_items *items);
void pf_items_free(struct pf_items *items);

#endif
