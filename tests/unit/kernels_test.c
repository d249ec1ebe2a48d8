// SPDX-License-Identifier: GPL-2.0-or-later
/* Verdicts that depend on how today's kernels, and real machines, work. */
#include <inttypes.h>

#include "explain/machine.h"
#include "scenario.h"

#define INTERRUPT "hrtimer_interrupt sysvec_apic_timer_interrupt asm_sysvec_apic_timer_interrupt "

static const struct actor deadline = { "control", 60, -1 }, batch = { "batch", 70, 120 },
			  spinner = { "spinner", 80, 89 };

static const struct wl_share *assert_worst(struct actor task, enum wl_cause cause, int tid)
{
	return assert_largest(worst_window(task, false), cause, tid, 85);
}

static void ticks(uint64_t from_us, uint64_t to_us, struct actor current)
{
	for (uint64_t us = from_us; us < to_us; us += 4000)
		expires(us, 0, current, 9, "tick_nohz_handler");
}

static void a_lazy_reschedule_is_preempt_off_with_its_reason(void **state)
{
	(void)state;
	switches(0, 0, peer, "S", hog);
	wakes(1000, 0, hog, "dlh3.", "sched_wakeup", peer, 0);
	switches(4000, 0, hog, "R", peer);
	assert_string_equal(reason_of(assert_worst(peer, WL_CAUSE_PREEMPT_OFF, hog.tid)),
			    "lazy-preemption");
}

static void a_kernel_without_preemption_is_the_reason_only_where_the_recording_says_so(void **state)
{
	(void)state;
	switches(0, 0, servo, "S", hog);
	wakes(1000, 0, hog, "dNh3.", "sched_wakeup", servo, 0);
	switches(4000, 0, hog, "R", servo);
	assert_string_equal(reason_of(assert_worst(servo, WL_CAUSE_PREEMPT_OFF, hog.tid)), "");
	recorded_with(WL_FACT_PREEMPTION, "voluntary");
	assert_string_equal(reason_of(assert_worst(servo, WL_CAUSE_PREEMPT_OFF, hog.tid)),
			    "no-preemption");
}

static void a_reschedule_holds_only_until_an_event_shows_it_gone(void **state)
{
	(void)state;
	switches(0, 0, peer, "S", hog);
	wakes(1000, 0, hog, "dN.3.", "sched_wakeup", peer, 0);
	event(3000, 0, hog, ".....", "kfree: ptr=0");
	switches(5000, 0, hog, "R", peer);
	assert_worst(peer, WL_CAUSE_RUN_QUEUE, hog.tid);
}

static void the_scheduler_clearing_the_flag_does_not_undo_it(void **state)
{
	(void)state;
	switches(0, 0, servo, "S", hog);
	wakes(1000, 0, hog, "dN.3.", "sched_wakeup", servo, 0);
	event(4999, 0, hog, "d..2.", "rcu_utilization: End context switch");
	switches(5000, 0, hog, "R+", servo);
	assert_worst(servo, WL_CAUSE_PREEMPT_OFF, hog.tid);
}

static void a_task_that_raised_its_own_priority_outranks(void **state)
{
	const struct actor raised = { "hog", 20, 9 };

	(void)state;
	wakes(0, 0, idle, "dNh3.", "sched_wakeup", hog, 0);
	switches(5, 0, idle, "R", hog);
	wakes(1000, 0, hog, "d.h3.", "sched_wakeup", servo, 0);
	ticks(2000, 9000, hog);
	switches(9000, 0, raised, "S", servo);
	assert_int_equal(assert_worst(servo, WL_CAUSE_HIGHER_PRIORITY, hog.tid)->priority.now, 9);
}

static void the_fair_server_is_blamed_on_the_real_time_hog(void **state)
{
	const struct wl_share *share;

	(void)state;
	switches(0, 0, idle, "R", spinner);
	expires(900000, 0, spinner, 5, "dl_task_timer");
	switches(900010, 0, spinner, "R", batch);
	wakes(901000, 0, batch, "dNh3.", "sched_wakeup", servo, 0);
	switches(901010, 0, batch, "R", peer);
	event(920000, 0, peer, "dNh1.", "local_timer_exit: vector=236");
	switches(930000, 0, peer, "R", batch);
	switches(950000, 0, batch, "R", servo);
	share = assert_largest(worst_window(servo, false), WL_CAUSE_THROTTLED, WL_NO_TID, 100);
	assert_string_equal(reason_of(share), "fair-server");
	assert_int_equal(share->origin.tid, spinner.tid);
	assert_null(share->suspects);
}

