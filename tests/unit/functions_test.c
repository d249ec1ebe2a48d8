// SPDX-License-Identifier: GPL-2.0-or-later
/* Which function a window's time goes to, and how sure that is. */
#include <string.h>

#include "scenario.h"

#define INTERRUPT "hrtimer_interrupt sysvec_apic_timer_interrupt asm_sysvec_apic_timer_interrupt "

/* servo waits from 1000 to 7000 behind @rival. */
static void wait_behind(struct actor rival)
{
	switches(10, 0, servo, "S", rival);
	fires(997, 0, rival, 1, "hrtimer_wakeup", servo);
	switches(7000, 0, rival, "S", servo);
}

static void tick(uint64_t us, struct actor current, const char *frames)
{
	event(us, 0, current, "dNh1.", "local_timer_entry: vector=236");
	stack(us + 1, 0, current, "dNh1.", frames);
	event(us + 2, 0, current, "dNh1.", "local_timer_exit: vector=236");
}

static const struct wl_function_time *assert_top(const char *name)
{
	const struct wl_window *window = worst_window(servo, false);

	assert_true(window->functions.count);
	assert_string_equal(window->functions.items[0].path->function->name, name);
	return window->functions.items;
}

static bool may_be(const struct wl_function_time *function, const char *name)
{
	for (size_t i = 0; i < function->alternative_count; i++)
		if (!strcmp(function->alternatives[i]->name, name))
			return true;
	return false;
}

static void time_ranks_functions_and_not_calls(void **state)
{
	const struct wl_function_time *top;

	(void)state;
	wait_behind(hog);
	calls(100, 0, hog, ".....", "outer", "vfs_write");
	calls(110, 0, hog, ".....", "middle.isra.0", "outer");
	for (uint64_t i = 0; i < 200; i++)
		calls(1010 + i, 0, hog, ".N.1.", "cheap", "middle.isra.0");
	calls(1300, 0, hog, ".N.1.", "slow", "middle.isra.0.cold");
	calls(6990, 0, hog, ".N.1.", "finish", "outer");
	top = assert_top("slow");
	assert_int_equal(top->self_ns, US(5690));
	assert_int_equal(top->path->depth, 4);
	assert_string_equal(top->path->caller->function->name, "middle");
	assert_int_equal(top->alternative_count, 2);
	assert_true(may_be(top, "middle") && may_be(top, "outer"));
}

static void a_loop_is_folded(void **state)
{
	(void)state;
	wait_behind(hog);
	for (uint64_t i = 0; i < 500; i++)
		calls(1010 + 11 * i, 0, hog, ".N.1.", "scan_entry", "scan_table");
	assert_int_equal(assert_top("scan_entry")->calls, 500);
}

static void a_function_that_makes_the_next_call_is_certain(void **state)
{
	(void)state;
	wait_behind(hog);
	calls(900, 0, hog, "...1.", "slow", "outer");
	calls(6990, 0, hog, ".N.1.", "inner", "slow");
	assert_int_equal(assert_top("slow")->alternative_count, 0);
}

static void callee_then_caller(void)
{
	wait_behind(hog);
	calls(100, 0, hog, "...1.", "caller", "outer");
	calls(900, 0, hog, "...1.", "callee", "caller");
	calls(6990, 0, hog, ".N.1.", "finish", "outer");
}

static void without_stacks_a_caller_is_an_alternative(void **state)
{
	(void)state;
	callee_then_caller();
	assert_true(may_be(assert_top("callee"), "caller"));
}

static void stacks_are_weighed_between_a_callee_and_its_caller(void **state)
{
	(void)state;
	callee_then_caller();
	stack(1002, 0, hog, "dNh1.", INTERRUPT "delay_tsc callee caller outer");
	tick(4000, hog, INTERRUPT "delay_tsc caller outer");
	assert_true(may_be(assert_top("caller"), "callee"));
}

static void stacks_alone_name_a_function_but_not_for_certain(void **state)
{
	(void)state;
	wait_behind(hog);
	tick(4000, hog,
	     INTERRUPT "native_sched_clock sched_clock poll_device vfs_write do_syscall_64");
	assert_true(may_be(assert_top("poll_device"), "vfs_write"));
}

static void the_stack_of_a_late_timer_is_ignored(void **state)
{
	(void)state;
	arms(0, 0, servo, 1, "hrtimer_wakeup", ORIGIN_NS + US(1000));
	switches(10, 0, servo, "S", hog);
	calls(890, 0, hog, ".....", "flush_device", "vfs_write");
	calls(900, 0, hog, "d....", "poll_device", "flush_device");
	fires(6000, 0, hog, 1, "hrtimer_wakeup", servo);
	stack(6005, 0, hog, "dNh1.", INTERRUPT "flush_device vfs_write");
	switches(6010, 0, hog, "R+", servo);
	assert_top("poll_device");
}

