// SPDX-License-Identifier: GPL-2.0-or-later
/* One scenario for each cause, and for each thing that looks like one and is not. */
#include "scenario.h"

/* servo sleeps until 1000, and @next takes CPU 0. */
static void sleep_behind(struct actor next)
{
	arms(0, 0, servo, 1, "hrtimer_wakeup", ORIGIN_NS + US(1000));
	switches(10, 0, servo, "S", next);
}

static const struct wl_window *assert_cause(struct actor task, enum wl_cause cause, int tid)
{
	const struct wl_window *window = worst_window(task, cause == WL_CAUSE_BLOCKED);

	assert_largest(window, cause, tid, 95);
	return window;
}

static void a_pending_reschedule_is_preempt_off(void **state)
{
	(void)state;
	sleep_behind(hog);
	fires(1000, 0, hog, 1, "hrtimer_wakeup", servo);
	switches(6000, 0, hog, "R+", servo);
	assert_cause(servo, WL_CAUSE_PREEMPT_OFF, hog.tid);
}

static void a_system_call_without_preemption_is_preempt_off(void **state)
{
	(void)state;
	sleep_behind(hog);
	calls(900, 0, hog, ".....", "long_copy", "vfs_read");
	fires(1000, 0, hog, 1, "hrtimer_wakeup", servo);
	calls(5995, 0, hog, ".N...", "schedule", "syscall_exit_to_user_mode");
	switches(6000, 0, hog, "R", servo);
	assert_int_equal(wl_window_cause_ns(assert_cause(servo, WL_CAUSE_PREEMPT_OFF, hog.tid),
					    WL_CAUSE_SCHEDULER),
			 US(5));
}

static void an_untraced_task_between_two_interrupts_is_no_interrupt(void **state)
{
	(void)state;
	switches(0, 0, peer, "S", hog);
	wakes(990, 0, hog, "d..3.", "sched_wakeup", peer, 0);
	for (uint64_t us = 1000; us <= 9000; us += 4000) {
		calls(us, 0, hog, "d.h..", "__sysvec_apic_timer_interrupt",
		      "sysvec_apic_timer_interrupt");
		event(us + 1, 0, hog, "d.h..", "local_timer_entry: vector=236");
		event(us + 5, 0, hog, "d.h..", "local_timer_exit: vector=236");
		calls(us + 6, 0, hog, "d.h..", "irq_exit_rcu", "sysvec_apic_timer_interrupt");
	}
	switches(9010, 0, hog, "R", peer);
	assert_cause(peer, WL_CAUSE_RUN_QUEUE, hog.tid);
}

static void a_peer_without_a_pending_reschedule_has_its_turn(void **state)
{
	(void)state;
	switches(0, 0, peer, "S", hog);
	wakes(1000, 0, hog, "d..3.", "sched_wakeup", peer, 0);
	switches(4000, 0, hog, "R", peer);
	assert_cause(peer, WL_CAUSE_RUN_QUEUE, hog.tid);
}

static void a_higher_priority_wins_over_a_pending_reschedule(void **state)
{
	(void)state;
	sleep_behind(urgent);
	fires(1000, 0, urgent, 1, "hrtimer_wakeup", servo);
	switches(6000, 0, urgent, "S", servo);
	assert_int_equal(assert_cause(servo, WL_CAUSE_HIGHER_PRIORITY, urgent.tid)
				 ->shares.items[0]
				 .priority.now,
			 urgent.prio);
}

static void a_late_timer_after_a_call_with_interrupts_off_is_irqs_off(void **state)
{
	(void)state;
	sleep_behind(hog);
	calls(900, 0, hog, "d....", "poll_device", "flush_device");
	fires(6000, 0, hog, 1, "hrtimer_wakeup", servo);
	switches(6010, 0, hog, "R+", servo);
	assert_cause(servo, WL_CAUSE_IRQS_OFF, hog.tid);
}

