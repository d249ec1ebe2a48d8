// SPDX-License-Identifier: GPL-2.0-or-later
/* Each reason, its origin and its remedy; and what looks like one without its evidence. */
#include <string.h>

#include "scenario.h"

#define TIMER_STUB \
	"trace_event_raw_event_x86_irq_vector sysvec_apic_timer_interrupt asm_sysvec_apic_timer_interrupt "
#define SLEEP "__schedule schedule "

static const struct actor kthread = { "kworker/u8:1", 50, 120 }, stopper = { "migration/0", 60, 0 },
			  other_stopper = { "migration/1", 61, 0 };

static void sleep_behind(struct actor next)
{
	arms(0, 0, servo, 1, "hrtimer_wakeup", ORIGIN_NS + US(1000));
	switches(10, 0, servo, "S", next);
}

/* @culprit keeps servo waiting from 1000 to 6000, in @frames if they are given. */
static void held_up_by(struct actor culprit, const char *flags, const char *frames)
{
	char text[512];

	sleep_behind(culprit);
	fires(1000, 0, culprit, 1, "hrtimer_wakeup", servo);
	if (frames) {
		snprintf(text, sizeof(text), TIMER_STUB "%s", frames);
		event(3000, 0, culprit, flags, "local_timer_entry: vector=236");
		stack(3000, 0, culprit, flags, text);
		event(3001, 0, culprit, flags, "local_timer_exit: vector=236");
	}
	switches(6000, 0, culprit, "R+", servo);
}

/* servo works from 1010 to 6000, in one cycle. */
static void at_work(void)
{
	sleep_behind(idle);
	fires(1000, 0, idle, 1, "hrtimer_wakeup", servo);
	switches(1010, 0, idle, "R", servo);
	arms(5999, 0, servo, 1, "hrtimer_wakeup", ORIGIN_NS + US(9000));
	switches(6000, 0, servo, "S", idle);
}

/* servo sleeps in @frames from 1000, until @waker wakes it at 6000. */
static void blocked_in(const char *frames, struct actor waker, const char *flags)
{
	switches(0, 0, waker, "R", servo);
	switches(1000, 0, servo, "D", waker);
	stack(1000, 0, servo, "d..2.", frames);
	wakes(6000, 0, waker, flags, "sched_waking", servo, 0);
	wakes(6001, 0, waker, flags, "sched_wakeup", servo, 0);
	switches(6005, 0, waker, "R", servo);
}

static const struct wl_share *lead_of(struct wl_ranking ranking)
{
	return worst_ranked(servo, ranking)->shares.items;
}

#define DELAY lead_of((struct wl_ranking){ 0 })
#define CYCLE lead_of((struct wl_ranking){ .cycles = true })
#define BLOCK lead_of((struct wl_ranking){ .blocked = true })

static const struct wl_share *assert_reason(const struct wl_share *share, const char *reason,
					    const char *what, int origin)
{
	assert_string_equal(share->reason ? share->reason->name : "", reason);
	assert_string_equal(share->what ?: "", what);
	assert_int_equal(share->origin.tid, origin);
	assert_true(!share->reason == !share->remedy);
	return share;
}

static void assert_says(const struct wl_share *share, const char *words, bool wanted)
{
	if (!strstr(share->remedy, words) == wanted)
		fail_msg("\"%s\" %s \"%s\"", share->remedy, wanted ? "lacks" : "has", words);
}

static void full_preemption_is_suggested_as_this_kernel_offers_it(void **state)
{
	(void)state;
	held_up_by(hog, "dNh..", "long_copy vfs_read");
	assert_reason(DELAY, "", "", WL_NO_TID);
	recorded_with(WL_FACT_PREEMPTION, "voluntary");
	recorded_with(WL_FACT_SETTING, "/proc/sys/kernel/version=#1 SMP");
	assert_says(assert_reason(DELAY, "no-preemption", "", WL_NO_TID), "preempt=full", false);
	recorded_with(WL_FACT_SETTING, "/sys/kernel/debug/sched/preempt=none (voluntary) full");
	assert_says(DELAY, "`echo full >/sys/kernel/debug/sched/preempt`", true);
}

