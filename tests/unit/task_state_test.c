// SPDX-License-Identifier: GPL-2.0-or-later
/* Task states: each test is a way in which a tracing tool has counted a wait wrongly. */
#include "scenario.h"

static void assert_waits(const char *comm, uint64_t count, uint64_t max_wait_us)
{
	const struct wl_task_latency *row = latency_of(comm, false);

	assert_int_equal(row ? row->delays.count : 0, count);
	assert_int_equal(row ? row->max_wait_ns : 0, US(max_wait_us));
}

static void waking_before_the_switch_out_is_due_at_the_switch_out(void **state)
{
	(void)state;
	switches(0, 0, idle, "R", servo);
	wakes(100, 1, hog, "d..2.", "sched_waking", servo, 0);
	switches(105, 0, servo, "S", idle);
	wakes(110, 0, idle, "dNh2.", "sched_wakeup", servo, 0);
	switches(300, 0, idle, "R", servo);
	assert_waits("servo", 1, 190);
	assert_int_equal(latency_of("servo", false)->max_delay_ns, US(195));
	assert_false(warned_of("ran without"));
}

static void the_waker_comes_from_waking_and_the_cpu_from_wakeup(void **state)
{
	const struct wl_window *window;

	(void)state;
	switches(0, 0, servo, "D", idle);
	switches(1, 2, idle, "R", urgent);
	wakes(100, 1, hog, "d..2.", "sched_waking", servo, 0);
	wakes(104, 2, urgent, "d.h2.", "sched_wakeup", servo, 2);
	switches(900, 2, urgent, "S", servo);
	window = worst_window(servo, false);
	assert_int_equal(window->wait.waker, hog.tid);
	assert_int_equal(window->wait.cpu, 2);
	assert_int_equal(wl_window_cause_ns(window, WL_CAUSE_HIGHER_PRIORITY), US(796));
}

static void waking_stands_in_for_wakeup(void **state)
{
	(void)state;
	wakes(0, 0, idle, "d.h2.", "sched_waking", servo, 0);
	switches(500, 0, idle, "R", servo);
	wakes(600, 1, hog, "d..2.", "sched_waking", servo, 0);
	switches(610, 0, servo, "S", idle);
	switches(1400, 0, idle, "R", servo);
	assert_waits("servo", 2, 790);
}

static void waking_of_a_task_that_stays_awake_starts_no_wait(void **state)
{
	(void)state;
	switches(0, 0, idle, "R", servo);
	wakes(100, 1, hog, "d..2.", "sched_waking", servo, 0);
	switches(5000, 0, servo, "S", idle);
	wakes(9000, 1, hog, "d..2.", "sched_waking", servo, 0);
	switches(9020, 0, idle, "R", servo);
	assert_waits("servo", 1, 20);
	assert_false(warned_of("ran without"));
}

static void r_and_r_plus_are_both_runnable(void **state)
{
	(void)state;
	switches(0, 0, hog, "R", peer);
	switches(300, 0, peer, "R+", hog);
	switches(1000, 0, hog, "S", peer);
	assert_waits("hog", 1, 300);
	assert_waits("peer", 1, 700);
}

static void waking_a_running_or_preempted_task_changes_nothing(void **state)
{
	(void)state;
	switches(0, 0, idle, "R", hog);
	wakes(10, 1, peer, "d..2.", "sched_wakeup", hog, 0);
	switches(100, 0, hog, "R+", urgent);
	wakes(300, 0, urgent, "d..2.", "sched_wakeup", hog, 0);
	switches(800, 0, urgent, "S", hog);
	assert_waits("hog", 1, 700);
}

static void a_second_wakeup_starts_again_and_warns(void **state)
{
	(void)state;
	wakes(0, 0, idle, "d.h2.", "sched_wakeup", servo, 0);
	wakes(800000, 0, idle, "d.h2.", "sched_wakeup", servo, 0);
	switches(800020, 0, idle, "R", servo);
	assert_waits("servo", 1, 20);
	assert_true(warned_of("ran without"));
}

