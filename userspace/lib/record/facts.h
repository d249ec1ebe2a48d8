/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a recording says beside its events: about the machine, and about how it was made. */
#ifndef WL_RECORD_FACTS_H
#define WL_RECORD_FACTS_H

#include "model/trace.h"

/* Zeroed memory is an empty list. */
struct wl_facts {
	WL_VEC(struct wl_fact) list;
	struct wl_arena strings;
	bool out_of_memory; /* so that a run of additions needs one check */
};

/* @key must outlive the list. */
void wl_facts_add(struct wl_facts *facts, const char *key, const char *format, ...) WL_PRINTF(3, 4);
/* Adds "1" if @on. */
void wl_facts_add_flag(struct wl_facts *facts, const char *key, bool on);
void wl_facts_add_all(struct wl_facts *facts, const struct wl_facts *others);
/* @preemption may be NULL. The governor is that of @cpu. */
void wl_facts_add_machine(struct wl_facts *facts, const char *preemption, int cpu);
void wl_facts_free(struct wl_facts *facts);

#endif