static void a_spinlock_is_not_the_preemption_models_fault(void **state)
{
	(void)state;
	held_up_by(hog, "dNh1.", "long_copy vfs_read");
	recorded_with(WL_FACT_PREEMPTION, "none");
	assert_reason(DELAY, "", "", WL_NO_TID);
}

static void a_console_is_more_specific_than_the_model(void **state)
{
	(void)state;
	held_up_by(hog, "dNh..", "io_serial_in console_flush_all console_unlock vprintk_emit");
	recorded_with(WL_FACT_PREEMPTION, "none");
	recorded_with(WL_FACT_SETTING, "/proc/sys/kernel/printk=7\t4\t1\t7");
	assert_says(assert_reason(DELAY, "console", "", WL_NO_TID), "from 7", true);
}

static void a_consoles_thread_prints_for_who_logged(void **state)
{
	(void)state;
	event(5, 1, peer, ".....", "console: hello");
	held_up_by((struct actor){ "pr/ttyS0", 70, 100 }, NULL, NULL);
	assert_reason(DELAY, "console", "", peer.tid);
}

static void queue_work(uint64_t us, struct actor current, const char *flags)
{
	event(us, 1, current, flags, "workqueue_queue_work: work struct=a1 function=slow_work");
}

static void a_work_item_is_blamed_on_who_queued_it(void **state)
{
	(void)state;
	queue_work(5, peer, "d..1.");
	stack(5, 1, peer, "d..1.",
	      "trace_event_raw_event_workqueue_queue_work queue_work_on tty_write");
	event(500, 0, kthread, ".....",
	      "workqueue_execute_start: work struct a1: function slow_work");
	held_up_by(kthread, NULL, NULL);
	assert_string_equal(assert_reason(DELAY, "work-item", "slow_work", peer.tid)
				    ->origin_path->caller->function->name,
			    "tty_write");
}

static void an_interrupted_task_queued_nothing(void **state)
{
	(void)state;
	queue_work(2, peer, "d..1.");
	queue_work(5, peer, "d.h1.");
	event(500, 0, kthread, ".....",
	      "workqueue_execute_start: work struct a1: function slow_work");
	held_up_by(kthread, NULL, NULL);
	assert_reason(DELAY, "work-item", "slow_work", WL_NO_TID);
}

static void lost_events_may_hide_another_request(void **state)
{
	(void)state;
	queue_work(2, peer, "d..1.");
	event(4, 1, peer, ".....", "tracing_mark_write: lost");
	event(8, 1, peer, ".....", "tracing_mark_write: kept");
	drops(1, 3, 6);
	event(500, 0, kthread, ".....",
	      "workqueue_execute_start: work struct a1: function slow_work");
	held_up_by(kthread, NULL, NULL);
	assert_reason(DELAY, "work-item", "slow_work", WL_NO_TID);
}

static void stop_machine_is_followed_through_a_work_item(void **state)
{
	(void)state;
	queue_work(5, peer, "d..1.");
	event(100, 0, kthread, ".....",
	      "workqueue_execute_start: work struct a1: function slow_work");
	sleep_behind(kthread);
	wakes(200, 0, kthread, "d..4.", "sched_waking", stopper, 0);
	wakes(202, 0, kthread, "d..4.", "sched_waking", other_stopper, 1);
	switches(210, 0, kthread, "R+", stopper);
	switches(210, 1, peer, "R+", other_stopper);
	fires(6000, 0, stopper, 1, "hrtimer_wakeup", servo);
	switches(6010, 0, stopper, "S", servo);
	assert_int_equal(assert_reason(DELAY, "stop-machine", "", peer.tid)->cause,
			 WL_CAUSE_IRQS_OFF);
}

static void one_stopper_alone_only_moves_a_task(void **state)
{
	(void)state;
	wakes(5, 1, peer, "d..4.", "sched_waking", stopper, 0);
	held_up_by(stopper, NULL, NULL);
	assert_reason(DELAY, "", "", WL_NO_TID);
}

