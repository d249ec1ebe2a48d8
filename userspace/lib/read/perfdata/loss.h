/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Where events are missing from a perf.data. The file tells of a gap only after it, and the
 * stream must tell at its start, so the gaps are worked out as the file is opened.
 */
#ifndef WL_READ_PERFDATA_LOSS_H
#define WL_READ_PERFDATA_LOSS_H

#include "model/limits.h"
#include "read/perfdata/sample.h"

struct wl_perf_gap {
	uint64_t from_ns;
	uint64_t until_ns, count; /* either may be WL_UNKNOWN */
	int cpu;
};

struct wl_perf_cpu {
	bool seen;
	uint64_t first_ns, last_ns; /* of its samples so far */
	uint64_t lost_in_gaps, lost_in_all;
};

/* Zeroed memory has seen nothing. */
struct wl_perf_loss {
	WL_VEC(struct wl_perf_gap) gaps; /* by @from_ns, once finished */
	struct wl_perf_cpu cpus[WL_MAX_CPUS];
	int cpu_count; /* one past the highest that was seen */
	struct wl_map cpu_by_id;

	uint64_t latest_ns;	 /* of any sample so far */
	uint64_t round_ns;	 /* @latest_ns as the last round ended */
	uint64_t complete_ns;	 /* the same for the round before: nothing older is to come */
	size_t damage_gap;	 /* the index of the gap that damage opened */
	unsigned int rounds_due; /* how many must end before that gap does; 0 if none is open */
};

/* Give these the records in the order of the file. Those that return int give 0 or -ENOMEM. */
void wl_perf_loss_round(struct wl_perf_loss *loss);
/* Says which CPU the event @id was opened on. */
int wl_perf_loss_id(struct wl_perf_loss *loss, uint64_t id, uint64_t cpu);
/* PERF_RECORD_LOST and PERF_RECORD_LOST_SAMPLES. */
int wl_perf_loss_record(struct wl_perf_loss *loss, const struct wl_perf_record *record,
			const struct wl_perf_sample *sample_id);
/* Some records cannot be read here. The machine had @cpus CPUs, or 0 if that is not known. */
int wl_perf_loss_damage(struct wl_perf_loss *loss, int cpus);
int wl_perf_loss_finish(struct wl_perf_loss *loss);

static inline void wl_perf_loss_sample(struct wl_perf_loss *loss,
				       const struct wl_perf_sample *sample)
{
	int number = WL_MAX(sample->cpu, 0);
	struct wl_perf_cpu *cpu = &loss->cpus[number];

	if (unlikely(!cpu->seen || sample->ts_ns < cpu->first_ns)) {
		cpu->seen = true;
		cpu->first_ns = sample->ts_ns;
		loss->cpu_count = WL_MAX(loss->cpu_count, number + 1);
	}
	cpu->last_ns = sample->ts_ns;
	loss->latest_ns = WL_MAX(loss->latest_ns, sample->ts_ns);
}

/* The latest among the CPUs' first samples. */
uint64_t wl_perf_loss_all_present_ns(const struct wl_perf_loss *loss);
void wl_perf_loss_free(struct wl_perf_loss *loss);

#endif
