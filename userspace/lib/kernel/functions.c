// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernel/functions.h"

#include <string.h>

#include "base/text.h"

#define CACHE_SLOTS 4096

const struct wl_function wl_user_mode = { .name = "[user]" };
const struct wl_function wl_untraced_code = { .name = "[untraced]" };

struct wl_functions {
	struct wl_trace *trace;
	struct wl_arena arena;
	struct wl_map by_name;
	struct {
		uint64_t address;
		struct wl_function *function;
	} cache[CACHE_SLOTS];
};

/* Names of Linux 4.4 to 7.3 on x86 and arm64, apart by spaces. One '*' matches anything. */
static const struct {
	uint64_t roles;
	const char *names;
} cast[] = {
	{ WL_ROLE_OWN_TIMER | WL_ROLE_SLEEP_TIMER, "hrtimer_wakeup" },
	{ WL_ROLE_OWN_TIMER, "timerfd_tmrproc posix_timer_fn it_real_fn alarmtimer_fired "
			     "io_timeout_fn io_link_timeout_fn io_cqring_timer_wakeup "
			     "io_cqring_min_timer_wakeup timerlat_irq" },
	{ WL_ROLE_KERNEL_TIMER,
	  "hrtick watchdog_timer_fn perf_swevent_hrtimer "
	  "perf_mux_hrtimer_handler inactive_task_timer sched_cfs_slack_timer "
	  "idle_inject_timer_fn" },
	{ WL_ROLE_KERNEL_TIMER | WL_ROLE_TICK,
	  "tick_sched_timer tick_nohz_handler tick_nohz_highres_handler" },
	{ WL_ROLE_KERNEL_TIMER | WL_ROLE_TRACEPOINT, "late_monitor_scan" },
	{ WL_ROLE_KERNEL_TIMER | WL_ROLE_QUOTA_TIMER, "sched_cfs_period_timer" },
	{ WL_ROLE_KERNEL_TIMER | WL_ROLE_RT_TIMER, "sched_rt_period_timer" },
	{ WL_ROLE_DEADLINE_TIMER, "dl_task_timer" },
	{ WL_ROLE_TIMER_LOOP, "__hrtimer_run_queues __run_hrtimer call_timer_fn" },
	{ WL_ROLE_SETS_CLOCK, "tick_program_event clockevents_program_event lapic_next_* "
			      "hrtimer_update_next_event __hrtimer_next_event_base" },

	{ WL_ROLE_IRQ_GLUE, "irq_exit irq_exit_rcu __irq_exit_rcu irqentry_exit irqentry_enter "
			    "sysvec_* common_interrupt do_IRQ smp_*_interrupt "
			    "fred_sysvec_* fred_extint exc_nmi fred_exc_nmi "
			    "el1_interrupt el0_interrupt __el1_irq el1h_64_irq_handler "
			    "el0t_64_irq_handler el0t_32_irq_handler __el0_irq_handler_common" },
	{ WL_ROLE_IRQ_GLUE | WL_ROLE_IRQ_TO_KERNEL, "*irqentry_exit_cond_resched" },
	{ WL_ROLE_IRQ_GLUE | WL_ROLE_IRQ_START, "irq_enter irq_enter_rcu" },
	{ WL_ROLE_IRQ_GLUE | WL_ROLE_IRQ_STUB,
	  "asm_sysvec_* asm_common_interrupt asm_exc_nmi end_repeat_nmi apic_timer_interrupt "
	  "reschedule_interrupt ret_from_intr el1h_64_irq el0t_64_irq el0t_32_irq el1_irq el0_irq*" },
	/* Under FRED, interrupts, faults and system calls all come in through these two. */
	{ WL_ROLE_IRQ_STUB, "asm_fred_entrypoint_kernel asm_fred_entry_from_kvm" },
	{ WL_ROLE_IRQ_STUB | WL_ROLE_KERNEL_ENTRY, "asm_fred_entrypoint_user" },
	{ WL_ROLE_SOFTIRQ_LOOP, "handle_softirqs __do_softirq" },
	{ WL_ROLE_KERNEL_ENTRY,
	  "entry_SYSCALL_* do_syscall_64 x64_sys_call do_fast_syscall_32 __do_fast_syscall_32 "
	  "ia32_sys_call syscall_trace_enter fred_entry_from_user ret_from_fork* el0t_64_sync* "
	  "el0t_32_sync* el0_sync* el0_svc* do_el0_svc* invoke_syscall el0_da el0_ia" },
	{ WL_ROLE_USER_EXIT, "arch_exit_to_user_mode_prepare exit_to_user_mode* "
			     "syscall_exit_to_user_mode* irqentry_exit_to_user_mode "
			     "exit_to_usermode_loop prepare_exit_to_usermode switch_fpu_return "
			     "restore_fpregs_from_fpstate fpregs_assert_state_consistent "
			     "do_notify_resume arm64_exit_to_user_mode" },
	{ WL_ROLE_EXIT_WORK, "task_work_run arch_do_signal_or_restart do_signal get_signal "
			     "*mem_cgroup_handle_over_high blkcg_maybe_throttle_current "
			     "uprobe_notify_resume klp_update_patch_state" },

	{ WL_ROLE_SCHEDULE | WL_ROLE_PRIMITIVE,
	  "schedule __schedule schedule_idle schedule_rtlock schedule_tail preempt_schedule* "
	  "arm64_preempt_schedule_irq rt_mutex_schedule" },
	{ WL_ROLE_SCHEDULE_START, "rcu_note_context_switch" },
	{ WL_ROLE_WAKEUP, "try_to_wake_up wake_up_* ttwu_* __wake_up*" },
	{ WL_ROLE_QUEUED_WAKEUP, "sched_ttwu_pending" },
	{ WL_ROLE_THROTTLE, "tg_throttle_down throttle_cfs_rq_work" },
	/* 7.3 calls it whenever a run queue asks for more of the quota. */
	{ WL_ROLE_MAY_THROTTLE, "throttle_cfs_rq" },
	{ WL_ROLE_PICK, "pick_task_fair pick_next_task_fair put_prev_entity check_cfs_rq_runtime "
			"check_enqueue_throttle enqueue_entity" },
	{ WL_ROLE_YIELD, "yield_task_dl do_sched_yield" },
	{ WL_ROLE_UNTHROTTLE, "unthrottle_cfs_rq tg_unthrottle_up" },
	{ WL_ROLE_FUTEX, "futex_wait* __futex_wait futex_wake futex_unqueue* unqueue_me* "
			 "futex_unlock_pi do_futex" },
	{ WL_ROLE_FUTEX | WL_ROLE_FUTEX_SLEEP,
	  "futex_wait_queue* futex_do_wait futex_wait_multiple" },
	{ WL_ROLE_FUTEX | WL_ROLE_FUTEX_SLEEP | WL_ROLE_PI_FUTEX, "futex_lock_pi" },

	{ WL_ROLE_ENABLES_IRQS | WL_ROLE_PRIMITIVE,
	  "_raw_spin_unlock_irq* _raw_read_unlock_irq* _raw_write_unlock_irq* raw_spin_rq_unlock_irq "
	  "finish_task_switch *local_irq_restore *local_irq_enable native_irq_enable" },
	{ WL_ROLE_LEAF | WL_ROLE_PRIMITIVE,
	  "delay_tsc delay_loop delay_halt* __delay __udelay __ndelay __const_udelay "
	  "sched_clock* native_sched_clock local_clock* ktime_get* read_tsc read_hpet "
	  "acpi_pm_read* kvm_clock_* kvm_sched_clock_read pvclock_* arch_counter_* "
	  "preempt_count_add preempt_count_sub" },
	/* Locks. */
	{ WL_ROLE_PRIMITIVE,
	  "_raw_spin_* _raw_read_* _raw_write_* do_raw_spin_* raw_spin_rq_* *_lock_slowpath "
	  "*queued_spin_unlock rt_spin_* rt_read_* rt_write_* rtlock_* rt_mutex_* __rt_mutex_* "
	  "mutex_lock* mutex_trylock mutex_unlock mutex_spin_on_owner __mutex_* osq_* down_read* "
	  "down_write* up_read up_write rwsem_* rwbase_* __rwbase_* percpu_down_* lockref_* "
	  "lock_acquire lock_release lock_is_held_type" },
	/* Preemption, RCU and waiting. */
	{ WL_ROLE_PRIMITIVE,
	  "__rcu_read_* rcu_read_* rcu_all_qs rcu_is_watching __srcu_read_* __cond_resched* "
	  "_cond_resched __might_* migrate_disable migrate_enable __local_bh_* in_lock_functions "
	  "debug_smp_processor_id check_preemption_disabled schedule_timeout* "
	  "schedule_preempt_disabled schedule_hrtimeout* io_schedule* wait_for_completion* "
	  "__wait_for_common bit_wait* __wait_on_bit* out_of_line_wait_on_bit*" },
	/* Copies, and what the compiler adds. */
	{ WL_ROLE_PRIMITIVE,
	  "memcpy* __memcpy* memset* __memset* memmove __memmove memcmp __pi_* strlen strnlen strcmp "
	  "strncmp rep_movs_alternative rep_stos_alternative copy_user_* _copy_to_* _copy_from_* "
	  "__arch_copy_* __arch_clear_user clear_page* copy_page copy_page_to_iter* "
	  "copy_page_from_iter* copy_folio_from_iter* copy_mc_* __check_object_size "
	  "check_stack_object bpf_lsm_* __x86_return_thunk __x86_indirect_* srso_* retbleed_* its_return_thunk" },
	{ WL_ROLE_PRIMITIVE,
	  "__get_user_1 __get_user_2 __get_user_4 __get_user_8 __put_user_* strncpy_from_user "
	  "strnlen_user __check_heap_object __virt_addr_valid is_vmalloc_addr *pte_offset_map "
	  "*pte_offset_map_lock static_key_count" },
	/* Formatting text. */
	{ WL_ROLE_PRIMITIVE,
	  "vsnprintf vscnprintf snprintf scnprintf sprintf format_decode number string "
	  "string_nocheck widen_string pointer put_dec* num_to_str seq_printf seq_vprintf seq_put* "
	  "__seq_puts seq_write seq_pad sysfs_emit*" },
	/* Bitmaps, lists, trees and counters: it is their user that loops. */
	{ WL_ROLE_PRIMITIVE,
	  "_find_*_bit __bitmap_* __sw_hweight* __list_add_valid* __list_del_entry_valid* "
	  "llist_add_batch llist_reverse_order rb_next rb_prev rb_first rb_erase rb_insert_color "
	  "__rb_* timerqueue_* xas_* xa_load mas_* mtree_* percpu_counter_add_batch "
	  "page_counter_* *mod_node_page_state *mod_zone_page_state *mod_lruvec_state "
	  "*mod_memcg_lruvec_state *lruvec_stat_mod_folio __folio_mod_stat "
	  "*count_memcg_events *_rstat_updated" },
	{ WL_ROLE_TRACEPOINT | WL_ROLE_PRIMITIVE,
	  "trace_event_raw_event_* perf_trace_* __traceiter_* trace_event_buffer_commit "
	  "event_triggers_* stacktrace_trigger function_trace_call function_call_trace* "
	  "trace_function ftrace_caller ftrace_call ftrace_regs_call* ftrace_graph_func "
	  "ftrace_trampoline arch_ftrace_ops_list_func ftrace_return_to_handler "
	  "ftrace_gated_caller gated_call_func" },
	{ WL_ROLE_DISPATCH, "__hrtimer_run_queues __run_hrtimer __handle_irq_event_percpu" },
	{ WL_ROLE_TRAMPOLINE, "return_to_handler" },

	{ WL_ROLE_CONSOLE,
	  "console_unlock console_flush_all console_flush_one_record console_emit_next_record "
	  "call_console_drivers nbcon_emit_next_record nbcon_kthread_func legacy_kthread_func "
	  "__nbcon_atomic_flush_pending*" },
	{ WL_ROLE_STOP_MACHINE, "multi_cpu_stop" },
	{ WL_ROLE_STOP_MACHINE | WL_ROLE_PRIMITIVE, "stop_machine_yield rcu_momentary_*" },
	{ WL_ROLE_CALL_LOOP, "*flush_smp_call_function_queue" },
	{ WL_ROLE_ROUTINE_CALL, "nohz_csd_func __hrtick_start __cfsb_csd_unthrottle" },
	{ WL_ROLE_TLB_FLUSH,
	  "flush_tlb_func* do_flush_tlb_all do_kernel_range_flush __cpa_flush_tlb "
	  "tlb_remove_table_smp_sync" },
	{ WL_ROLE_SYNC_CORE, "do_sync_core" },
	{ WL_ROLE_WORK_LOOP, "process_one_work process_scheduled_works" },
	{ WL_ROLE_PACKETS, "net_rx_action net_tx_action napi_threaded_poll*" },
	{ WL_ROLE_FAULT, "asm_exc_page_fault exc_page_fault do_user_addr_fault do_page_fault "
			 "do_mem_abort handle_mm_fault" },
	{ WL_ROLE_RECLAIM, "try_to_free_pages __node_reclaim" },
	{ WL_ROLE_CGROUP_RECLAIM, "try_to_free_mem_cgroup_pages *mem_cgroup_handle_over_high" },
	{ WL_ROLE_COMPACTION, "try_to_compact_pages" },
	{ WL_ROLE_LOCK_WAIT | WL_ROLE_PRIMITIVE,
	  "__mutex_lock* __ww_mutex_lock* *rt_mutex_slowlock rt_mutex_slowlock_block "
	  "rtlock_slowlock* schedule_rtlock percpu_rwsem_wait __down_common" },
	{ WL_ROLE_LOCK_WAIT | WL_ROLE_RWSEM_WAIT | WL_ROLE_PRIMITIVE,
	  "rwsem_down_*_slowpath __rwbase_read_lock rwbase_write_lock" },
	/* On PREEMPT_RT, these are all that tells an rwsem from the mutex within it. */
	{ WL_ROLE_RWSEM_WAIT, "down_read* down_write*" },
	{ WL_ROLE_MMAP_LOCK,
	  "vm_mmap_pgoff __vm_munmap do_mprotect_pkey __do_sys_brk __x64_sys_brk __arm64_sys_brk "
	  "__do_sys_mremap do_mremap do_madvise madvise_lock do_mlock __mm_populate "
	  "lock_mm_and_find_vma do_user_addr_fault __access_remote_vm mmap_read_lock* "
	  "mmap_write_lock*" },
	/* Not io_schedule() itself: drivers of graphics cards wait in that too. */
	{ WL_ROLE_DISK_WAIT,
	  "bit_wait_io __wait_on_buffer folio_wait_writeback wait_on_page_writeback "
	  "filemap_update_page submit_bio_wait blk_io_schedule blk_wait_io blk_mq_get_tag "
	  "rq_qos_wait balance_dirty_pages jbd2_log_wait_commit wait_transaction_locked "
	  "xlog_wait_on_iclog xlog_cil_force_seq btrfs_start_ordered_extent*" },
};