static void cross_call(const char *function)
{
	at_work();
	event(1100, 1, peer, "...1.",
	      "csd_queue_cpu: cpu=0 callsite=on_each_cpu+0x10/0x20 func=%s csd=c1", function);
	event(1102, 0, servo, "d.h..", "call_function_single_entry: vector=251");
	event(1103, 0, servo, "d.h1.", "csd_function_entry: func=%s, csd=c1", function);
	event(5900, 0, servo, "d.h1.", "csd_function_exit: func=%s, csd=c1", function);
	event(5901, 0, servo, "d.h..", "call_function_single_exit: vector=251");
}

static void a_tlb_shootdown_names_its_sender(void **state)
{
	(void)state;
	cross_call("flush_tlb_func");
	assert_int_equal(assert_reason(CYCLE, "tlb-shootdown", "flush_tlb_func", peer.tid)->ns,
			 US(5901 - 1102));
}

static void code_patching_names_its_sender(void **state)
{
	(void)state;
	cross_call("do_sync_core");
	assert_reason(CYCLE, "code-patching", "do_sync_core", peer.tid);
}

static void any_other_call_is_a_cross_call(void **state)
{
	(void)state;
	cross_call("drain_counters");
	assert_reason(CYCLE, "cross-call", "drain_counters", peer.tid);
}

static void a_queued_wake_up_is_no_cross_call(void **state)
{
	(void)state;
	cross_call("sched_ttwu_pending");
	assert_reason(CYCLE, "", "call_function_single", WL_NO_TID);
}

static void packets(const char *raising_flags)
{
	sleep_behind(hog);
	event(800, 0, hog, raising_flags, "softirq_raise: vec=3 [action=NET_RX]");
	event(900, 0, hog, "..s1.", "softirq_entry: vec=3 [action=NET_RX]");
	fires(1000, 0, hog, 1, "hrtimer_wakeup", servo);
	event(5990, 0, hog, ".Ns1.", "softirq_exit: vec=3 [action=NET_RX]");
	switches(6000, 0, hog, "R+", servo);
}

static void local_packets_are_their_senders(void **state)
{
	(void)state;
	packets("d..1.");
	assert_says(assert_reason(DELAY, "network", "NET_RX", hog.tid), "move hog", true);
}

static void a_devices_packets_are_nobodys(void **state)
{
	(void)state;
	packets("d.h1.");
	assert_says(assert_reason(DELAY, "network", "NET_RX", WL_NO_TID), "smp_affinity", true);
}

/* So many tasks own the timers, in turns. */
static void storm(int owners)
{
	at_work();
	event(1100, 0, servo, "d.h..", "local_timer_entry: vector=236");
	for (int i = 0; i < 400; i++) {
		arms(i, 1, (struct actor){ "poller", 100 + i % owners, 120 }, 100 + i,
		     "timerfd_tmrproc", ORIGIN_NS + US(1100));
		event(1101 + 10 * i, 0, servo, "d.h..",
		      "hrtimer_expire_entry: hrtimer=%016x function=timerfd_tmrproc now=1",
		      100 + i);
		event(1110 + 10 * i, 0, servo, "d.h..", "hrtimer_expire_exit: hrtimer=%016x",
		      100 + i);
	}
	event(5200, 0, servo, "d.h..", "local_timer_exit: vector=236");
}

static void a_storm_of_timers_names_their_owner(void **state)
{
	(void)state;
	storm(1);
	assert_reason(CYCLE, "timers", "timerfd_tmrproc", 100);
}

static void everybodys_timers_name_nobody_but_a_process(void **state)
{
	(void)state;
	storm(4);
	assert_reason(CYCLE, "timers", "timerfd_tmrproc", WL_NO_TID);
	for (int i = 0; i < 4; i++)
		belongs((struct actor){ "poller", 100 + i, 120 }, 100, "/");
	assert_int_equal(CYCLE->origin.pid, 100);
}

static void faults(uint64_t step_us)
{
	at_work();
	for (uint64_t us = 1100; us < 5900; us += step_us)
		event(us, 0, servo, "d....",
		      "page_fault_user: address=0x1000 ip=0x1 error_code=0x6");
}

