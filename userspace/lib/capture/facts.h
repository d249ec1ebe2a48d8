/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a recording says beside its events: about the machine, and about how it was made. */
#ifndef WL_CAPTURE_FACTS_H
#define WL_CAPTURE_FACTS_H

#include <time.h>

#include "capture/session.h"
#include "model/trace.h"

#define WL_CLOCKSOURCE_FILE "/sys/devices/system/clocksource/clocksource0/current_clocksource"

/* Zeroed memory is an empty list. */
struct wl_facts {
	WL_VEC(struct wl_fact) list;
	struct wl_arena strings;
	bool out_of_memory; /* so that a run of additions needs one check */
};

/* @key must outlive the list. */
void wl_facts_add(struct wl_facts *facts, const char *key, const char *format, ...) WL_PRINTF(3, 4);
void wl_facts_add_session(struct wl_facts *facts, const struct wl_session *session);
void wl_facts_free(struct wl_facts *facts);

/* The running kernel's, as WL_FACT_PREEMPTION, or NULL if it does not say. */
const char *wl_preemption_model(void);

/* The first line of a small file, without its newline. Returns whether there was one. */
bool wl_read_line(const char *path, char *line, size_t size);

uint64_t wl_clock_ns(clockid_t clock);

#endif