static void a_lesser_task_ahead_without_any_timer_is_inferred_and_has_no_reason(void **state)
{
	const struct wl_share *share;

	(void)state;
	switches(0, 0, servo, "R", batch);
	switches(50000, 0, batch, "R", servo);
	share = assert_worst(servo, WL_CAUSE_THROTTLED, WL_NO_TID);
	assert_non_null(share->suspects);
	assert_null(share->reason);
}

static void the_limit_on_real_time_tasks_ends_with_its_timer(void **state)
{
	(void)state;
	switches(0, 0, servo, "R", idle);
	expires(49990, 0, idle, 5, "sched_rt_period_timer");
	switches(50000, 0, idle, "R", servo);
	assert_string_equal(reason_of(assert_worst(servo, WL_CAUSE_THROTTLED, WL_NO_TID)),
			    "rt-limit");
}

/* Its timer is armed with @flags, at 990, and it runs again at 10010. */
static void leave_until_next_period(const char *flags)
{
	switches(0, 0, idle, "R", deadline);
	event(990, 0, deadline, flags,
	      "hrtimer_start: hrtimer=%016x function=dl_task_timer expires=%" PRIu64
	      " softexpires=0",
	      5, ORIGIN_NS + US(10000));
	switches(1000, 0, deadline, "R", idle);
	expires(10001, 0, idle, 5, "dl_task_timer");
	switches(10010, 0, idle, "R", deadline);
}

static void a_deadline_task_stopped_by_an_interrupt_has_used_its_budget(void **state)
{
	(void)state;
	leave_until_next_period("d.h2.");
	assert_string_equal(reason_of(assert_worst(deadline, WL_CAUSE_THROTTLED, WL_NO_TID)),
			    "deadline-budget");
}

static void a_deadline_task_that_yields_is_due_with_its_timer(void **state)
{
	(void)state;
	leave_until_next_period("d..2.");
	assert_int_equal(worst_window(deadline, false)->duration_ns, US(10));
}

static void an_earlier_deadline_outranks_a_later_one(void **state)
{
	const struct actor other = { "other", 61, -1 };

	(void)state;
	switches(0, 0, idle, "R", other);
	wakes(1000, 0, other, "d.h3.", "sched_wakeup", deadline, 0);
	switches(5000, 0, other, "S", deadline);
	assert_worst(deadline, WL_CAUSE_HIGHER_PRIORITY, other.tid);
}

/* peer is woken at 1000 and waits behind batch, which nothing preempts, until 41000. */
static void wait_behind_batch(void)
{
	switches(0, 0, hog, "R", batch);
	wakes(1000, 0, batch, "d.h3.", "sched_wakeup", peer, 0);
	ticks(2000, 40000, batch);
	switches(41000, 0, batch, "R", peer);
}

static void a_long_turn_without_a_refill_is_no_quota(void **state)
{
	(void)state;
	wait_behind_batch();
	assert_worst(peer, WL_CAUSE_RUN_QUEUE, batch.tid);
}

static void a_quota_holds_until_the_last_refill_before_the_task_ran(void **state)
{
	const struct wl_share *share;

	(void)state;
	wait_behind_batch();
	expires(5000, 1, idle, 7, "sched_cfs_period_timer");
	expires(40000, 1, idle, 8, "sched_cfs_period_timer");
	share = assert_worst(peer, WL_CAUSE_THROTTLED, WL_NO_TID);
	assert_string_equal(reason_of(share), "cgroup-quota");
	assert_non_null(share->suspects);
}

static void a_rival_in_the_same_cgroup_rules_a_quota_out(void **state)
{
	(void)state;
	wait_behind_batch();
	expires(40000, 1, idle, 8, "sched_cfs_period_timer");
	belongs(peer, peer.tid, "/web");
	belongs(batch, batch.tid, "/web");
	assert_worst(peer, WL_CAUSE_RUN_QUEUE, batch.tid);
}