static void a_task_seen_at_work_is_not_waiting(void **state)
{
	(void)state;
	switches(0, 0, servo, "S", hog);
	switches(5, 0, hog, "S", idle);
	wakes(10, 0, idle, "d.h2.", "sched_wakeup", servo, 0);
	wakes(500, 0, servo, "d..2.", "sched_wakeup", peer, 1);
	switches(900000, 1, idle, "R", servo);
	assert_waits("servo", 0, 0);
	assert_true(warned_of("ran without"));
}

static void a_signalled_task_returns_without_a_wakeup(void **state)
{
	(void)state;
	wakes(0, 0, idle, "d.h2.", "sched_wakeup", servo, 0);
	switches(10, 0, idle, "R", servo);
	switches(20, 0, servo, "S", hog);
	switches(7000, 0, hog, "S", servo);
	assert_waits("servo", 1, 10);
}

static void a_sleeper_left_on_its_queue_is_not_waiting(void **state)
{
	(void)state;
	switches(0, 0, peer, "S", hog);
	event(100, 1, idle, "d..2.",
	      "sched_migrate_task: comm=peer pid=40 prio=120 orig_cpu=0 dest_cpu=1");
	wakes(5000, 0, hog, "d..2.", "sched_wakeup", peer, 1);
	switches(5030, 1, idle, "R", peer);
	assert_waits("peer", 1, 30);
}

static void idle_tasks_are_left_out(void **state)
{
	(void)state;
	switches(0, 0, idle, "R", hog);
	switches(10, 1, idle, "R", peer);
	switches(900, 1, peer, "S", idle);
	switches(950, 0, hog, "S", idle);
	assert_int_equal(measure(false)->tasks.count, 0);
}

static void a_reused_id_is_another_task(void **state)
{
	const struct actor first = { "first", 77, 120 }, second = { "second", 77, 120 };

	(void)state;
	wakes(0, 0, idle, "d.h2.", "sched_wakeup", first, 0);
	switches(900, 0, idle, "R", first);
	switches(950, 0, first, "X", idle);
	wakes(5000, 1, hog, "d..2.", "sched_wakeup_new", second, 0);
	switches(5010, 0, idle, "R", second);
	assert_waits("first", 1, 900);
	assert_waits("second", 1, 10);
}

static void a_renamed_task_stays_one_task(void **state)
{
	const struct actor shell = { "sh", 77, 120 }, player = { "player", 77, 120 };

	(void)state;
	wakes(0, 0, idle, "d.h2.", "sched_wakeup", shell, 0);
	switches(900, 0, idle, "R", shell);
	switches(950, 0, player, "R", hog);
	switches(960, 0, hog, "S", player);
	assert_waits("player", 2, 900);
	assert_null(latency_of("sh", false));
}

static void a_wait_that_overlaps_a_loss_on_any_cpu_is_not_counted(void **state)
{
	(void)state;
	switches(0, 1, idle, "R", hog);
	wakes(100, 0, idle, "d.h2.", "sched_wakeup", servo, 0);
	switches(200, 1, hog, "S", idle);
	drops(1, 50, 150);
	switches(900, 0, idle, "R", servo);
	switches(910, 0, servo, "S", idle);
	wakes(1000, 0, idle, "d.h2.", "sched_wakeup", servo, 0);
	switches(1012, 0, idle, "R", servo);
	assert_waits("servo", 1, 12);
	assert_true(warned_of("lost events"));
}

static void a_wait_open_at_the_end_is_a_lower_bound(void **state)
{
	(void)state;
	switches(0, 0, idle, "R", urgent);
	wakes(100, 0, urgent, "d.h2.", "sched_wakeup", servo, 0);
	wakes(200, 0, urgent, "d.h2.", "sched_wakeup", peer, 5);
	switches(4100, 1, idle, "R", hog);
	assert_waits("servo", 0, 0);
	assert_int_equal(latency_of("servo", false)->open_delay_ns, US(4000));
	/* Its CPU was not traced. */
	assert_null(latency_of("peer", false));
}

