/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Perfetto gives events and their fields numbers. This gives them back their names. */
#ifndef WL_READ_PERFETTO_TYPES_H
#define WL_READ_PERFETTO_TYPES_H

#include "kernel/events.h"
#include "model/trace.h"
#include "read/perfetto/wire.h"

#define PF_SWITCH 4
#define PF_WAKING 20
/* An event for which Perfetto has no message: it spells out its own name and its fields'. */
#define PF_GENERIC 327

#define PF_MAX_TYPES 65536
#define PF_MAX_FIELDS 128

enum pf_meaning {
	PF_SIGNED,
	PF_UNSIGNED,
	PF_SYMBOL, /* the id of a kernel symbol; in old traces, an address */
};

struct pf_field {
	const char *name; /* NULL where no field has this number */
	enum pf_meaning meaning;
	const struct wl_row_field *to; /* or NULL */
};

struct pf_type {
	const char *name;
	const struct wl_event_row *row; /* or NULL */
	enum wl_kind kind;
	size_t field_count;
	struct pf_field fields[]; /* by number */
};

/* Zeroed memory but for @trace is an empty table. */
struct pf_types {
	struct wl_trace *trace;
	struct wl_arena arena;
	struct wl_map by_id, by_name;
};

/* These give NULL when out of memory. Past the limit, all further types are one. */
const struct pf_type *pf_type(struct pf_types *types, uint32_t id);
const struct pf_type *pf_generic_type(struct pf_types *types, struct pb name);

/* Learns a type that the trace itself describes. Returns 0 or -ENOMEM. */
int pf_describe_type(struct pf_types *types, struct pb descriptor);

/* The field of @row that has this name, or NULL. */
const struct wl_row_field *pf_row_field(const struct wl_event_row *row, struct pb name);
void pf_types_free(struct pf_types *types);

#endif