static void a_refill_of_some_quota_does_not_explain_a_fair_wait(void **state)
{
	(void)state;
	switches(0, 0, peer, "R", batch);
	expires(2000, 1, idle, 8, "sched_cfs_period_timer");
	switches(3000, 0, batch, "R", peer);
	assert_worst(peer, WL_CAUSE_RUN_QUEUE, batch.tid);
}

static void task_based_throttling_is_observed_and_a_mere_refill_is_not(void **state)
{
	(void)state;
	calls(0, 0, peer, "d..2.", "throttle_cfs_rq", "__account_cfs_rq_runtime");
	switches(5, 0, peer, "R", batch);
	switches(8000, 0, batch, "R", peer);
	assert_worst(peer, WL_CAUSE_RUN_QUEUE, batch.tid);
	calls(2, 0, peer, ".....", "throttle_cfs_rq_work", "task_work_run");
	assert_null(assert_worst(peer, WL_CAUSE_THROTTLED, WL_NO_TID)->suspects);
}

static void a_task_has_left_a_cpu_that_went_idle(void **state)
{
	const struct wl_window *window;

	(void)state;
	switches(0, 1, idle, "R", batch);
	switches(100, 0, peer, "R", urgent);
	switches(2100, 0, urgent, "S", idle);
	switches(5100, 1, batch, "R", peer);
	window = worst_window(peer, false);
	assert_int_equal(assert_largest(window, WL_CAUSE_RUN_QUEUE, batch.tid, 1)->ns, US(3000));
	assert_int_equal(wl_window_cause_ns(window, WL_CAUSE_HIGHER_PRIORITY), US(2000));
}

static void a_phones_idle_exit_is_inferred(void **state)
{
	(void)state;
	switches(0, 0, peer, "S", idle);
	event(20, 0, idle, "d..1.", "cpu_idle: state=2 cpu_id=0");
	wakes(6000, 1, hog, "d..3.", "sched_wakeup", peer, 0);
	event(7800, 0, idle, ".N.1.", "cpu_idle: state=4294967295 cpu_id=0");
	switches(7810, 0, idle, "R", peer);
	assert_non_null(assert_worst(peer, WL_CAUSE_IDLE_EXIT, WL_NO_TID)->suspects);
}

static const struct wl_window *late_interrupt_in(const char *frames)
{
	arms(0, 0, servo, 1, "hrtimer_wakeup", ORIGIN_NS + US(1000));
	switches(10, 0, servo, "S", hog);
	fires(6000, 0, hog, 1, "hrtimer_wakeup", servo);
	stack(6001, 0, hog, "d.h1.", frames);
	switches(6010, 0, hog, "R+", servo);
	return worst_window(servo, false);
}

static void a_late_interrupt_at_an_unlock_names_the_owner(void **state)
{
	const struct wl_share *share = assert_largest(
		late_interrupt_in(INTERRUPT "_raw_spin_unlock_irqrestore flush_device vfs_write"),
		WL_CAUSE_IRQS_OFF, hog.tid, 95);

	(void)state;
	assert_string_equal(function_of(share), "flush_device");
	assert_non_null(share->suspects);
}

static void a_late_interrupt_anywhere_else_stays_unknown(void **state)
{
	(void)state;
	assert_largest(late_interrupt_in(INTERRUPT "memcpy_orig flush_device vfs_write"),
		       WL_CAUSE_UNKNOWN, hog.tid, 95);
}

static void an_inline_enable_is_inferred_where_no_time_was_stolen(void **state)
{
	(void)state;
	recorded_with(WL_FACT_COUNTED, "0:200000000000");
	assert_non_null(assert_largest(late_interrupt_in(INTERRUPT "flush_device vfs_write"),
				       WL_CAUSE_IRQS_OFF, hog.tid, 95)
				->suspects);
	recorded_with(WL_FACT_STEAL, "0:10000000");
	assert_worst(servo, WL_CAUSE_UNKNOWN, hog.tid);
}

