// SPDX-License-Identifier: GPL-2.0-or-later
/* When a task that sleeps on a timer was due. */
#include <inttypes.h>

#include "scenario.h"

static uint64_t delay_ns(void)
{
	const struct wl_task_latency *row = latency_of("servo", false);

	return row ? row->max_delay_ns : 0;
}

/* Due at 1000, woken at 3002, running at 3010. */
static void sleep_on(const char *function, uint64_t expires_ns)
{
	arms(0, 0, servo, 1, function, expires_ns);
	switches(10, 0, servo, "S", hog);
	fires(3000, 0, hog, 1, function, servo);
	switches(3010, 0, hog, "R+", servo);
}

static void enters(uint64_t us, int timer, const char *function, uint64_t now_ns)
{
	event(us, 0, hog, "d.h1.", "hrtimer_expire_entry: hrtimer=%016x function=%s now=%" PRIu64,
	      timer, function, now_ns);
}

static void sleeps_timerfds_and_posix_timers_count_from_their_hard_expiry(void **state)
{
	static const char *const functions[] = { "hrtimer_wakeup", "timerfd_tmrproc",
						 "posix_timer_fn" };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(functions); i++) {
		scenario_end(NULL);
		sleep_on(functions[i], ORIGIN_NS + US(1000));
		assert_int_equal(delay_ns(), US(2010));
	}
}

static void another_timer_that_wakes_the_task_is_not_its_own(void **state)
{
	(void)state;
	arms(0, 1, peer, 1, "driver_poll", ORIGIN_NS + US(1000));
	switches(10, 0, servo, "S", hog);
	fires(3000, 0, hog, 1, "driver_poll", servo);
	switches(3010, 0, hog, "R+", servo);
	assert_int_equal(delay_ns(), US(8));
}

static void any_timer_that_the_task_armed_is_its_own(void **state)
{
	(void)state;
	sleep_on("driver_poll", ORIGIN_NS + US(1000));
	assert_int_equal(delay_ns(), US(2010));
}

static void the_tick_is_nobodys_whoever_armed_it(void **state)
{
	(void)state;
	sleep_on("tick_nohz_handler", ORIGIN_NS + US(1000));
	assert_int_equal(delay_ns(), US(8));
}

static void a_timer_run_within_its_slack_is_not_late(void **state)
{
	(void)state;
	sleep_on("hrtimer_wakeup", ORIGIN_NS + US(3040));
	assert_int_equal(delay_ns(), US(8));
}

static void a_timer_armed_in_the_past_is_due_at_the_switch_out(void **state)
{
	(void)state;
	sleep_on("hrtimer_wakeup", ORIGIN_NS - US(90000));
	assert_int_equal(delay_ns(), US(3000));
}

static void a_reused_address_takes_its_last_expiry(void **state)
{
	(void)state;
	arms(1, 0, servo, 1, "hrtimer_wakeup", ORIGIN_NS + US(2900));
	sleep_on("hrtimer_wakeup", ORIGIN_NS + US(100));
	assert_int_equal(delay_ns(), US(110));
}

static void a_timer_whose_start_is_missing_gives_no_expiry(void **state)
{
	(void)state;
	switches(10, 0, servo, "S", hog);
	fires(3000, 0, hog, 1, "hrtimer_wakeup", servo);
	switches(3010, 0, hog, "R+", servo);
	assert_int_equal(delay_ns(), US(8));
}

static void a_wakeup_outside_the_callback_is_not_the_timers(void **state)
{
	(void)state;
	arms(0, 0, peer, 1, "hrtimer_wakeup", ORIGIN_NS + US(1000));
	switches(10, 0, servo, "S", hog);
	fires(3000, 0, hog, 1, "hrtimer_wakeup", peer);
	wakes(3020, 0, hog, "dNh2.", "sched_wakeup", servo, 0);
	switches(3030, 0, hog, "R+", servo);
	assert_int_equal(delay_ns(), US(10));
}

/* A slow callback runs from 1001 to 4000, then the task's, whose clock is @offset_ns ahead. */
static void wake_behind_a_slow_timer(uint64_t offset_ns)
{
	arms(0, 0, servo, 1, "hrtimer_wakeup", offset_ns + ORIGIN_NS + US(1000));
	switches(10, 0, servo, "S", hog);
	enters(1001, 2, "driver_poll", ORIGIN_NS + US(1001));
	event(4000, 0, hog, "d.h1.", "hrtimer_expire_exit: hrtimer=%016x", 2);
	enters(4001, 1, "hrtimer_wakeup", offset_ns + ORIGIN_NS + US(1001));
	wakes(4002, 0, hog, "dNh2.", "sched_wakeup", servo, 0);
	event(4003, 0, hog, "dNh1.", "hrtimer_expire_exit: hrtimer=%016x", 1);
	switches(4010, 0, hog, "R+", servo);
}

