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
		const struct wl_function *function;
	} cache[CACHE_SLOTS];
};

/* Names of Linux 4.4 to 6.18 on x86 and arm64, apart by spaces. A '*' matches anything. */
static const struct {
	unsigned int roles;
	const char *names;
} cast[] = {
	{ WL_ROLE_OWN_TIMER, "hrtimer_wakeup timerfd_tmrproc posix_timer_fn" },
	{ WL_ROLE_FUTEX, "futex_wait* __futex_wait futex_wake futex_unqueue* unqueue_me* "
			 "futex_unlock_pi do_futex" },
	{ WL_ROLE_FUTEX | WL_ROLE_FUTEX_SLEEP,
	  "futex_wait_queue* futex_do_wait futex_lock_pi futex_wait_multiple" },
	{ WL_ROLE_SCHEDULE, "schedule __schedule schedule_idle schedule_rtlock schedule_tail "
			    "preempt_schedule* rt_mutex_schedule" },
	{ WL_ROLE_IRQ_GLUE, "irq_exit irq_exit_rcu __irq_exit_rcu irqentry_exit irqentry_enter "
			    "irqentry_exit_cond_resched raw_irqentry_exit_cond_resched sysvec_* "
			    "common_interrupt el1_interrupt el0_interrupt do_IRQ smp_*_interrupt" },
	{ WL_ROLE_IRQ_GLUE | WL_ROLE_IRQ_START, "irq_enter irq_enter_rcu" },
	{ WL_ROLE_IRQ_GLUE | WL_ROLE_IRQ_STUB,
	  "asm_sysvec_* asm_common_interrupt asm_exc_nmi end_repeat_nmi apic_timer_interrupt "
	  "reschedule_interrupt ret_from_intr el1h_64_irq el0t_64_irq el1_irq el0_irq*" },
	{ WL_ROLE_SOFTIRQ_LOOP, "handle_softirqs __do_softirq" },
	{ WL_ROLE_KERNEL_ENTRY, "entry_SYSCALL_* do_syscall_64 x64_sys_call do_fast_syscall_32 "
				"__do_fast_syscall_32 ia32_sys_call syscall_trace_enter "
				"ret_from_fork* el0t_64_sync* el0_svc* do_el0_svc invoke_syscall" },
	{ WL_ROLE_USER_EXIT, "arch_exit_to_user_mode_prepare exit_to_user_mode* "
			     "syscall_exit_to_user_mode* irqentry_exit_to_user_mode "
			     "exit_to_usermode_loop prepare_exit_to_usermode switch_fpu_return "
			     "restore_fpregs_from_fpstate fpregs_assert_state_consistent "
			     "do_notify_resume" },
	{ WL_ROLE_ENABLES_IRQS,
	  "_raw_spin_unlock_irq* _raw_read_unlock_irq* _raw_write_unlock_irq* "
	  "finish_task_switch" },
	{ WL_ROLE_TRACEPOINT, "trace_event_raw_event_* perf_trace_* __traceiter_* "
			      "trace_event_buffer_commit event_triggers_* stacktrace_trigger" },
	{ WL_ROLE_TIMER_LOOP, "__hrtimer_run_queues __run_hrtimer call_timer_fn" },
	{ WL_ROLE_WAKEUP, "try_to_wake_up wake_up_* ttwu_* __wake_up*" },
	{ WL_ROLE_QUEUED_WAKEUP, "sched_ttwu_pending" },
	{ WL_ROLE_TICK, "tick_sched_timer tick_nohz_handler tick_nohz_highres_handler" },
	{ WL_ROLE_IRQ_TO_KERNEL, "irqentry_exit_cond_resched raw_irqentry_exit_cond_resched" },
	{ WL_ROLE_SCHEDULE_START, "rcu_note_context_switch" },
	{ WL_ROLE_TRAMPOLINE, "return_to_handler" },
	{ WL_ROLE_THROTTLE, "throttle_cfs_rq" },
	{ WL_ROLE_UNTHROTTLE, "unthrottle_cfs_rq sched_cfs_period_timer" },
	{ WL_ROLE_LEAF,
	  "delay_tsc delay_loop delay_halt* __delay __udelay __ndelay __const_udelay "
	  "sched_clock* native_sched_clock local_clock* ktime_get* read_tsc read_hpet "
	  "acpi_pm_read* kvm_clock_* kvm_sched_clock_read pvclock_* arch_counter_* "
	  "preempt_count_add preempt_count_sub" },
};

static bool is_listed(const char *name, size_t name_length, const char *names)
{
	for (size_t length; *names; names += length + (names[length] == ' ')) {
		const char *star;
		size_t head, tail;

		length = strcspn(names, " ");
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

static unsigned int roles_of(const char *name)
{
	unsigned int roles = 0;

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

static const struct wl_function *look_up(struct wl_functions *functions, uint64_t address)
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

const struct wl_function *wl_function_at(struct wl_functions *functions, uint64_t address)
{
	size_t slot = wl_hash_mix(0, address) % CACHE_SLOTS;

	if (unlikely(functions->cache[slot].address != address)) {
		functions->cache[slot].address = address;
		functions->cache[slot].function = address ? look_up(functions, address) : NULL;
	}
	return functions->cache[slot].function;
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
	return comm && is_listed(comm, strlen(comm), "ksoftirqd/* ktimers/* irq/* rcuc/*");
}

bool wl_is_stopper(const char *comm)
{
	return comm && wl_starts_with(comm, "migration/");
}
