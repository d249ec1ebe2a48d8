/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The values that options take. Each parser returns whether all of @text was one. */
#ifndef CLI_VALUES_H
#define CLI_VALUES_H

#include "base/util.h"
#include "model/limits.h"

struct cpu_list {
	bool given;
	uint8_t bits[WL_MAX_CPUS / 8];
};

/* "200us", "1.5ms", "10s", "5m", "2h" */
bool parse_time(const char *text, uint64_t *ns);
/* A trace timestamp: "2.700688" */
bool parse_seconds(const char *text, uint64_t *ns);
/* "4096", "512K", "1.5M", "1GB" */
bool parse_size(const char *text, uint64_t *bytes);
/* A whole number from 1 up. */
bool parse_count(const char *text, uint64_t *count);
/* "0,2-5". Adds to what @cpus holds. */
bool parse_cpus(const char *text, struct cpu_list *cpus);

/* A list that was not given holds every CPU. */
static inline bool cpu_list_has(const struct cpu_list *cpus, int cpu)
{
	return !cpus->given || cpus->bits[cpu / 8] & 1 << cpu % 8;
}

#endif