static void the_stack_of_a_remote_waker_is_ignored(void **state)
{
	(void)state;
	switches(10, 0, servo, "S", hog);
	wakes(1000, 1, peer, "d.h2.", "sched_wakeup", servo, 0);
	stack(1001, 1, peer, "d.h2.", INTERRUPT "innocent");
	event(1003, 0, hog, "dN.1.", "reschedule_entry: vector=253");
	stack(1004, 0, hog, "dN.1.", "sysvec_reschedule_ipi asm_sysvec_reschedule_ipi guilty");
	event(1005, 0, hog, "dN.1.", "reschedule_exit: vector=253");
	switches(7000, 0, hog, "R+", servo);
	assert_top("guilty");
}

static void time_between_system_calls_is_user_mode(void **state)
{
	(void)state;
	wait_behind(urgent);
	calls(100, 0, urgent, ".....", "__x64_sys_getpid", "do_syscall_64");
	calls(6990, 0, urgent, ".....", "__x64_sys_nanosleep", "do_syscall_64");
	assert_true(may_be(assert_top("[user]"), "__x64_sys_getpid"));
}

static void an_interrupt_does_not_disturb_the_tasks_path(void **state)
{
	(void)state;
	wait_behind(hog);
	calls(100, 0, hog, "...1.", "slow", "outer");
	calls(3000, 0, hog, "dN.1.", "irq_enter_rcu", "sysvec_apic_timer_interrupt");
	calls(3001, 0, hog, "dNh1.", "hrtimer_interrupt", "sysvec_apic_timer_interrupt");
	calls(3002, 0, hog, "dNh1.", "irq_exit_rcu", "sysvec_apic_timer_interrupt");
	calls(3003, 0, hog, "dN.1.", "tick_nohz_irq_exit", "irq_exit_rcu");
	calls(3004, 0, hog, "dN.1.", "ktime_get", "tick_nohz_irq_exit");
	assert_in_range(assert_top("slow")->self_ns, US(5990), US(6000));
}

static void nor_does_setting_the_clock_on_its_way_out(void **state)
{
	(void)state;
	wait_behind(hog);
	calls(100, 0, hog, "...1.", "slow", "outer");
	calls(3000, 0, hog, "dNh1.", "__remove_hrtimer", "__hrtimer_run_queues");
	calls(3002, 0, hog, "dN.1.", "__hrtimer_rearm_deferred", "asm_sysvec_apic_timer_interrupt");
	calls(3003, 0, hog, "dN.1.", "_raw_spin_lock", "__hrtimer_rearm_deferred");
	calls(3004, 0, hog, "dN.2.", "ktime_get", "clockevents_program_event");
	assert_in_range(assert_top("slow")->self_ns, US(5990), US(6000));
}

static void a_preempted_task_resumes_where_it_was(void **state)
{
	(void)state;
	calls(0, 0, urgent, ".....", "slow", "outer");
	calls(2, 0, urgent, "dN...", "preempt_schedule_irq", "asm_sysvec_apic_timer_interrupt");
	calls(3, 0, urgent, "dN.1.", "rcu_note_context_switch", "__schedule");
	switches(4, 0, urgent, "R+", servo);
	calls(5, 0, urgent, "d..2.", "save_fpregs_to_fpstate", "__switch_to");
	wait_behind(urgent);
	calls(11, 0, urgent, "d..2.", "finish_task_switch.isra.0", "__schedule");
	assert_top("slow");
}

static void the_tracers_share_follows_the_density_of_calls(void **state)
{
	(void)state;
	wait_behind(hog);
	for (uint64_t i = 0; i < 1000; i++)
		calls(1010 + 2 * i, 0, hog, ".N.1.", "cheap", "outer");
	assert_in_range(worst_window(servo, false)->tracer_ns, US(2000), US(2020));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCENARIO(time_ranks_functions_and_not_calls),
		SCENARIO(a_loop_is_folded),
		SCENARIO(a_function_that_makes_the_next_call_is_certain),
		SCENARIO(without_stacks_a_caller_is_an_alternative),
		SCENARIO(stacks_are_weighed_between_a_callee_and_its_caller),
		SCENARIO(stacks_alone_name_a_function_but_not_for_certain),
		SCENARIO(the_stack_of_a_late_timer_is_ignored),
		SCENARIO(the_stack_of_a_remote_waker_is_ignored),
		SCENARIO(time_between_system_calls_is_user_mode),
		SCENARIO(an_interrupt_does_not_disturb_the_tasks_path),
		SCENARIO(nor_does_setting_the_clock_on_its_way_out),
		SCENARIO(a_preempted_task_resumes_where_it_was),
		SCENARIO(the_tracers_share_follows_the_density_of_calls),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
