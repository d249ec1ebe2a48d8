// SPDX-License-Identifier: GPL-2.0-or-later
/* Cycles, spans, chains and reported latencies: where each begins and ends, and its causes. */
#include "scenario.h"

#define PERIOD_US UINT64_C(10000)

static const struct wl_ranking cycles = { .cycles = true }, chain = { .chain = true };
static const struct actor producer = { "producer", 50, 49 }, middle = { "middle", 55, 30 };

/* Nine cycles of 50 us; the next is due at the time returned. */
static uint64_t healthy_cycles(void)
{
	for (uint64_t us = PERIOD_US; us < 10 * PERIOD_US; us += PERIOD_US) {
		fires(us - 2, 0, idle, 1, "hrtimer_wakeup", servo);
		switches(us + 10, 0, idle, "R", servo);
		switches(us + 50, 0, servo, "S", idle);
	}
	fires(10 * PERIOD_US - 2, 0, idle, 1, "hrtimer_wakeup", servo);
	switches(10 * PERIOD_US + 10, 0, idle, "R", servo);
	return 10 * PERIOD_US;
}

static void a_cycle_runs_to_the_next_rest_and_is_compared_with_the_median(void **state)
{
	uint64_t us = healthy_cycles();
	const struct wl_window *window;

	(void)state;
	switches(us + 8000, 0, servo, "S", idle);
	window = worst_ranked(servo, cycles);
	assert_int_equal(window->kind, WL_CYCLE);
	assert_int_equal(window->duration_ns, US(8000));
	assert_int_equal(window->typical_ns, US(50));
	assert_int_equal(assert_largest(window, WL_CAUSE_RUNNING, servo.tid, 99)->typical_ns,
			 US(40));
}

static void preemptions_are_summed_and_interrupts_are_not_its_own_work(void **state)
{
	uint64_t us = healthy_cycles();
	const struct wl_window *window;

	(void)state;
	for (uint64_t at = us + 100; at < us + 100 + 20 * UINT64_C(450); at += 450) {
		switches(at, 0, servo, "R+", urgent);
		switches(at + 400, 0, urgent, "S", servo);
	}
	event(us + 9200, 0, servo, "..s..", "softirq_entry: vec=3 [action=NET_RX]");
	event(us + 9500, 0, servo, "..s..", "softirq_exit: vec=3 [action=NET_RX]");
	switches(us + 9600, 0, servo, "S", idle);
	window = worst_ranked(servo, cycles);
	assert_int_equal(assert_largest(window, WL_CAUSE_HIGHER_PRIORITY, urgent.tid, 1)->ns,
			 US(8000));
	assert_int_equal(wl_window_cause_ns(window, WL_CAUSE_SOFTIRQ), US(300));
}

static void the_verdict_is_about_what_grew_and_not_what_is_largest(void **state)
{
	const struct wl_window *window;

	(void)state;
	for (uint64_t us = PERIOD_US; us < 10 * PERIOD_US; us += PERIOD_US) {
		wakes(us, 0, idle, "dNh2.", "sched_wakeup", servo, 0);
		switches(us + 10, 0, idle, "R", servo);
		switches(us + (us == 5 * PERIOD_US ? 7000 : 5000), 0, servo, "S", idle);
	}
	switches(5 * PERIOD_US + 100, 0, servo, "R+", urgent);
	switches(5 * PERIOD_US + 2100, 0, urgent, "S", servo);
	window = worst_ranked(servo, cycles);
	assert_largest(window, WL_CAUSE_RUNNING, servo.tid, 60);
	assert_int_equal(wl_window_lead(window)->task.tid, urgent.tid);
}

/* The last cycle has a sleep of 3 ms in @sleep_state, after the system call @call. */
static uint64_t cycle_with_sleep(const char *sleep_state, const char *call)
{
	uint64_t us;

	scenario_end(NULL);
	us = healthy_cycles();
	if (call)
		event(us + 20, 0, servo, ".....", "sys_futex(uaddr: 7f00, %s, uaddr2: 0, val3: 0)",
		      call);
	switches(us + 30, 0, servo, sleep_state, hog);
	wakes(us + 3030, 0, hog, "dN.2.", "sched_wakeup", servo, 0);
	switches(us + 3035, 0, hog, "R", servo);
	switches(us + 3040, 0, servo, "S", idle);
	return worst_ranked(servo, cycles)->duration_ns;
}