static const char *function_under_tick(const char *frames)
{
	scenario_end(NULL);
	switches(0, 0, servo, "S", hog);
	wakes(200, 0, hog, "dNh3.", "sched_wakeup", servo, 0);
	event(2000, 0, hog, "dNh1.", "local_timer_entry: vector=236");
	stack(2001, 0, hog, "dNh1.", frames);
	event(2002, 0, hog, "dNh1.", "local_timer_exit: vector=236");
	switches(4000, 0, hog, "R+", servo);
	return function_of(assert_worst(servo, WL_CAUSE_PREEMPT_OFF, hog.tid));
}

static void a_helper_that_a_stack_lands_in_is_not_named(void **state)
{
	(void)state;
	assert_string_equal(
		function_under_tick(INTERRUPT "number vsnprintf seq_printf show_device vfs_read"),
		"show_device");
	assert_string_equal(function_under_tick(INTERRUPT "_find_next_bit scan_device vfs_read"),
			    "scan_device");
	assert_string_equal(function_under_tick(INTERRUPT "__get_user_pages vfs_read"),
			    "__get_user_pages");
}

static void stacks_are_read_through_every_entry_code(void **state)
{
	(void)state;
	assert_string_equal(
		function_under_tick(
			"fred_sysvec_apic_timer_interrupt fred_extint asm_fred_entrypoint_kernel poll_device "
			"vfs_write do_syscall_64 fred_entry_from_user asm_fred_entrypoint_user"),
		"poll_device");
	assert_string_equal(
		function_under_tick(
			"gic_handle_irq call_on_irq_stack do_interrupt_handler el1_interrupt el1h_64_irq_handler "
			"el1h_64_irq __pi_memcpy poll_device invoke_syscall el0_svc el0t_64_sync"),
		"poll_device");
	assert_string_equal(
		function_under_tick(
			INTERRUPT
			"close_device __fput task_work_run irqentry_exit asm_sysvec_apic_timer_interrupt"),
		"close_device");
	assert_string_equal(
		function_under_tick(
			"el1_interrupt el1h_64_irq close_device task_work_run do_notify_resume el0_interrupt "
			"el0t_64_irq"),
		"close_device");
}

static void work_on_the_way_to_user_mode_is_the_tasks(void **state)
{
	(void)state;
	switches(0, 0, servo, "S", urgent);
	wakes(100, 0, urgent, "d.h3.", "sched_wakeup", servo, 0);
	calls(101, 0, urgent, "d.h..", "irq_exit_rcu", "el0_interrupt");
	calls(105, 0, urgent, ".....", "do_notify_resume", "el0_interrupt");
	calls(106, 0, urgent, ".....", "task_work_run", "do_notify_resume");
	calls(107, 0, urgent, ".....", "close_device", "task_work_run");
	calls(3990, 0, urgent, ".....", "kfree", "close_device");
	switches(4000, 0, urgent, "S", servo);
	assert_string_equal(function_of(assert_worst(servo, WL_CAUSE_HIGHER_PRIORITY, urgent.tid)),
			    "close_device");
}

static void spread_time_goes_to_the_common_caller_and_never_to_a_lock(void **state)
{
	(void)state;
	static const char *const callees[] = { "_raw_spin_lock", "match", "deliver",
					       "_raw_spin_lock", "_raw_spin_lock" };

	switches(0, 0, servo, "S", hog);
	calls(90, 0, hog, ".....", "walk_sockets", "vfs_write");
	wakes(100, 0, hog, "dN.3.", "sched_wakeup", servo, 0);
	for (uint64_t i = 0; i < 500; i++)
		calls(101 + 10 * i, 0, hog, ".N.1.", callees[i % ARRAY_SIZE(callees)],
		      "walk_sockets");
	switches(5101, 0, hog, "R+", servo);
	assert_string_equal(function_of(assert_worst(servo, WL_CAUSE_PREEMPT_OFF, hog.tid)),
			    "walk_sockets");
	assert_true(worst_window(servo, false)->shares.items->path_certain);
}

