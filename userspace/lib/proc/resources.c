// SPDX-License-Identifier: LGPL-2.1-or-later
#include "proc/resources.h"

#include <inttypes.h>
#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "model/limits.h"
#include "proc/system.h"
#include "proc/tasks.h"

/* A real-time priority would cause delays of its own. */
#define READER_NICE (-15)

struct cpus {
	cpu_set_t sets[WL_MAX_CPUS / CPU_SETSIZE];
};

/* A list is "1,4-7". */
static struct cpus without_listed(struct cpus cpus, const char *path)
{
	char line[4096], *at = line;

	wl_read_line(path, line, sizeof(line));
	while (*at >= '0' && *at <= '9') {
		unsigned long first = strtoul(at, &at, 10);
		unsigned long last = *at == '-' ? strtoul(at + 1, &at, 10) : first;

		for (; first <= last && first < WL_MAX_CPUS; first++)
			CPU_CLR_S(first, sizeof(cpus), cpus.sets);
		at += *at == ',';
	}
	return cpus;
}

static struct cpus without_bits(struct cpus cpus, const uint8_t *bits)
{
	for (size_t cpu = 0; bits && cpu < WL_MAX_CPUS; cpu++)
		if (bits[cpu / 8] & 1 << cpu % 8)
			CPU_CLR_S(cpu, sizeof(cpus), cpus.sets);
	return cpus;
}

/* The kernel refuses a set without a CPU that is online. */
static void narrow(struct cpus *allowed, struct cpus fewer)
{
	if (!sched_setaffinity(0, sizeof(fewer), fewer.sets))
		*allowed = fewer;
}

void wl_leave_studied_cpus(const uint8_t *studied)
{
	struct cpus allowed;

	if (sched_getaffinity(0, sizeof(allowed), allowed.sets))
		return;
	narrow(&allowed, without_listed(allowed, "/sys/devices/system/cpu/isolated"));
	narrow(&allowed, without_listed(allowed, "/sys/devices/system/cpu/nohz_full"));
	narrow(&allowed, without_bits(allowed, studied));
}

bool wl_may_run_outside(int tid, const uint8_t *bits)
{
	struct cpus allowed;

	if (sched_getaffinity(tid, sizeof(allowed), allowed.sets))
		return false;
	allowed = without_bits(allowed, bits);
	return CPU_COUNT_S(sizeof(allowed), allowed.sets);
}

void wl_become_reader(void)
{
	setpriority(PRIO_PROCESS, (id_t)gettid(), READER_NICE);
}

static uint64_t cgroup_number(const char *cgroup, const char *file)
{
	char path[PATH_MAX + 64], line[32];

	snprintf(path, sizeof(path), "/sys/fs/cgroup%s/%s", cgroup, file);
	if (!wl_read_line(path, line, sizeof(line)) || !strcmp(line, "max"))
		return WL_UNKNOWN;
	return strtoull(line, NULL, 10);
}

/* A container's own limit is at what it sees as the root. */
static uint64_t left_in_cgroups(void)
{
	const struct wl_proc_task self = { .directory = "/proc/self" };
	uint64_t least = WL_UNKNOWN;
	char cgroup[PATH_MAX], *slash;

	if (!wl_proc_read_cgroup(&self, cgroup, sizeof(cgroup)))
		return least;
	do {
		uint64_t most = cgroup_number(cgroup, "memory.max");
		uint64_t used = cgroup_number(cgroup, "memory.current");

		/* Much of what is used may be cache, which can be taken back. */
		if (most != WL_UNKNOWN)
			least = WL_MIN(least, WL_MAX(most - WL_MIN(used, most), most / 8));
		slash = strrchr(cgroup, '/');
		if (slash)
			*slash = '\0';
	} while (slash);
	return least;
}

uint64_t wl_available_memory(void)
{
	uint64_t in_cgroups = left_in_cgroups(), kib = WL_UNKNOWN / 1024;
	FILE *file = fopen("/proc/meminfo", "re");
	char line[128];

	while (file && fgets(line, sizeof(line), file))
		if (sscanf(line, "MemAvailable: %" SCNu64, &kib) == 1)
			break;
	if (file)
		fclose(file);
	return WL_MIN(in_cgroups, kib * 1024);
}