static bool is_listed(const char *name, size_t name_length, const char *names)
{
	for (size_t length; *names; names += length + (names[length] == ' ')) {
		const char *star;
		size_t head, tail;

		length = strchrnul(names, ' ') - names;
		if (*names != '*' && *names != *name)
			continue;
		star = memchr(names, '*', length);
		head = star ? (size_t)(star - names) : length;
		tail = star ? length - head - 1 : 0;
		if ((star ? name_length >= head + tail : name_length == head) &&
		    !memcmp(name, names, head) &&
		    !memcmp(name + name_length - tail, names + length - tail, tail))
			return true;
	}
	return false;
}

static size_t plain_length(const char *name)
{
	return name[0] ? 1 + strcspn(name + 1, ".") : 0;
}

static uint64_t roles_of(const char *name)
{
	uint64_t roles = 0;

	for (size_t i = 0; i < ARRAY_SIZE(cast); i++)
		if (is_listed(name, plain_length(name), cast[i].names))
			roles |= cast[i].roles;
	return roles;
}

struct wl_functions *wl_functions_new(struct wl_trace *trace)
{
	struct wl_functions *functions = calloc(1, sizeof(*functions));

	if (functions)
		functions->trace = trace;
	return functions;
}

void wl_functions_free(struct wl_functions *functions)
{
	if (!functions)
		return;
	wl_arena_free(&functions->arena);
	wl_map_free(&functions->by_name);
	free(functions);
}

