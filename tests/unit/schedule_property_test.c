// SPDX-License-Identifier: GPL-2.0-or-later
/* Random schedules with known causes, whole and with events lost. */
#include <string.h>

#include "scenario.h"

#define SEEDS 60
#define CPUS 4
#define CYCLES 8
#define CYCLE_US 20000

struct planted {
	uint64_t due_us, end_us;
	enum wl_cause cause;
	int victim, culprit;
};

static struct planted planted[CPUS * CYCLES];
static uint64_t random_state;

static uint64_t below(uint64_t bound)
{
	random_state = wl_hash_mix(random_state, 0x5eed);
	return random_state % bound;
}

static void handler(int cpu, struct actor rival, uint64_t from_us, uint64_t to_us)
{
	event(from_us, cpu, rival, "d.h..", "irq_handler_entry: irq=9 name=acpi");
	event(to_us, cpu, rival, "d.h..", "irq_handler_exit: irq=9 ret=handled");
}

/* One sleep of the CPU's victim from @us, and one delay of a random kind. */
static struct planted plant(int cpu, uint64_t us)
{
	static const enum wl_cause kinds[] = { WL_CAUSE_PREEMPT_OFF, WL_CAUSE_HIGHER_PRIORITY,
					       WL_CAUSE_HARDIRQ,     WL_CAUSE_SOFTIRQ,
					       WL_CAUSE_IRQS_OFF,    WL_CAUSE_UNKNOWN };
	enum wl_cause cause = kinds[below(ARRAY_SIZE(kinds))];
	struct actor victim = { "victim", 100 + cpu, 19 };
	struct actor rival = { "rival", 200 + cpu, cause == WL_CAUSE_HIGHER_PRIORITY ? 9 : 120 };
	uint64_t due_us = us + 500 + below(5000), end_us = due_us + 1000 + below(9000);
	bool late = cause == WL_CAUSE_HARDIRQ || cause == WL_CAUSE_IRQS_OFF ||
		    cause == WL_CAUSE_UNKNOWN;
	bool named = cause != WL_CAUSE_HARDIRQ && cause != WL_CAUSE_SOFTIRQ;

	arms(us, cpu, victim, cpu + 1, "hrtimer_wakeup", ORIGIN_NS + US(due_us));
	switches(us + 5, cpu, victim, "S", rival);
	calls(due_us - 100, cpu, rival, cause == WL_CAUSE_IRQS_OFF ? "d...." : ".....", "work",
	      "vfs_write");
	if (cause == WL_CAUSE_HARDIRQ)
		handler(cpu, rival, due_us - 50, end_us - 12);
	if (cause == WL_CAUSE_SOFTIRQ) {
		event(due_us + 6, cpu, rival, ".Ns..", "softirq_entry: vec=6 [action=TASKLET]");
		event(end_us - 2, cpu, rival, ".Ns..", "softirq_exit: vec=6 [action=TASKLET]");
	}
	fires(late ? end_us - 10 : due_us, cpu, rival, cpu + 1, "hrtimer_wakeup", victim);
	switches(end_us, cpu, rival, "S", victim);
	return (struct planted){ due_us, end_us, cause, victim.tid, named ? rival.tid : WL_NO_TID };
}

static const struct planted *find_planted(const struct wl_window *window)
{
	for (size_t i = 0; i < ARRAY_SIZE(planted); i++)
		if (planted[i].victim == window->task.tid &&
		    ORIGIN_NS + US(planted[i].end_us) == window->end_ns)
			return &planted[i];
	fail_msg("a window of task %d was never planted", window->task.tid);
	abort();
}

static void assert_as_planted(const struct wl_window *window)
{
	const struct planted *truth = find_planted(window);

	assert_int_equal(window->start_ns, ORIGIN_NS + US(truth->due_us));
	assert_string_equal(wl_cause_name(window->shares.items[0].cause),
			    wl_cause_name(truth->cause));
	assert_int_equal(window->shares.items[0].task.tid, truth->culprit);
	assert_true(window->shares.items[0].ns + US(20) >= window->duration_ns);
}

static void begin_seed(uint64_t seed)
{
	scenario_end(NULL);
	random_state = seed;
}

static void every_planted_delay_gets_its_cause(void **state)
{
	(void)state;
	for (uint64_t seed = 1; seed <= SEEDS; seed++) {
		const struct wl_explanation *explanation;

		begin_seed(seed);
		for (int i = 0; i < CPUS * CYCLES; i++)
			planted[i] = plant(i % CPUS, (uint64_t)(i / CPUS) * CYCLE_US + below(1000));
		explanation = explain_top(idle, WL_MAX_TOP, false);
		assert_int_equal(explanation->windows.count, ARRAY_SIZE(planted));
		wl_vec_for_each(window, &explanation->windows)
			assert_as_planted(window);
	}
}

