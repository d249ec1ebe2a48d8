// SPDX-License-Identifier: LGPL-2.1-or-later
#include "record/stolen.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/text.h"
#include "model/limits.h"
#include "proc/system.h"

#define MSR_PMU "/sys/bus/event_source/devices/msr/"
#define STEAL_COLUMN 8 /* of a CPU's line in /proc/stat */
#define KEPT_NS (10 * NS_PER_S)

/* An SMI stops every CPU, so the recorder's own is as good as any, and no other is disturbed. */
static int open_smi_counter(void)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	char type[32], event[32];

	if (!wl_read_line(MSR_PMU "type", type, sizeof(type)) ||
	    !wl_read_line(MSR_PMU "events/smi", event, sizeof(event)) ||
	    !wl_starts_with(event, "event="))
		return -1;
	attr.type = strtoul(type, NULL, 10);
	attr.config = strtoull(event + strlen("event="), NULL, 0);
	return (int)syscall(SYS_perf_event_open, &attr, -1, sched_getcpu(), -1,
			    PERF_FLAG_FD_CLOEXEC);
}

static uint64_t steal_ns_in(char *columns)
{
	uint64_t ticks = 0;

	for (int column = 1; column <= STEAL_COLUMN; column++)
		ticks = strtoull(columns, &columns, 10);
	return ticks * (NS_PER_S / sysconf(_SC_CLK_TCK));
}

static void read_steal(struct wl_stolen_counts *counts)
{
	FILE *stat = fopen("/proc/stat", "re");
	char line[512], *columns;

	counts->steal_ns.count = 0;
	if (!stat)
		return;
	/* The first line is the sum of all CPUs. */
	if (fgets(line, sizeof(line), stat) && steal_ns_in(line + strlen("cpu"))) {
		while (fgets(line, sizeof(line), stat) && wl_starts_with(line, "cpu")) {
			size_t cpu = strtoul(line + strlen("cpu"), &columns, 10);

			while (counts->steal_ns.count <= WL_MIN(cpu, WL_MAX_CPUS) &&
			       wl_vec_add(&counts->steal_ns))
				counts->steal_ns.items[counts->steal_ns.count - 1] = WL_UNKNOWN;
			if (cpu < counts->steal_ns.count)
				counts->steal_ns.items[cpu] = steal_ns_in(columns);
		}
	}
	fclose(stat);
}

static void read_counts(int smi_fd, struct wl_stolen_counts *counts)
{
	counts->ts_ns = wl_trace_now_ns();
	if (smi_fd < 0 || read(smi_fd, &counts->smis, sizeof(counts->smis)) != sizeof(counts->smis))
		counts->smis = WL_UNKNOWN;
	read_steal(counts);
}

void wl_stolen_open(struct wl_stolen *stolen)
{
	*stolen = (struct wl_stolen){ .smi_fd = open_smi_counter() };
	stolen->counts_smis = stolen->smi_fd >= 0;
	read_counts(stolen->smi_fd, &stolen->older);
	read_counts(stolen->smi_fd, &stolen->newer);
}

void wl_stolen_forget(struct wl_stolen *stolen)
{
	struct wl_stolen_counts oldest = stolen->older;

	if (wl_trace_now_ns() - stolen->newer.ts_ns < KEPT_NS)
		return;
	stolen->older = stolen->newer;
	stolen->newer = oldest;
	read_counts(stolen->smi_fd, &stolen->newer);
}

void wl_facts_add_stolen(struct wl_facts *facts, const struct wl_stolen *stolen)
{
	const struct wl_stolen_counts *then = &stolen->older;
	struct wl_stolen_counts now = { 0 };

	read_counts(stolen->smi_fd, &now);
	wl_facts_add(facts, WL_FACT_COUNTED, "%" PRIu64 ":%" PRIu64, then->ts_ns, now.ts_ns);
	if (then->smis != WL_UNKNOWN && now.smis != WL_UNKNOWN)
		wl_facts_add(facts, WL_FACT_SMIS, "%" PRIu64, now.smis - then->smis);
	for (size_t cpu = 0; cpu < now.steal_ns.count; cpu++) {
		uint64_t then_ns = cpu < then->steal_ns.count ? then->steal_ns.items[cpu] : 0;
		uint64_t now_ns = now.steal_ns.items[cpu];

		if (now_ns != WL_UNKNOWN && then_ns <= now_ns)
			wl_facts_add(facts, WL_FACT_STEAL, "%zu:%" PRIu64, cpu, now_ns - then_ns);
	}
	wl_vec_free(&now.steal_ns);
}

void wl_stolen_close(struct wl_stolen *stolen)
{
	if (stolen->counts_smis)
		close(stolen->smi_fd);
	stolen->counts_smis = false;
	wl_vec_free(&stolen->older.steal_ns);
	wl_vec_free(&stolen->newer.steal_ns);
}
