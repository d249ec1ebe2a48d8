// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/perfdata/loss.h"

#include <errno.h>

/* In the misc field of PERF_RECORD_LOST_SAMPLES: a filter dropped them, as it was asked to. */
#define MISC_LOST_SAMPLES_BPF (1 << 15)

/* The round that damage is in, the next, which may still be older, and one that is all newer. */
#define ROUNDS_PAST_DAMAGE 3

void wl_perf_loss_round(struct wl_perf_loss *loss)
{
	loss->complete_ns = loss->round_ns;
	loss->round_ns = loss->latest_ns;
	if (loss->rounds_due && !--loss->rounds_due)
		loss->gaps.items[loss->damage_gap].until_ns = loss->latest_ns;
}

int wl_perf_loss_id(struct wl_perf_loss *loss, uint64_t id, uint64_t cpu)
{
	return cpu < WL_MAX_CPUS ? wl_map_put(&loss->cpu_by_id, id, &loss->cpus[cpu]) : 0;
}

static int add_gap(struct wl_perf_loss *loss, struct wl_perf_gap gap)
{
	struct wl_perf_gap *slot = wl_vec_add(&loss->gaps);

	if (!slot)
		return -ENOMEM;
	*slot = gap;
	return 0;
}

/* A gap that starts at the last sample that @cpu has had so far. */
static int add_cpu_gap(struct wl_perf_loss *loss, const struct wl_perf_cpu *cpu, uint64_t until_ns,
		       uint64_t count)
{
	return add_gap(loss, (struct wl_perf_gap){ .from_ns = cpu->last_ns,
						   .until_ns = until_ns,
						   .count = count,
						   .cpu = (int)(cpu - loss->cpus) });
}

int wl_perf_loss_record(struct wl_perf_loss *loss, const struct wl_perf_record *record,
			const struct wl_perf_sample *sample_id)
{
	struct wl_perf_cpu *cpu = wl_map_get(&loss->cpu_by_id, sample_id->id);
	struct wl_cursor body = record->body;
	uint64_t count;

	if (!cpu)
		cpu = &loss->cpus[WL_MAX(sample_id->cpu, 0)];
	if (record->type == PERF_RECORD_LOST) {
		wl_cursor_u64(&body); /* the id again */
		count = wl_cursor_u64(&body);
		cpu->lost_in_gaps += count;
		return add_cpu_gap(loss, cpu, sample_id->ts_ns ?: WL_UNKNOWN, count);
	}
	/* Those with a time are the kernel's, about hardware samples. The others are perf's totals.
	 */
	if (!sample_id->ts_ns && !(record->misc & MISC_LOST_SAMPLES_BPF))
		cpu->lost_in_all += wl_cursor_u64(&body);
	return 0;
}

/* Up to when every CPU's samples have been seen. A quiet CPU shows that only by the rounds. */
static uint64_t complete_until_ns(const struct wl_perf_loss *loss, int cpus)
{
	uint64_t slowest_ns = cpus ? UINT64_MAX : 0;

	for (int cpu = 0; cpu < WL_MAX(cpus, loss->cpu_count); cpu++)
		slowest_ns = WL_MIN(slowest_ns, loss->cpus[cpu].last_ns);
	return WL_MAX(slowest_ns, loss->complete_ns);
}

int wl_perf_loss_damage(struct wl_perf_loss *loss, int cpus)
{
	if (!loss->rounds_due) {
		struct wl_perf_gap gap = { complete_until_ns(loss, cpus), WL_UNKNOWN, WL_UNKNOWN,
					   0 };

		loss->damage_gap = loss->gaps.count;
		if (add_gap(loss, gap))
			return -ENOMEM;
	}
	loss->rounds_due = ROUNDS_PAST_DAMAGE;
	return 0;
}

/* The kernel tells of a gap with the next record that fits. After the last gap there is none. */
static int add_final_gaps(struct wl_perf_loss *loss)
{
	uint64_t untold = 0;

	for (int i = 0; i < WL_MAX_CPUS; i++)
		untold += loss->cpus[i].lost_in_all - loss->cpus[i].lost_in_gaps;
	for (int i = 0; (int64_t)untold > 0 && i < WL_MAX_CPUS; i++) {
		const struct wl_perf_cpu *cpu = &loss->cpus[i];
		uint64_t count = WL_MIN(untold, cpu->lost_in_all - cpu->lost_in_gaps);

		if (cpu->lost_in_all <= cpu->lost_in_gaps)
			continue;
		if (add_cpu_gap(loss, cpu, WL_UNKNOWN, count))
			return -ENOMEM;
		untold -= count;
	}
	return 0;
}

static int by_start(const void *a, const void *b)
{
	const struct wl_perf_gap *x = a, *y = b;

	if (x->from_ns != y->from_ns)
		return WL_ORDER(x->from_ns, y->from_ns);
	return x->cpu != y->cpu ? WL_ORDER(x->cpu, y->cpu) : WL_ORDER(x->until_ns, y->until_ns);
}

int wl_perf_loss_finish(struct wl_perf_loss *loss)
{
	uint64_t first_ns = loss->latest_ns;

	if (add_final_gaps(loss))
		return -ENOMEM;
	for (int cpu = 0; cpu < loss->cpu_count; cpu++)
		if (loss->cpus[cpu].seen)
			first_ns = WL_MIN(first_ns, loss->cpus[cpu].first_ns);
	wl_vec_for_each(gap, &loss->gaps) {
		gap->from_ns = WL_MAX(gap->from_ns, first_ns);
		gap->until_ns = WL_MAX(gap->until_ns, gap->from_ns);
		loss->cpu_count = WL_MAX(loss->cpu_count, gap->cpu + 1);
	}
	wl_vec_sort(&loss->gaps, by_start);
	return 0;
}

uint64_t wl_perf_loss_all_present_ns(const struct wl_perf_loss *loss)
{
	uint64_t latest_ns = 0;

	for (int cpu = 0; cpu < loss->cpu_count; cpu++)
		latest_ns = WL_MAX(latest_ns, loss->cpus[cpu].first_ns);
	return latest_ns;
}

void wl_perf_loss_free(struct wl_perf_loss *loss)
{
	wl_vec_free(&loss->gaps);
	wl_map_free(&loss->cpu_by_id);
}