static void loss_never_yields_a_counted_delay(void **state)
{
	size_t survivors = 0;

	(void)state;
	for (uint64_t seed = 1; seed <= SEEDS; seed++) {
		const struct wl_explanation *explanation;
		uint64_t from_us, to_us;

		begin_seed(seed);
		for (int i = 0; i < CPUS * CYCLES; i++)
			planted[i] = plant(i % CPUS, (uint64_t)(i / CPUS) * CYCLE_US + below(1000));
		from_us = CYCLE_US + below(3 * (uint64_t)CYCLE_US);
		to_us = from_us + CYCLE_US + below(CYCLE_US);
		drops((int)below(CPUS), from_us, to_us);
		explanation = explain_top(idle, WL_MAX_TOP, false);
		assert_true(explanation->windows.count < ARRAY_SIZE(planted));
		wl_vec_for_each(window, &explanation->windows) {
			assert_true(window->end_ns < ORIGIN_NS + US(from_us) ||
				    window->start_ns > ORIGIN_NS + US(to_us));
			/* Where the gap took a timer's start, the delay is a shorter one, never
			 * longer. */
			assert_true(window->start_ns >=
				    ORIGIN_NS + US(find_planted(window)->due_us));
			survivors++;
		}
	}
	assert_true(survivors > SEEDS * ARRAY_SIZE(planted) / 3);
}

/* All that the shares of each window say. */
static uint64_t digest(const struct wl_explanation *explanation)
{
	uint64_t hash = 0;

	wl_vec_for_each(window, &explanation->windows) {
		hash = wl_hash_mix(wl_hash_mix(hash, window->start_ns), window->end_ns);
		wl_vec_for_each(share, &window->shares) {
			const char *words[] = { share->what, share->suspects, reason_of(share),
						function_of(share) };

			hash = wl_hash_mix(wl_hash_mix(hash, share->ns), share->cause);
			hash = wl_hash_mix(hash, share->task.tid);
			for (size_t i = 0; i < ARRAY_SIZE(words); i++)
				hash = wl_hash_mix(
					hash,
					words[i] ? wl_hash_bytes(words[i], strlen(words[i])) : 0);
		}
	}
	return hash;
}

/* The flags of an event at @us within @truth. Most tracepoints turn interrupts off themselves. */
static const char *flags_at(const struct planted *truth, uint64_t us)
{
	bool off = below(2) || truth->cause == WL_CAUSE_IRQS_OFF;

	if (truth->cause == WL_CAUSE_HARDIRQ)
		return "d.h..";
	if (us <= truth->due_us + 6 || truth->cause == WL_CAUSE_IRQS_OFF ||
	    truth->cause == WL_CAUSE_UNKNOWN)
		return off ? "d..1." : ".....";
	if (truth->cause == WL_CAUSE_SOFTIRQ)
		return off ? "dNs1." : ".Ns..";
	return off ? "dN.1." : ".N.1.";
}

static void add_unrelated_events(int cpu, const struct planted *truth)
{
	static const char *const events[] = {
		"kmalloc: call_site=ffffffff81000000 ptr=0 bytes_req=8",
		"ipi_send_cpu: cpu=0 callsite=wake_up_q+0x1c/0x60 callback=0x0",
		"sched_stat_runtime: comm=rival pid=200 runtime=1000 [ns]",
		"tracing_mark_write: C|1|level|3",
		"hrtimer_start: hrtimer=00000000000000f0 function=hrtick expires=1 softexpires=1",
		"hrtimer_cancel: hrtimer=00000000000000f0",
		"task_rename: pid=999 oldcomm=a newcomm=b oom_score_adj=0",
		"sched_migrate_task: comm=other pid=998 prio=120 orig_cpu=0 dest_cpu=1",
		"cpu_frequency: state=1800000 cpu_id=0",
	};
	const struct actor rival = { "rival", 200 + cpu, 120 };

	for (uint64_t count = below(30); count--;) {
		uint64_t us = truth->due_us + 7 + below(truth->end_us - truth->due_us - 21);

		/* Some come before the window, just after the call that explains it. */
		if (!below(5))
			us = truth->due_us - 99 + below(40);
		event(us, cpu, rival,
		      us < truth->due_us && truth->cause == WL_CAUSE_HARDIRQ ? "d..1." :
									       flags_at(truth, us),
		      "%s", events[below(ARRAY_SIZE(events))]);
	}
}

static void unrelated_events_never_change_a_verdict(void **state)
{
	(void)state;
	for (uint64_t seed = 1; seed <= SEEDS; seed++) {
		uint64_t before;

		begin_seed(seed);
		for (int i = 0; i < CPUS * CYCLES; i++)
			planted[i] = plant(i % CPUS, (uint64_t)(i / CPUS) * CYCLE_US + below(1000));
		before = digest(explain_top(idle, WL_MAX_TOP, false));
		for (int i = 0; i < CPUS * CYCLES; i++)
			add_unrelated_events(i % CPUS, &planted[i]);
		assert_int_equal(digest(explain_top(idle, WL_MAX_TOP, false)), before);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCENARIO(every_planted_delay_gets_its_cause),
		SCENARIO(unrelated_events_never_change_a_verdict),
		SCENARIO(loss_never_yields_a_counted_delay),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
