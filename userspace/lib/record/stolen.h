/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the kernel cannot trace, but counts: a hypervisor's steal time, and the firmware's SMIs. */
#ifndef WL_RECORD_STOLEN_H
#define WL_RECORD_STOLEN_H

#include "record/facts.h"

struct wl_stolen_counts {
	uint64_t ts_ns;
	uint64_t smis;		   /* WL_UNKNOWN where they are not counted */
	WL_VEC(uint64_t) steal_ns; /* by CPU; empty where no hypervisor has ever reported any */
};

/* Zeroed memory can be closed. */
struct wl_stolen {
	bool counts_smis;
	int smi_fd;
	struct wl_stolen_counts older, newer;
};

void wl_stolen_open(struct wl_stolen *stolen);
/* For a recording that keeps only its last seconds: call it often, and the counts are of those. */
void wl_stolen_forget(struct wl_stolen *stolen);
/* How the counts have moved. */
void wl_facts_add_stolen(struct wl_facts *facts, const struct wl_stolen *stolen);
void wl_stolen_close(struct wl_stolen *stolen);

#endif
