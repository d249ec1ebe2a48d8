// SPDX-License-Identifier: LGPL-2.1-or-later
#include "record/settings.h"

#include <fts.h>
#include <limits.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "kernel/settings.h"
#include "proc/system.h"

#define MOST_LIMITS_GONE 1024
/* The recorder spends at most one part in so many of its time on walking the cgroups. */
#define WALK_PARTS 200

/* A limit of "max" is none. */
WL_PRINTF(2, 3) static bool add_file(struct wl_facts *facts, const char *format, ...)
{
	char path[PATH_MAX], value[256];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	if (!wl_read_line(path, value, sizeof(value)) || wl_starts_with(value, "max"))
		return false;
	wl_facts_add(facts, WL_FACT_SETTING, "%s=%s", path, value);
	return true;
}

static void add_cpu(struct wl_facts *facts, int cpu)
{
	if (add_file(facts, WL_SETTING_FAIR_SERVER, cpu, "runtime"))
		add_file(facts, WL_SETTING_FAIR_SERVER, cpu, "period");
	for (int state = 0; add_file(facts, WL_SETTING_IDLE_STATE, cpu, state, "name"); state++)
		add_file(facts, WL_SETTING_IDLE_STATE, cpu, state, "latency");
}

static void add_throttled_count(struct wl_facts *facts, const char *cgroup)
{
	char path[PATH_MAX], name[64], value[32];
	FILE *stat;

	snprintf(path, sizeof(path), "%s/cpu.stat", cgroup);
	stat = fopen(path, "re");
	if (!stat)
		return;
	while (fscanf(stat, "%63s %31s", name, value) == 2)
		if (!strcmp(name, "nr_throttled"))
			wl_facts_add(facts, WL_FACT_SETTING, "%s/" WL_CGROUP_THROTTLED "=%s",
				     cgroup, value);
	fclose(stat);
}

/* Reading cpu.stat takes every CPU's lock, so @with_counts is for when a file is saved. */
static void add_cgroups(struct wl_facts *facts, bool with_counts)
{
	FTS *tree = fts_open((char *[]){ WL_CGROUP_ROOT, NULL },
			     FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT | FTS_XDEV, NULL);

	if (!tree)
		return;
	for (FTSENT *entry; (entry = fts_read(tree));) {
		if (entry->fts_info != FTS_D)
			continue;
		if (add_file(facts, "%s/cpu.max", entry->fts_path) && with_counts)
			add_throttled_count(facts, entry->fts_path);
		add_file(facts, "%s/memory.high", entry->fts_path);
		add_file(facts, "%s/memory.max", entry->fts_path);
	}
	fts_close(tree);
}

static bool has_gone(const struct wl_fact *limit)
{
	char cgroup[PATH_MAX];

	wl_copy_text(cgroup, sizeof(cgroup), limit->value,
		     strrchr(limit->value, '/') - limit->value);
	return access(cgroup, F_OK);
}

static void read_cgroups(struct wl_settings *settings, bool with_counts)
{
	uint64_t cpu_ns = wl_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	struct wl_facts limits = { 0 };
	size_t gone = 0;

	add_cgroups(&limits, with_counts);
	wl_vec_for_each(limit, &settings->cgroups.list)
		if (has_gone(limit) && gone++ < MOST_LIMITS_GONE)
			wl_facts_add(&limits, WL_FACT_SETTING, "%s", limit->value);
	wl_facts_free(&settings->cgroups);
	settings->cgroups = limits;
	settings->next_ns =
		wl_trace_now_ns() + WALK_PARTS * (wl_clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns);
}

void wl_settings_update(struct wl_settings *settings, uint64_t moves)
{
	if (moves == settings->moves || wl_trace_now_ns() < settings->next_ns)
		return;
	settings->moves = moves;
	read_cgroups(settings, false);
}

void wl_settings_free(struct wl_settings *settings)
{
	wl_facts_free(&settings->cgroups);
}

static void add_disks(struct wl_facts *facts)
{
	FILE *list = fopen("/proc/partitions", "re");
	char line[256], major[16], minor[16], name[64];

	if (!list)
		return;
	while (fgets(line, sizeof(line), list))
		if (sscanf(line, " %15[0-9] %15s %*s %63s", major, minor, name) == 3)
			wl_facts_add(facts, WL_FACT_SETTING, WL_SETTING_DISK "=%s",
				     (unsigned int)strtoul(major, NULL, 10),
				     (unsigned int)strtoul(minor, NULL, 10), name);
	fclose(list);
}

void wl_facts_add_settings(struct wl_facts *facts, struct wl_settings *settings, const int *cpus,
			   size_t cpu_count)
{
	static const char *const files[] = {
		WL_SETTING_BUILD,      WL_SETTING_PREEMPT,   WL_SETTING_PRINTK,
		WL_SETTING_RT_RUNTIME, WL_SETTING_RT_PERIOD, WL_SETTING_NUMA_BALANCING,
		WL_SETTING_MIN_FREE,   WL_SETTING_DEFRAG,    WL_SETTING_WORK_CPUS,
	};

	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		add_file(facts, "%s", files[i]);
	for (size_t i = 0; i < cpu_count; i++)
		add_cpu(facts, cpus[i]);
	read_cgroups(settings, true);
	wl_facts_add_all(facts, &settings->cgroups);
	add_disks(facts);
}