static struct wl_function *look_up(struct wl_functions *functions, uint64_t address)
{
	struct wl_trace *trace = functions->trace;
	const struct wl_symbol *symbol = wl_symbols_get(trace->symbols, address);
	struct wl_function *function;
	const char *name;

	name = symbol ? wl_intern(&trace->strings, symbol->name, plain_length(symbol->name)) : NULL;
	if (!name)
		return NULL;
	function = wl_map_get(&functions->by_name, (uintptr_t)name);
	if (function)
		return function;
	function = wl_arena_zalloc(&functions->arena, sizeof(*function));
	if (!function || wl_map_put(&functions->by_name, (uintptr_t)name, function))
		return NULL;
	function->name = name;
	function->module = symbol->module;
	function->roles = roles_of(name);
	function->unnamed = !wl_symbols_find(trace->symbols, address);
	return function;
}

static inline struct wl_function *cached(struct wl_functions *functions, uint64_t address)
{
	size_t slot = wl_hash_mix(0, address) % CACHE_SLOTS;

	if (unlikely(functions->cache[slot].address != address)) {
		functions->cache[slot].address = address;
		functions->cache[slot].function = address ? look_up(functions, address) : NULL;
	}
	return functions->cache[slot].function;
}

const struct wl_function *wl_function_at(struct wl_functions *functions, uint64_t address)
{
	return cached(functions, address);
}

