// SPDX-License-Identifier: GPL-2.0-or-later
/* Random cycles and chains, each of whose parts has a known cause and length. */
#include <string.h>

#include "scenario.h"

#define SEEDS 80
#define MAX_LINKS 4

static uint64_t random_state, planted_us[WL_CAUSES];

static uint64_t below(uint64_t bound)
{
	random_state = wl_hash_mix(random_state, 0x5eed);
	return random_state % bound;
}

static void begin_seed(uint64_t seed)
{
	scenario_end(NULL);
	random_state = seed;
	memset(planted_us, 0, sizeof(planted_us));
}

/* Gives a random time from @us on to @cause, and returns its end. */
static uint64_t spend(uint64_t us, enum wl_cause cause)
{
	uint64_t length_us = 30 + below(2000);

	planted_us[cause] += length_us;
	return us + length_us;
}

/* Something that happens to the running @task at @us. Returns when it runs again. */
static uint64_t disturb(uint64_t us, int cpu, struct actor task)
{
	const struct actor rival = { "rival", 300 + cpu, 1 }, holder = { "holder", 400 + cpu, 120 };
	uint64_t end_us;

	switch (below(4)) {
	case 0:
		end_us = spend(us, WL_CAUSE_HIGHER_PRIORITY);
		switches(us, cpu, task, "R+", rival);
		switches(end_us, cpu, rival, "S", task);
		return end_us;
	case 1:
		end_us = spend(us, WL_CAUSE_HARDIRQ);
		event(us, cpu, task, "d.h..", "irq_handler_entry: irq=9 name=acpi");
		event(end_us, cpu, task, "d.h..", "irq_handler_exit: irq=9 ret=handled");
		return end_us;
	case 2:
		end_us = spend(us, WL_CAUSE_SOFTIRQ);
		event(us, cpu, task, "..s..", "softirq_entry: vec=3 [action=NET_RX]");
		event(end_us, cpu, task, "..s..", "softirq_exit: vec=3 [action=NET_RX]");
		return end_us;
	default:
		switches(us, cpu, task, "D", holder);
		us = spend(us, WL_CAUSE_BLOCKED);
		wakes(us, cpu, holder, "dN.2.", "sched_wakeup", task, cpu);
		end_us = spend(us, WL_CAUSE_PREEMPT_OFF);
		switches(end_us, cpu, holder, "S", task);
		return end_us;
	}
}

/* @task has been woken at @us behind a greater one. Returns when its work is done. */
static uint64_t work(uint64_t us, int cpu, struct actor task)
{
	us = spend(us, WL_CAUSE_HIGHER_PRIORITY);
	switches(us, cpu, (struct actor){ "rival", 300 + cpu, 1 }, "S", task);
	for (uint64_t count = below(6); count--;)
		us = disturb(spend(us, WL_CAUSE_RUNNING), cpu, task);
	return spend(us, WL_CAUSE_RUNNING);
}

static void assert_as_planted(const struct wl_window *window, uint64_t from_us, uint64_t to_us)
{
	assert_int_equal(window->start_ns, ORIGIN_NS + US(from_us));
	assert_int_equal(window->end_ns, ORIGIN_NS + US(to_us));
	for (enum wl_cause cause = 0; cause < WL_CAUSES; cause++)
		assert_int_equal(wl_window_cause_ns(window, cause), US(planted_us[cause]));
}

/* Each of @links + 1 tasks on a CPU of its own wakes the next, and the last is servo. */
static uint64_t plant_chain(int links)
{
	struct actor waker = idle;
	uint64_t us = 1000;

	for (int cpu = 0; cpu <= links; cpu++) {
		const struct actor task =
			cpu == links ? servo : (struct actor){ "link", 100 + cpu, 40 };
		const struct actor rival = { "rival", 300 + cpu, 1 };

		switches(0, cpu, task, "S", rival);
		if (cpu) {
			wakes(us, cpu - 1, waker, "d..2.", "sched_wakeup", task, cpu);
			switches(us + 5, cpu - 1, waker, "S", idle);
		} else {
			wakes(us, cpu, rival, "d.h2.", "sched_wakeup", task, cpu);
		}
		us = work(us, cpu, task);
		waker = task;
	}
	switches(us, links, servo, "S", idle);
	return us;
}

static void every_part_of_a_cycle_gets_its_cause(void **state)
{
	(void)state;
	for (uint64_t seed = 1; seed <= SEEDS; seed++) {
		uint64_t end_us;

		begin_seed(seed);
		end_us = plant_chain(0);
		assert_as_planted(worst_ranked(servo, (struct wl_ranking){ .cycles = true }), 1000,
				  end_us);
	}
}

static void every_part_of_every_link_gets_its_cause(void **state)
{
	(void)state;
	for (uint64_t seed = 1; seed <= SEEDS; seed++) {
		const struct wl_window *window;
		uint64_t end_us;
		int links;

		begin_seed(seed);
		links = 1 + (int)below(MAX_LINKS);
		end_us = plant_chain(links);
		window = worst_ranked(servo, (struct wl_ranking){ .cycles = true, .chain = true });
		assert_as_planted(window, 1000, end_us);
		assert_int_equal(window->links.list.count, links);
	}
}

static void two_stretches_hold_what_the_whole_does(void **state)
{
	(void)state;
	for (uint64_t seed = 1; seed <= SEEDS; seed++) {
		uint64_t end_us, times_us[3], cause_ns[WL_CAUSES] = { 0 };

		begin_seed(seed);
		end_us = plant_chain(0);
		times_us[0] = 1000;
		times_us[1] = 1001 + below(end_us - 1001);
		times_us[2] = end_us;
		for (int i = 0; i < 2; i++) {
			const struct wl_explain_options options = {
				.stretch = { ORIGIN_NS + US(times_us[i]),
					     ORIGIN_NS + US(times_us[i + 1]) }
			};
			const struct wl_window *window =
				explain_with(servo, options)->windows.items;

			wl_vec_for_each(share, &window->shares)
				cause_ns[share->cause] += share->ns;
		}
		for (enum wl_cause cause = 0; cause < WL_CAUSES; cause++)
			assert_int_equal(cause_ns[cause], US(planted_us[cause]));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCENARIO(every_part_of_a_cycle_gets_its_cause),
		SCENARIO(every_part_of_every_link_gets_its_cause),
		SCENARIO(two_stretches_hold_what_the_whole_does),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