static void only_a_wait_for_work_is_a_rest(void **state)
{
	(void)state;
	assert_int_equal(cycle_with_sleep("S", NULL), US(50));
	assert_int_equal(cycle_with_sleep("S", "op: 89, val: 0, utime: 0"), US(50));
	assert_int_equal(cycle_with_sleep("S", "op: 80, val: 2, utime: 7ffc"), US(50));
	assert_int_equal(cycle_with_sleep("S", "op: 80, val: 2, utime: 0"), US(3040));
	assert_int_equal(cycle_with_sleep("S", "op: 86, val: 0, utime: 0"), US(3040));
	assert_int_equal(cycle_with_sleep("D", NULL), US(3040));
	assert_largest(worst_ranked(servo, cycles), WL_CAUSE_BLOCKED, hog.tid, 95);
}

static void a_timed_futex_wait_that_times_out_is_no_block(void **state)
{
	(void)state;
	calls(0, 0, servo, ".....", "futex_wait_queue", "__futex_wait");
	arms(1, 0, servo, 1, "hrtimer_wakeup", ORIGIN_NS + US(5000));
	switches(10, 0, servo, "S", idle);
	fires(5000, 0, idle, 1, "hrtimer_wakeup", servo);
	switches(5010, 0, idle, "R", servo);
	assert_int_equal(worst_window(servo, true)->duration_ns, US(10));
}

static void an_expired_timer_begins_the_next_cycle_at_its_expiry(void **state)
{
	uint64_t us = healthy_cycles();
	const struct wl_explanation *explanation;

	(void)state;
	arms(us + 15000, 0, servo, 1, "hrtimer_wakeup", ORIGIN_NS + US(us + PERIOD_US));
	switches(us + 15050, 0, servo, "S", idle);
	explanation =
		explain_with(servo, (struct wl_explain_options){ .top = 2, .ranking = cycles });
	assert_int_equal(explanation->windows.items[0].duration_ns, US(15000));
	assert_int_equal(explanation->windows.items[1].start_ns, ORIGIN_NS + US(us + PERIOD_US));
	assert_int_equal(explanation->windows.items[1].duration_ns, US(5050));
}

static void starting_up_is_no_cycle(void **state)
{
	(void)state;
	wakes(0, 0, idle, "dNh2.", "sched_wakeup", peer, 0);
	switches(10, 0, idle, "R", peer);
	event(500, 0, peer, ".....", "task_rename: pid=40 oldcomm=sh newcomm=peer oom_score_adj=0");
	switches(9000, 0, peer, "S", idle);
	wakes(10000, 0, idle, "dNh2.", "sched_wakeup", peer, 0);
	switches(10010, 0, idle, "R", peer);
	switches(10050, 0, peer, "S", idle);
	assert_int_equal(worst_ranked(peer, cycles)->duration_ns, US(50));
}

static void a_cycle_open_at_the_end_is_a_lower_bound(void **state)
{
	uint64_t us = healthy_cycles();

	(void)state;
	expires(us + 4000, 0, servo, 9, "tick_nohz_handler");
	assert_true(worst_ranked(servo, cycles)->open);
	assert_int_equal(worst_ranked(servo, cycles)->duration_ns, US(4003));
}

static void a_marker_ends_a_cycle_unless_it_is_an_annotation(void **state)
{
	uint64_t us = healthy_cycles();

	(void)state;
	marks(us + 100, 0, servo, "B|10|mix");
	marks(us + 200, 0, servo, "C|10|level|3");
	marks(us + 300, 0, servo, "E");
	marks(us + 5000, 0, servo, "underrun");
	switches(us + 6000, 0, servo, "S", idle);
	assert_int_equal(worst_ranked(servo, cycles)->duration_ns, US(5000));
	assert_int_equal(worst_window(servo, false)->kind, WL_DELAY);
	assert_int_equal(explain_top(servo, 1, false)->cycle.ns, US(5000));
	recorded_with(WL_FACT_FROZEN_BY, "marker");
	assert_int_equal(worst_window(servo, false)->kind, WL_CYCLE);
	assert_true(worst_window(servo, false)->compared);
}