static void a_lock_that_turns_interrupts_off_is_irqs_off(void **state)
{
	(void)state;
	sleep_behind(hog);
	calls(900, 0, hog, ".....", "_raw_spin_lock_irqsave", "flush_device");
	calls(5999, 0, hog, "d..1.", "_raw_spin_unlock_irqrestore", "flush_device");
	fires(6000, 0, hog, 1, "hrtimer_wakeup", servo);
	switches(6010, 0, hog, "R+", servo);
	assert_cause(servo, WL_CAUSE_IRQS_OFF, hog.tid);
}

static void lateness_alone_is_unknown(void **state)
{
	(void)state;
	sleep_behind(urgent);
	fires(6000, 0, urgent, 1, "hrtimer_wakeup", servo);
	switches(6010, 0, urgent, "S", servo);
	assert_cause(servo, WL_CAUSE_UNKNOWN, urgent.tid);
}

static void a_call_that_turns_interrupts_on_does_not_show_them_off(void **state)
{
	(void)state;
	sleep_behind(hog);
	calls(890, 0, hog, ".....", "flush_device", "vfs_write");
	calls(900, 0, hog, "d..1.", "_raw_spin_unlock_irqrestore", "flush_device");
	fires(6000, 0, hog, 1, "hrtimer_wakeup", servo);
	switches(6010, 0, hog, "R+", servo);
	assert_cause(servo, WL_CAUSE_UNKNOWN, hog.tid);
}

static void the_way_to_user_mode_does_not_show_interrupts_off(void **state)
{
	(void)state;
	sleep_behind(hog);
	calls(900, 0, hog, "d....", "switch_fpu_return", "arch_exit_to_user_mode_prepare.isra.0");
	fires(6000, 0, hog, 1, "hrtimer_wakeup", servo);
	switches(6010, 0, hog, "R", servo);
	assert_cause(servo, WL_CAUSE_UNKNOWN, hog.tid);
}

static void a_slow_handler_is_named(void **state)
{
	(void)state;
	sleep_behind(hog);
	event(900, 0, hog, "d.h..", "irq_handler_entry: irq=11 name=eth0");
	event(5990, 0, hog, "d.h..", "irq_handler_exit: irq=11 ret=handled");
	fires(6000, 0, hog, 1, "hrtimer_wakeup", servo);
	switches(6010, 0, hog, "R", servo);
	assert_string_equal(assert_cause(servo, WL_CAUSE_HARDIRQ, WL_NO_TID)->shares.items[0].what,
			    "eth0");
}

static void a_softirq_is_not_the_task_that_it_interrupted(void **state)
{
	(void)state;
	sleep_behind(hog);
	event(900, 0, hog, "..s..", "softirq_entry: vec=3 [action=NET_RX]");
	wakes(1000, 0, hog, "dNH2.", "sched_wakeup", servo, 0);
	event(6000, 0, hog, ".Ns..", "softirq_exit: vec=3 [action=NET_RX]");
	switches(6010, 0, hog, "R", servo);
	assert_string_equal(assert_cause(servo, WL_CAUSE_SOFTIRQ, WL_NO_TID)->shares.items[0].what,
			    "NET_RX");
}

static void a_short_sleep_of_the_cpu_is_idle_exit(void **state)
{
	(void)state;
	sleep_behind(idle);
	fires(1300, 0, idle, 1, "hrtimer_wakeup", servo);
	switches(1308, 0, idle, "R", servo);
	assert_cause(servo, WL_CAUSE_IDLE_EXIT, WL_NO_TID);
}

static void a_long_silence_of_an_idle_cpu_is_unknown(void **state)
{
	(void)state;
	sleep_behind(idle);
	fires(9000, 0, idle, 1, "hrtimer_wakeup", servo);
	switches(9008, 0, idle, "R", servo);
	assert_cause(servo, WL_CAUSE_UNKNOWN, WL_NO_TID);
}

static void a_runnable_task_beside_an_idle_cpu_is_throttled(void **state)
{
	(void)state;
	switches(0, 0, peer, "R", idle);
	switches(40000, 0, idle, "R", peer);
	assert_cause(peer, WL_CAUSE_THROTTLED, WL_NO_TID);
}