static void a_run_of_faults_is_inferred(void **state)
{
	(void)state;
	faults(4);
	assert_non_null(assert_reason(CYCLE, "page-fault", "", WL_NO_TID)->suspects);
}

static void work_between_rare_faults_is_not_theirs(void **state)
{
	(void)state;
	faults(200);
	assert_reason(CYCLE, "", "", WL_NO_TID);
}

static void reclaim_counts_only_with_its_end(void **state)
{
	(void)state;
	at_work();
	event(1100, 0, servo, ".....", "mm_vmscan_memcg_reclaim_begin: order=0");
	assert_reason(CYCLE, "", "", WL_NO_TID);
	event(5900, 0, servo, ".....", "mm_vmscan_memcg_reclaim_end: nr_reclaimed=32");
	belongs(servo, servo.tid, "/pod/app");
	recorded_with(WL_FACT_SETTING, "/sys/fs/cgroup/pod/memory.max=4096000");
	assert_says(assert_reason(CYCLE, "reclaim", "", WL_NO_TID),
		    "memory.max of /pod from 4096000", true);
}

static void mmap_lock_is_known_by_its_user(void **state)
{
	(void)state;
	blocked_in(SLEEP "rwsem_down_write_slowpath down_write_killable vm_mmap_pgoff", hog,
		   "d..3.");
	assert_reason(BLOCK, "mmap-lock", "vm_mmap_pgoff", WL_NO_TID);
}

static void another_lock_under_mmap_is_not_it(void **state)
{
	(void)state;
	blocked_in(SLEEP "rwsem_down_write_slowpath down_write vma_link vm_mmap_pgoff", hog,
		   "d..3.");
	assert_reason(BLOCK, "kernel-lock", "vma_link", WL_NO_TID);
}

static void a_completion_names_the_disk(void **state)
{
	(void)state;
	event(5999, 0, idle, "d.h1.", "block_rq_complete: 259,3 WS () 8 + 8 [0]");
	blocked_in(SLEEP "io_schedule some_wait", idle, "d.h3.");
	assert_reason(BLOCK, "disk", "259:3", WL_NO_TID);
	recorded_with(WL_FACT_SETTING, "/sys/dev/block/259:3=nvme0n1p3");
	assert_reason(BLOCK, "disk", "nvme0n1p3", WL_NO_TID);
}

static void io_schedule_alone_is_no_disk(void **state)
{
	(void)state;
	blocked_in(SLEEP "io_schedule_timeout i915_request_wait", idle, "d.h3.");
	assert_null(BLOCK->reason);
}

static void a_busy_journal_is_no_slow_disk(void **state)
{
	(void)state;
	blocked_in(SLEEP "jbd2_log_wait_commit ext4_sync_file", hog, "d..3.");
	assert_int_equal(assert_reason(BLOCK, "", "", WL_NO_TID)->task.tid, hog.tid);
}

static void wake_late_from_idle_state(int index)
{
	sleep_behind(idle);
	event(20, 0, idle, "d..1.", "cpu_idle: state=%d cpu_id=0", index);
	event(1400, 0, idle, "d..1.", "cpu_idle: state=4294967295 cpu_id=0");
	fires(1401, 0, idle, 1, "hrtimer_wakeup", servo);
	switches(1410, 0, idle, "R", servo);
}

static void an_idle_state_has_its_drivers_name(void **state)
{
	(void)state;
	wake_late_from_idle_state(3);
	assert_says(assert_reason(DELAY, "idle-state", "state3", WL_NO_TID), "state3/disable",
		    true);
	recorded_with(WL_FACT_SETTING, "/sys/devices/system/cpu/cpu0/cpuidle/state3/name=C10");
	assert_reason(DELAY, "idle-state", "C10", WL_NO_TID);
}

static void the_largest_idle_state_keeps_its_number(void **state)
{
	(void)state;
	wake_late_from_idle_state(2147483647);
	assert_reason(DELAY, "idle-state", "state2147483647", WL_NO_TID);
}