static void spans_nest_and_match_by_name(void **state)
{
	const struct wl_window *window;

	(void)state;
	switches(0, 0, idle, "R", servo);
	marks(10, 0, servo, "B|10|loop");
	marks(100, 0, servo, "B|10|frame 7");
	marks(200, 0, servo, "B|10|draw");
	marks(300, 0, servo, "E|10");
	switches(400, 0, servo, "R+", urgent);
	marks(500, 0, urgent, "E");
	switches(3400, 1, idle, "R", hog);
	switches(3400, 0, urgent, "S", servo);
	marks(3500, 0, servo, "E");
	marks(9000, 0, servo, "E");
	window = worst_ranked(servo, (struct wl_ranking){ .span = "frame*" });
	assert_string_equal(window->name, "frame 7");
	assert_int_equal(window->duration_ns, US(3400));
	assert_int_equal(window->runnable_ns, ORIGIN_NS + US(400));
	assert_largest(window, WL_CAUSE_HIGHER_PRIORITY, urgent.tid, 85);
}

static void any_stretch_of_a_life_adds_up(void **state)
{
	struct wl_explain_options options = { .stretch = { ORIGIN_NS + US(1000),
							   ORIGIN_NS + US(6000) } };
	const struct wl_window *window;

	(void)state;
	switches(0, 0, idle, "R", servo);
	switches(2000, 0, servo, "S", hog);
	wakes(3500, 0, hog, "dN.2.", "sched_wakeup", servo, 0);
	switches(9000, 0, hog, "R", servo);
	window = explain_with(servo, options)->windows.items;
	assert_int_equal(wl_window_cause_ns(window, WL_CAUSE_RUNNING), US(1000));
	assert_int_equal(wl_window_cause_ns(window, WL_CAUSE_BLOCKED), US(1500));
	assert_int_equal(wl_window_cause_ns(window, WL_CAUSE_PREEMPT_OFF), US(2500));
}

static void a_task_that_seems_to_be_on_two_cpus_is_counted_once(void **state)
{
	struct wl_explain_options options = { .stretch = { ORIGIN_NS + US(100),
							   ORIGIN_NS + US(5000) } };

	(void)state;
	switches(0, 0, idle, "R", servo);
	switches(1000, 1, idle, "R", servo);
	expires(3000, 0, servo, 9, "tick_nohz_handler");
	switches(6000, 1, servo, "S", idle);
	assert_largest(explain_with(servo, options)->windows.items, WL_CAUSE_RUNNING, servo.tid,
		       99);
}

static void a_chain_begins_when_the_first_waker_was_due(void **state)
{
	const struct wl_window *window;

	(void)state;
	switches(0, 0, servo, "S", urgent);
	switches(1, 1, middle, "S", idle);
	wakes(1000, 0, urgent, "d.h2.", "sched_wakeup", producer, 0);
	switches(9000, 0, urgent, "S", producer);
	wakes(9100, 0, producer, "d..2.", "sched_wakeup", middle, 1);
	switches(9110, 1, idle, "R", middle);
	wakes(9300, 1, middle, "dN.2.", "sched_wakeup", servo, 1);
	switches(9305, 1, middle, "R", servo);
	assert_int_equal(worst_window(servo, false)->duration_ns, US(5));
	window = worst_ranked(servo, chain);
	assert_int_equal(window->start_ns, ORIGIN_NS + US(1000));
	assert_int_equal(
		assert_largest(window, WL_CAUSE_HIGHER_PRIORITY, urgent.tid, 95)->waiter.tid,
		producer.tid);
	assert_int_equal(window->links.list.count, 2);
	assert_int_equal(window->links.list.items[1].queued_ns, US(8000));
	assert_int_equal(wl_window_cause_ns(window, WL_CAUSE_RUNNING), US(290));
}