static void a_throttled_task_is_not_waiting_for_its_peers(void **state)
{
	const struct wl_window *window;

	(void)state;
	calls(0, 0, peer, "d..2.", "throttle_cfs_rq", "pick_task_fair");
	switches(5, 0, peer, "R", hog);
	calls(40000, 0, hog, "d..2.", "unthrottle_cfs_rq", "distribute_cfs_runtime");
	switches(41000, 0, hog, "R", peer);
	window = assert_cause(peer, WL_CAUSE_THROTTLED, WL_NO_TID);
	assert_int_equal(wl_window_cause_ns(window, WL_CAUSE_THROTTLED), US(39995));
}

static void a_lesser_task_picked_before_a_real_time_one_shows_throttling(void **state)
{
	(void)state;
	switches(0, 0, servo, "R+", hog);
	switches(50000, 0, hog, "R+", servo);
	assert_cause(servo, WL_CAUSE_THROTTLED, WL_NO_TID);
}

static void a_window_follows_its_task_to_another_cpu(void **state)
{
	const struct actor other = { "other", 31, 5 };
	const struct wl_window *window;

	(void)state;
	switches(0, 0, idle, "R", urgent);
	switches(0, 1, idle, "R", other);
	wakes(1000, 0, urgent, "d..2.", "sched_wakeup", servo, 0);
	event(4000, 1, other, "d..2.",
	      "sched_migrate_task: comm=servo pid=10 prio=19 orig_cpu=0 dest_cpu=1");
	switches(5000, 1, other, "S", servo);
	window = worst_window(servo, false);
	assert_int_equal(window->shares.items[0].task.tid, urgent.tid);
	assert_int_equal(window->shares.items[0].ns, US(3000));
	assert_int_equal(window->shares.items[1].task.tid, other.tid);
	assert_int_equal(window->shares.items[1].ns, US(1000));
}

static void a_move_that_the_trace_lacks_makes_the_blame_inferred(void **state)
{
	(void)state;
	switches(0, 0, idle, "R", urgent);
	wakes(1000, 0, urgent, "d..2.", "sched_wakeup", servo, 0);
	switches(5000, 1, hog, "R", servo);
	assert_non_null(
		assert_cause(servo, WL_CAUSE_HIGHER_PRIORITY, urgent.tid)->shares.items->suspects);
}

static void a_block_follows_the_chain_of_holders(void **state)
{
	const struct wl_window *window;

	(void)state;
	switches(0, 1, hog, "D", peer);
	calls(50, 1, peer, ".....", "erase_flash", "update_flash");
	switches(100, 0, servo, "D", idle);
	calls(5000, 1, peer, ".....", "mutex_unlock", "update_flash");
	wakes(5001, 1, peer, "d..2.", "sched_wakeup", hog, 1);
	switches(5010, 1, peer, "S", hog);
	wakes(5020, 1, hog, "d..2.", "sched_wakeup", servo, 0);
	switches(5030, 0, idle, "R", servo);
	window = assert_cause(servo, WL_CAUSE_BLOCKED, hog.tid);
	assert_int_equal(window->holders.list.count, 2);
	assert_int_equal(window->holders.list.items[1].task.tid, peer.tid);
	assert_int_equal(window->functions.items[0].task.tid, peer.tid);
	assert_string_equal(window->functions.items[0].path->function->name, "erase_flash");
	assert_int_equal(window->inversion.ns, 0);
}

static const struct wl_window *block_behind(struct actor intruder)
{
	switches(0, 1, hog, "R+", intruder);
	switches(100, 0, servo, "D", idle);
	switches(5100, 1, intruder, "S", hog);
	wakes(5120, 1, hog, "d..2.", "sched_wakeup", servo, 0);
	switches(5130, 0, idle, "R", servo);
	return assert_cause(servo, WL_CAUSE_BLOCKED, hog.tid);
}

static void a_holder_kept_off_the_cpu_by_a_lesser_task_is_an_inversion(void **state)
{
	const struct wl_window *window = block_behind((struct actor){ "middle", 50, 49 });

	(void)state;
	assert_int_equal(window->inversion.task.tid, 50);
	assert_int_equal(window->inversion.ns, US(5000));
}

static void a_holder_behind_a_greater_task_is_no_inversion(void **state)
{
	(void)state;
	assert_int_equal(block_behind(urgent)->inversion.ns, 0);
}