static void a_sleep_on_a_spinlock_shown_as_preempted_is_a_block_with_a_boost(void **state)
{
	const struct actor boosted = { "hog", 20, servo.prio };
	const struct wl_window *window;

	(void)state;
	switches(0, 0, hog, "R+", servo);
	event(59, 0, servo, "d..3.", "sched_pi_setprio: comm=hog pid=20 oldprio=120 newprio=19");
	switches(60, 0, servo, "R+", boosted);
	event(756, 0, hog, "dN.3.", "sched_pi_setprio: comm=hog pid=20 oldprio=19 newprio=120");
	wakes(758, 0, hog, "dN.4.", "sched_wakeup", servo, 0);
	switches(760, 0, hog, "R+", servo);
	window = worst_window(servo, true);
	assert_largest(window, WL_CAUSE_BLOCKED, hog.tid, 95);
	assert_int_equal(window->holders.list.items->priority.base, 120);
	assert_int_equal(window->holders.list.items->priority.now, 19);
}

static void an_excerpt_may_lack_the_switch_out(void **state)
{
	(void)state;
	arms(0, 0, servo, 1, "hrtimer_wakeup", ORIGIN_NS + US(1000));
	fires(1000, 0, urgent, 1, "hrtimer_wakeup", servo);
	switches(3500, 0, urgent, "S", servo);
	assert_worst(servo, WL_CAUSE_HIGHER_PRIORITY, urgent.tid);
}

static void threads_add_up_by_process_and_cgroup(void **state)
{
	const struct wl_group *group;
	struct actor prev = peer;

	(void)state;
	for (int i = 0; i < 12; i++) {
		struct actor thread = { i ? "worker" : "java", 400 + i, 120 };

		belongs(thread, 400, "/noisy");
		switches(3000 * (uint64_t)i, 0, prev, "R", thread);
		prev = thread;
	}
	switches(36000, 0, prev, "R", batch);
	switches(40000, 0, batch, "R", peer);
	group = worst_window(peer, false)->groups.items;
	assert_string_equal(group->task.process, "java");
	assert_string_equal(group->task.cgroup, "/noisy");
	assert_int_equal(group->threads, 12);
	assert_int_equal(group->ns, US(36000));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCENARIO(a_lazy_reschedule_is_preempt_off_with_its_reason),
		SCENARIO(
			a_kernel_without_preemption_is_the_reason_only_where_the_recording_says_so),
		SCENARIO(a_reschedule_holds_only_until_an_event_shows_it_gone),
		SCENARIO(the_scheduler_clearing_the_flag_does_not_undo_it),
		SCENARIO(a_task_that_raised_its_own_priority_outranks),
		SCENARIO(the_fair_server_is_blamed_on_the_real_time_hog),
		SCENARIO(a_lesser_task_ahead_without_any_timer_is_inferred_and_has_no_reason),
		SCENARIO(the_limit_on_real_time_tasks_ends_with_its_timer),
		SCENARIO(a_deadline_task_stopped_by_an_interrupt_has_used_its_budget),
		SCENARIO(a_deadline_task_that_yields_is_due_with_its_timer),
		SCENARIO(an_earlier_deadline_outranks_a_later_one),
		SCENARIO(a_long_turn_without_a_refill_is_no_quota),
		SCENARIO(a_quota_holds_until_the_last_refill_before_the_task_ran),
		SCENARIO(a_rival_in_the_same_cgroup_rules_a_quota_out),
		SCENARIO(a_refill_of_some_quota_does_not_explain_a_fair_wait),
		SCENARIO(task_based_throttling_is_observed_and_a_mere_refill_is_not),
		SCENARIO(a_task_has_left_a_cpu_that_went_idle),
		SCENARIO(a_phones_idle_exit_is_inferred),
		SCENARIO(a_late_interrupt_at_an_unlock_names_the_owner),
		SCENARIO(a_late_interrupt_anywhere_else_stays_unknown),
		SCENARIO(an_inline_enable_is_inferred_where_no_time_was_stolen),
		SCENARIO(a_helper_that_a_stack_lands_in_is_not_named),
		SCENARIO(stacks_are_read_through_every_entry_code),
		SCENARIO(work_on_the_way_to_user_mode_is_the_tasks),
		SCENARIO(spread_time_goes_to_the_common_caller_and_never_to_a_lock),
		SCENARIO(a_sleep_on_a_spinlock_shown_as_preempted_is_a_block_with_a_boost),
		SCENARIO(an_excerpt_may_lack_the_switch_out),
		SCENARIO(threads_add_up_by_process_and_cgroup),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