static void a_chain_never_begins_before_the_sleep(void **state)
{
	(void)state;
	wakes(0, 0, urgent, "d.h2.", "sched_wakeup", producer, 0);
	switches(3000, 1, servo, "S", idle);
	switches(9000, 0, urgent, "S", producer);
	wakes(9100, 0, producer, "d..2.", "sched_wakeup", servo, 1);
	switches(9110, 1, idle, "R", servo);
	assert_int_equal(worst_ranked(servo, chain)->start_ns, ORIGIN_NS + US(3000));
}

static void a_waker_that_ran_throughout_is_no_link(void **state)
{
	(void)state;
	wakes(0, 0, idle, "d.h2.", "sched_wakeup", producer, 0);
	switches(10, 0, idle, "R", producer);
	switches(3000, 1, servo, "S", idle);
	wakes(9100, 0, producer, "d..2.", "sched_wakeup", servo, 1);
	switches(9110, 1, idle, "R", servo);
	assert_int_equal(worst_ranked(servo, chain)->duration_ns, US(10));
}

/* An excerpt without the timer's start, and with a longer wait of another task. */
static const struct wl_window *window_reported_as(const char *marker)
{
	scenario_end(NULL);
	switches(0, 1, peer, "R", middle);
	switches(9000, 1, middle, "R", peer);
	switches(1, 0, servo, "S", hog);
	calls(10, 0, hog, "d..1.", "lock_device", "update_device");
	fires(2700, 0, hog, 1, "hrtimer_wakeup", servo);
	switches(2710, 0, hog, "R+", servo);
	marks(2720, 0, servo, marker);
	return explain_top(idle, 1, false)->windows.items;
}

static void a_reported_latency_chooses_its_window_and_sets_the_length(void **state)
{
	(void)state;
	static const char *const markers[] = { "hit latency threshold (2400 > 500)",
					       "hit latency threshold (2400000 > 500000)",
					       "Hit latency 2400" };

	for (size_t i = 0; i < ARRAY_SIZE(markers); i++) {
		const struct wl_window *window = window_reported_as(markers[i]);

		assert_int_equal(window->duration_ns, US(2400));
		assert_largest(window, WL_CAUSE_IRQS_OFF, hog.tid, 95);
	}
}

static void a_figure_that_fits_neither_unit_is_not_believed(void **state)
{
	(void)state;
	assert_int_equal(window_reported_as("Hit latency 900000000")->task.tid, peer.tid);
	assert_true(warned_of("reports a latency"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCENARIO(a_cycle_runs_to_the_next_rest_and_is_compared_with_the_median),
		SCENARIO(preemptions_are_summed_and_interrupts_are_not_its_own_work),
		SCENARIO(the_verdict_is_about_what_grew_and_not_what_is_largest),
		SCENARIO(only_a_wait_for_work_is_a_rest),
		SCENARIO(a_timed_futex_wait_that_times_out_is_no_block),
		SCENARIO(an_expired_timer_begins_the_next_cycle_at_its_expiry),
		SCENARIO(starting_up_is_no_cycle),
		SCENARIO(a_cycle_open_at_the_end_is_a_lower_bound),
		SCENARIO(a_marker_ends_a_cycle_unless_it_is_an_annotation),
		SCENARIO(spans_nest_and_match_by_name),
		SCENARIO(any_stretch_of_a_life_adds_up),
		SCENARIO(a_task_that_seems_to_be_on_two_cpus_is_counted_once),
		SCENARIO(a_chain_begins_when_the_first_waker_was_due),
		SCENARIO(a_chain_never_begins_before_the_sleep),
		SCENARIO(a_waker_that_ran_throughout_is_no_link),
		SCENARIO(a_reported_latency_chooses_its_window_and_sets_the_length),
		SCENARIO(a_figure_that_fits_neither_unit_is_not_believed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