static void only_d_and_futex_sleeps_are_blocks(void **state)
{
	(void)state;
	calls(0, 0, servo, ".....", "futex_wait_queue", "__futex_wait");
	switches(10, 0, servo, "S", hog);
	wakes(2000, 0, hog, "dN.2.", "sched_wakeup", servo, 0);
	switches(2010, 0, hog, "D", servo);
	switches(2020, 0, servo, "S", idle);
	wakes(5000, 0, idle, "dNh2.", "sched_wakeup", hog, 0);
	switches(5010, 0, idle, "R", hog);
	wakes(9000, 0, hog, "dN.2.", "sched_wakeup", servo, 0);
	switches(9005, 0, hog, "S", servo);
	assert_int_equal(latency_of("servo", false)->max_delay_ns, US(10));
	assert_int_equal(latency_of("servo", true)->max_delay_ns, US(2000));
	assert_int_equal(latency_of("hog", true)->max_delay_ns, US(3000));
}

static void a_stack_shows_a_futex_wait(void **state)
{
	(void)state;
	switches(10, 0, servo, "S", hog);
	stack(12, 0, servo, "d..2.", "__schedule schedule futex_wait_queue do_futex");
	wakes(2000, 0, hog, "dN.2.", "sched_wakeup", servo, 0);
	switches(2010, 0, hog, "R", servo);
	assert_int_equal(latency_of("servo", false)->max_block_ns, US(2000));
}

static void a_task_running_from_the_start_has_its_priority(void **state)
{
	(void)state;
	wakes(100, 0, urgent, "d..2.", "sched_wakeup", servo, 0);
	switches(900, 0, urgent, "S", servo);
	assert_int_equal(wl_window_cause_ns(worst_window(servo, false), WL_CAUSE_HIGHER_PRIORITY),
			 US(800));
}

static void a_task_is_never_in_its_own_way(void **state)
{
	(void)state;
	switches(0, 0, peer, "R", hog);
	calls(5, 0, peer, "d..2.", "save_fpregs_to_fpstate", "__switch_to");
	calls(60, 0, hog, "d..2.", "finish_task_switch", "__schedule");
	switches(900, 0, hog, "S", peer);
	assert_int_equal(wl_window_cause_ns(worst_window(peer, false), WL_CAUSE_RUN_QUEUE),
			 US(840));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCENARIO(waking_before_the_switch_out_is_due_at_the_switch_out),
		SCENARIO(the_waker_comes_from_waking_and_the_cpu_from_wakeup),
		SCENARIO(waking_stands_in_for_wakeup),
		SCENARIO(waking_of_a_task_that_stays_awake_starts_no_wait),
		SCENARIO(r_and_r_plus_are_both_runnable),
		SCENARIO(waking_a_running_or_preempted_task_changes_nothing),
		SCENARIO(a_second_wakeup_starts_again_and_warns),
		SCENARIO(a_task_seen_at_work_is_not_waiting),
		SCENARIO(a_signalled_task_returns_without_a_wakeup),
		SCENARIO(a_sleeper_left_on_its_queue_is_not_waiting),
		SCENARIO(a_task_running_from_the_start_has_its_priority),
		SCENARIO(a_task_is_never_in_its_own_way),
		SCENARIO(idle_tasks_are_left_out),
		SCENARIO(a_reused_id_is_another_task),
		SCENARIO(a_renamed_task_stays_one_task),
		SCENARIO(a_wait_that_overlaps_a_loss_on_any_cpu_is_not_counted),
		SCENARIO(a_wait_open_at_the_end_is_a_lower_bound),
		SCENARIO(only_d_and_futex_sleeps_are_blocks),
		SCENARIO(a_stack_shows_a_futex_wait),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