static void a_block_that_an_interrupt_ends_names_the_interrupt(void **state)
{
	(void)state;
	switches(0, 0, servo, "D", hog);
	event(5000, 0, hog, "d.h..", "irq_handler_entry: irq=11 name=nvme0q1");
	wakes(5001, 0, hog, "dNh2.", "sched_wakeup", servo, 0);
	event(5002, 0, hog, "dNh..", "irq_handler_exit: irq=11 ret=handled");
	switches(5010, 0, hog, "R", servo);
	assert_string_equal(assert_cause(servo, WL_CAUSE_BLOCKED, WL_NO_TID)->shares.items[0].what,
			    "nvme0q1");
}

static void windows_are_grouped_by_cause(void **state)
{
	const struct wl_explanation *explanation;

	(void)state;
	for (uint64_t i = 0, us = 0; i < 50; i++, us += 10000) {
		struct actor rival = i % 10 ? hog : urgent;

		switches(us, 0, servo, "S", rival);
		wakes(us + 100, 0, rival, "dN.2.", "sched_wakeup", servo, 0);
		switches(us + 1000 + i, 0, rival, "S", servo);
	}
	explanation = explain_top(servo, 1, false);
	assert_int_equal(explanation->runners_up.count, 39);
	assert_int_equal(explanation->patterns.items[0].cause, WL_CAUSE_PREEMPT_OFF);
	assert_int_equal(explanation->patterns.items[0].count, 36);
	assert_int_equal(explanation->patterns.items[1].count, 4);
}

static void a_marker_picks_the_worst_window_just_before_it(void **state)
{
	(void)state;
	switches(0, 0, servo, "R+", urgent);
	switches(9000, 0, urgent, "S", servo);
	switches(5000000, 0, servo, "R+", urgent);
	switches(5003000, 0, urgent, "S", servo);
	event(5004000, 0, servo, ".....", "tracing_mark_write: underrun");
	assert_int_equal(worst_window(servo, false)->duration_ns, US(9000));
	recorded_with(WL_FACT_FROZEN_BY, "marker");
	assert_int_equal(worst_window(servo, false)->duration_ns, US(3000));
	assert_string_equal(explain_top(servo, 1, false)->marker, "underrun");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCENARIO(a_pending_reschedule_is_preempt_off),
		SCENARIO(a_system_call_without_preemption_is_preempt_off),
		SCENARIO(a_peer_without_a_pending_reschedule_has_its_turn),
		SCENARIO(an_untraced_task_between_two_interrupts_is_no_interrupt),
		SCENARIO(a_higher_priority_wins_over_a_pending_reschedule),
		SCENARIO(a_late_timer_after_a_call_with_interrupts_off_is_irqs_off),
		SCENARIO(a_lock_that_turns_interrupts_off_is_irqs_off),
		SCENARIO(lateness_alone_is_unknown),
		SCENARIO(a_call_that_turns_interrupts_on_does_not_show_them_off),
		SCENARIO(the_way_to_user_mode_does_not_show_interrupts_off),
		SCENARIO(a_slow_handler_is_named),
		SCENARIO(a_softirq_is_not_the_task_that_it_interrupted),
		SCENARIO(a_short_sleep_of_the_cpu_is_idle_exit),
		SCENARIO(a_long_silence_of_an_idle_cpu_is_unknown),
		SCENARIO(a_runnable_task_beside_an_idle_cpu_is_throttled),
		SCENARIO(a_throttled_task_is_not_waiting_for_its_peers),
		SCENARIO(a_lesser_task_picked_before_a_real_time_one_shows_throttling),
		SCENARIO(a_window_follows_its_task_to_another_cpu),
		SCENARIO(a_move_that_the_trace_lacks_makes_the_blame_inferred),
		SCENARIO(a_block_follows_the_chain_of_holders),
		SCENARIO(a_holder_kept_off_the_cpu_by_a_lesser_task_is_an_inversion),
		SCENARIO(a_holder_behind_a_greater_task_is_no_inversion),
		SCENARIO(a_block_that_an_interrupt_ends_names_the_interrupt),
		SCENARIO(a_marker_picks_the_worst_window_just_before_it),
		SCENARIO(windows_are_grouped_by_cause),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