void wl_function_count_call(struct wl_functions *functions, uint64_t address)
{
	struct wl_function *function = cached(functions, address);
	const struct wl_symbol *symbol;

	if (!function || function->calls++)
		return;
	symbol = wl_symbols_find(functions->trace->symbols, address);
	function->traced_as = symbol ? symbol->name : NULL;
}

const struct wl_function *wl_user_function(struct wl_functions *functions,
					   const struct wl_user_frame *frame)
{
	struct wl_pool *strings = &functions->trace->strings;
	struct wl_function function;

	/* The padding is part of the key. */
	memset(&function, 0, sizeof(function));
	function.name = wl_intern_string(strings, frame->function);
	function.module = frame->location ? wl_intern_string(strings, frame->location) : NULL;
	function.in_user = true;
	return function.name ? wl_intern(strings, &function, sizeof(function)) : NULL;
}

static bool is_futex_function(const char *name)
{
	return (strstr(name, "futex") || wl_starts_with(name, "unqueue")) &&
	       roles_of(name) & WL_ROLE_FUTEX;
}

struct wl_range wl_futex_addresses(const struct wl_trace *trace)
{
	struct wl_range range;

	wl_symbols_span(trace->symbols, is_futex_function, &range.from, &range.to);
	/* Names from a text trace have no place among real addresses. */
	return wl_symbols_count(trace->symbols) || strcmp(trace->source->format, "text") != 0 ?
		       range :
		       (struct wl_range){ 0, UINT64_MAX };
}

bool wl_is_softirq_thread(const char *comm)
{
	return comm && is_listed(comm, strlen(comm),
				 "ksoftirqd/* ktimers/* ktimersoftd/* sirq-* irq/* rcuc/*");
}

bool wl_is_kernel_thread(const char *comm)
{
	return wl_is_softirq_thread(comm) || wl_is_stopper(comm) ||
	       (comm &&
		is_listed(comm, strlen(comm),
			  "kworker/* rcu_* rcuo* rcub/* cpuhp/* irq_work/* napi/* pr/* jbd2/* "
			  "kswapd* kcompactd* khugepaged ksmd kthreadd"));
}

bool wl_is_stopper(const char *comm)
{
	return comm && wl_starts_with(comm, "migration/");
}