static void now_is_read_once_for_a_batch(void **state)
{
	const struct wl_window *window;

	(void)state;
	wake_behind_a_slow_timer(0);
	window = worst_window(servo, false);
	assert_int_equal(window->duration_ns, US(3010));
	assert_int_equal(window->shares.items[0].cause, WL_CAUSE_HARDIRQ);
	assert_string_equal(window->shares.items[0].what, "driver_poll");
}

static void a_timer_on_the_wall_clock_is_put_on_the_traces(void **state)
{
	(void)state;
	wake_behind_a_slow_timer(1700000000 * NS_PER_S);
	assert_int_equal(delay_ns(), US(3010));
}

static void a_timer_that_expires_in_a_thread_is_still_the_tasks_own(void **state)
{
	const struct actor ktimers = { "ktimers/0", 5, 98 };
	const struct wl_window *window;

	(void)state;
	arms(0, 0, servo, 1, "timerfd_tmrproc", ORIGIN_NS + US(1000));
	switches(10, 0, servo, "S", hog);
	fires(1000, 0, hog, 2, "tick_nohz_handler", ktimers);
	switches(1010, 0, hog, "R+", ktimers);
	event(1011, 0, ktimers, "..s..", "softirq_entry: vec=8 [action=HRTIMER]");
	event(3000, 0, ktimers, "..s..",
	      "hrtimer_expire_entry: hrtimer=%016x function=timerfd_tmrproc now=%" PRIu64, 1,
	      ORIGIN_NS + US(3000));
	wakes(3002, 0, ktimers, "dNs2.", "sched_wakeup", servo, 0);
	switches(3010, 0, ktimers, "R+", servo);
	window = worst_window(servo, false);
	assert_int_equal(window->duration_ns, US(2010));
	assert_int_equal(window->shares.items[0].cause, WL_CAUSE_SOFTIRQ);
	assert_int_equal(window->shares.items[0].task.tid, ktimers.tid);
}

static void a_task_that_outranks_the_timer_thread_is_named(void **state)
{
	const struct actor ktimers = { "ktimers/0", 5, 98 }, middle = { "middle", 50, 49 };
	const struct wl_window *window;

	(void)state;
	arms(0, 0, servo, 1, "timerfd_tmrproc", ORIGIN_NS + US(1000));
	switches(10, 0, servo, "S", middle);
	fires(1000, 0, middle, 2, "tick_nohz_handler", ktimers);
	switches(2990, 0, middle, "S", ktimers);
	event(3000, 0, ktimers, "..s..",
	      "hrtimer_expire_entry: hrtimer=%016x function=timerfd_tmrproc now=%" PRIu64, 1,
	      ORIGIN_NS + US(3000));
	wakes(3002, 0, ktimers, "dNs2.", "sched_wakeup", servo, 0);
	switches(3010, 0, ktimers, "R+", servo);
	window = worst_window(servo, false);
	assert_int_equal(window->shares.items[0].cause, WL_CAUSE_HIGHER_PRIORITY);
	assert_int_equal(window->shares.items[0].task.tid, middle.tid);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCENARIO(sleeps_timerfds_and_posix_timers_count_from_their_hard_expiry),
		SCENARIO(another_timer_that_wakes_the_task_is_not_its_own),
		SCENARIO(any_timer_that_the_task_armed_is_its_own),
		SCENARIO(the_tick_is_nobodys_whoever_armed_it),
		SCENARIO(a_timer_run_within_its_slack_is_not_late),
		SCENARIO(a_timer_armed_in_the_past_is_due_at_the_switch_out),
		SCENARIO(a_reused_address_takes_its_last_expiry),
		SCENARIO(a_timer_whose_start_is_missing_gives_no_expiry),
		SCENARIO(a_wakeup_outside_the_callback_is_not_the_timers),
		SCENARIO(now_is_read_once_for_a_batch),
		SCENARIO(a_timer_on_the_wall_clock_is_put_on_the_traces),
		SCENARIO(a_task_that_outranks_the_timer_thread_is_named),
		SCENARIO(a_timer_that_expires_in_a_thread_is_still_the_tasks_own),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