/* hog uses most of the quota on another CPU, and light merely runs last. */
static void a_quota_is_blamed_on_who_used_most_of_it(void **state)
{
	const struct actor light = { "light", 80, 120 };
	const struct wl_share *share;

	(void)state;
	switches(0, 1, idle, "R", hog);
	switches(0, 0, peer, "S", idle);
	switches(8000, 0, idle, "R", light);
	switches(8500, 1, hog, "S", idle);
	wakes(8900, 0, light, "d..3.", "sched_wakeup", peer, 0);
	switches(9000, 0, light, "R", idle);
	fires(50000, 0, idle, 7, "sched_cfs_period_timer", servo);
	switches(50010, 0, idle, "R", peer);
	belongs(peer, peer.tid, "/pod/app");
	belongs(light, light.tid, "/pod/app");
	belongs(hog, hog.tid, "/pod/sidecar");
	recorded_with(WL_FACT_SETTING, "/sys/fs/cgroup/pod/app/cpu.max=40000 50000");
	recorded_with(WL_FACT_SETTING, "/sys/fs/cgroup/pod/app/cpu.stat:nr_throttled=0");
	recorded_with(WL_FACT_SETTING, "/sys/fs/cgroup/pod/cpu.max=10000 50000");
	share = assert_reason(worst_window(peer, false)->shares.items, "cgroup-quota", "/pod",
			      hog.tid);
	assert_says(share, "\"10000 50000\"", true);
}

static void steal_time_counts_only_around_the_window(void **state)
{
	(void)state;
	held_up_by(hog, NULL, NULL);
	recorded_with(WL_FACT_STEAL, "1:90000000");
	recorded_with(WL_FACT_STEAL, "0:30000000");
	assert_int_equal(worst_window(servo, false)->stolen.steal_ns, WL_UNKNOWN);
	recorded_with(WL_FACT_COUNTED, "99000000000:101000000000");
	assert_int_equal(worst_window(servo, false)->stolen.steal_ns, US(30000));
	assert_int_equal(worst_window(servo, false)->stolen.smis, WL_UNKNOWN);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCENARIO(full_preemption_is_suggested_as_this_kernel_offers_it),
		SCENARIO(a_spinlock_is_not_the_preemption_models_fault),
		SCENARIO(a_console_is_more_specific_than_the_model),
		SCENARIO(a_consoles_thread_prints_for_who_logged),
		SCENARIO(a_work_item_is_blamed_on_who_queued_it),
		SCENARIO(an_interrupted_task_queued_nothing),
		SCENARIO(lost_events_may_hide_another_request),
		SCENARIO(stop_machine_is_followed_through_a_work_item),
		SCENARIO(one_stopper_alone_only_moves_a_task),
		SCENARIO(a_tlb_shootdown_names_its_sender),
		SCENARIO(code_patching_names_its_sender),
		SCENARIO(any_other_call_is_a_cross_call),
		SCENARIO(a_queued_wake_up_is_no_cross_call),
		SCENARIO(local_packets_are_their_senders),
		SCENARIO(a_devices_packets_are_nobodys),
		SCENARIO(a_storm_of_timers_names_their_owner),
		SCENARIO(everybodys_timers_name_nobody_but_a_process),
		SCENARIO(a_run_of_faults_is_inferred),
		SCENARIO(work_between_rare_faults_is_not_theirs),
		SCENARIO(reclaim_counts_only_with_its_end),
		SCENARIO(mmap_lock_is_known_by_its_user),
		SCENARIO(another_lock_under_mmap_is_not_it),
		SCENARIO(a_completion_names_the_disk),
		SCENARIO(io_schedule_alone_is_no_disk),
		SCENARIO(a_busy_journal_is_no_slow_disk),
		SCENARIO(an_idle_state_has_its_drivers_name),
		SCENARIO(the_largest_idle_state_keeps_its_number),
		SCENARIO(a_quota_is_blamed_on_who_used_most_of_it),
		SCENARIO(steal_time_counts_only_around_the_window),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
