/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads the settings of kernel/settings.h. It changes none. */
#ifndef WL_RECORD_SETTINGS_H
#define WL_RECORD_SETTINGS_H

#include "record/facts.h"

/* Zeroed memory has read nothing yet. */
struct wl_settings {
	struct wl_facts
		cgroups;  /* their limits: those that are there, and then some that have gone */
	uint64_t moves;	  /* of tasks, as of the last reading */
	uint64_t next_ns; /* no reading before then, to bound what they cost */
};

/* A container's cgroup may go before the recording ends, so limits are read as tasks move. */
void wl_settings_update(struct wl_settings *settings, uint64_t moves);
/* Adds a WL_FACT_SETTING for each that this machine has now, those of @cpus among them. */
void wl_facts_add_settings(struct wl_facts *facts, struct wl_settings *settings, const int *cpus,
			   size_t cpu_count);
void wl_settings_free(struct wl_settings *settings);

#endif
