// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernel/events.h"

#include "kernel/softirqs.h"

/* The bits above these are flags, and newer kernels add more of them. */
#define FUTEX_COMMAND_BITS 0x7f

static void finish_call(const struct wl_event_row *row, struct wl_event *event)
{
	(void)row;
	event->name = "function:function_call";
	event->call.depth = -1;
}

/* Depths start below 0 for tasks that were in a call when tracing began. */
static void finish_graph(const struct wl_event_row *row, struct wl_event *event)
{
	if (row->kind == WL_CALL)
		event->name = "function:function_call";
	event->call.depth = WL_MAX(event->call.depth, 0);
}

/* Some kernels leave the pid out of task_rename. */
static void finish_rename(const struct wl_event_row *row, struct wl_event *event)
{
	(void)row;
	if (event->task.tid == WL_NO_TID)
		event->task.tid = event->tid;
}

static void finish_sleep_stat(const struct wl_event_row *row, struct wl_event *event)
{
	event->sleep_stat.state = strcmp(row->label, "sleep") ? 'D' : 'S';
	event->sleep_stat.iowait = !strcmp(row->label, "iowait");
}

static void finish_irq(const struct wl_event_row *row, struct wl_event *event)
{
	if (!event->irq.name)
		event->irq.name = row->label;
}

static void finish_softirq(const struct wl_event_row *row, struct wl_event *event)
{
	(void)row;
	if (!event->irq.name)
		event->irq.name = wl_softirq_name(event->irq.number);
}

static void finish_timer_start(const struct wl_event_row *row, struct wl_event *event)
{
	(void)row;
	if (!event->timer.softexpires_ns)
		event->timer.softexpires_ns = event->timer.expires_ns;
}

static void finish_late(const struct wl_event_row *row, struct wl_event *event)
{
	event->late.step = !strcmp(row->label, "task_late")	? WL_LATE_STILL :
			   !strcmp(row->label, "task_ran_late") ? WL_LATE_RAN :
								  WL_LATE_DROPPED;
}

/* The state is PWR_EVENT_EXIT, -1, on the way out. */
static void finish_idle(const struct wl_event_row *row, struct wl_event *event)
{
	(void)row;
	event->idle.entering = event->idle.state != -1;
}

static void finish_futex(const struct wl_event_row *row, struct wl_event *event)
{
	(void)row;
	if (event->futex.op >= 0)
		event->futex.op &= FUTEX_COMMAND_BITS;
}

static void finish_noise(const struct wl_event_row *row, struct wl_event *event)
{
	event->noise.from = (unsigned char)row->label[0];
	if (event->noise.from == WL_NOISE_SOFTIRQ && !event->noise.name)
		event->noise.name = wl_softirq_name(event->noise.number);
}

/* clang-format off */
#define TYPE_INT		int *
#define TYPE_TID		int *
#define TYPE_PRIO		int *
#define TYPE_LATE_CAUSE		int *
#define TYPE_CPU		int *
#define TYPE_BOOL		bool *
#define TYPE_NUMBER		uint64_t *
#define TYPE_TIME		uint64_t *
#define TYPE_POINTER		uint64_t *
#define TYPE_FUNCTION		uint64_t *
#define TYPE_FUNCTION_OFFSET	uint64_t *
#define TYPE_COMM		char (*)[WL_COMM_SIZE]
#define TYPE_PROGRAM		char (*)[WL_COMM_SIZE]
#define TYPE_STRING		const char **

/* A member of the wrong type does not compile. */
#define FIELD(stored, shown, type, place, need) \
	{ stored, shown, WL_VALUE_##type, \
	  _Generic(&((struct wl_event *)0)->place, TYPE_##type: offsetof(struct wl_event, place)), \
	  need }
/* The field's name, what it holds, and the member that it fills. */
#define NEED(stored, type, place)		FIELD(stored, NULL, type, place, true)
#define MAY(stored, type, place)		FIELD(stored, NULL, type, place, false)
/* The same, for a field that text prints under another name. */
#define NEED_AS(stored, shown, type, place)	FIELD(stored, shown, type, place, true)
#define MAY_AS(stored, shown, type, place)	FIELD(stored, shown, type, place, false)
/* For the kinds of value that need no member. */
#define NEED_OWN(stored, type)			{ stored, NULL, WL_VALUE_##type, 0, true }
#define MAY_OWN(stored, type)			{ stored, NULL, WL_VALUE_##type, 0, false }

#define NEVER		WL_RECORDED_NEVER
#define ALWAYS		WL_RECORDED_ALWAYS
#define FOR_RESTS	WL_RECORDED_FOR_RESTS
#define FOR_WORK	WL_RECORDED_FOR_WORK
#define FOR_LATE	WL_RECORDED_FOR_LATE

#define ROW(event, event_kind, when, ...) \
	.name = (event), .kind = (event_kind), .recorded = (when), .fields = { __VA_ARGS__ }

#define CALL		NEED("ip", FUNCTION, call.ip), MAY("parent_ip", FUNCTION, call.parent_ip)
#define GRAPH		NEED("func", FUNCTION, call.ip), NEED("depth", INT, call.depth)
#define WOKEN		MAY("comm", COMM, wakeup.task.comm), NEED("pid", TID, wakeup.task.tid), \
			NEED("prio", PRIO, wakeup.task.prio)
/* Before 4.3 a wake-up also fired, without success, for a task that was awake. */
#define WAKEUP		WOKEN, MAY("target_cpu", CPU, wakeup.target_cpu), \
			MAY_OWN("success", SUCCESS)
#define NO_PRIO(place)	MAY("", PRIO, place)
#define SLEEP_STAT(what) \
	{ ROW("sched:sched_stat_" what, WL_SLEEP_STAT, NEVER, \
	      MAY("comm", COMM, sleep_stat.task.comm), NEED("pid", TID, sleep_stat.task.tid), \
	      NO_PRIO(sleep_stat.task.prio), NEED("delay", NUMBER, sleep_stat.delay_ns)), \
	  .finish = finish_sleep_stat, .label = (what) }
#define VECTOR(what, when) \
	{ ROW("irq_vectors:" what "_entry", WL_IRQ_ENTRY, when, NEED("vector", INT, irq.number)), \
	  .finish = finish_irq, .label = (what) }, \
	{ ROW("irq_vectors:" what "_exit", WL_IRQ_EXIT, when, NEED("vector", INT, irq.number)), \
	  .finish = finish_irq, .label = (what) }
#define IPI		NEED("reason", STRING, irq.name), MAY("", INT, irq.number)
#define SOFTIRQ		NEED("vec", INT, irq.number), MAY("action", STRING, irq.name)
#define HRTIMER		NEED("hrtimer", POINTER, timer.id), MAY("function", FUNCTION, timer.function)
#define TIMER		NEED("timer", POINTER, timer.id), MAY("function", FUNCTION, timer.function)
#define TASKLET		MAY("tasklet", POINTER, timer.id), \
			MAY_AS("func", "function", FUNCTION, timer.function)
#define IRQS		NEED_AS("caller_offs", "caller", FUNCTION_OFFSET, irqs.ip)
#define NOISE		NEED("start", TIME, noise.start_ns), NEED("duration", NUMBER, noise.duration_ns)
#define CROSS_CALL	NEED("func", FUNCTION, cross_call.function)
#define WORK		NEED("work", POINTER, work.id), MAY("function", FUNCTION, work.function)
#define RECLAIM(what)	{ ROW(what "_begin", WL_RECLAIM_ENTRY, ALWAYS) }, \
			{ ROW(what "_end", WL_RECLAIM_EXIT, ALWAYS) }
#define LATE(what) \
	{ ROW("late:" what, WL_LATE, FOR_LATE, \
	      MAY("comm", COMM, late.task.comm), NEED("pid", TID, late.task.tid), \
	      NEED("prio", PRIO, late.task.prio), NEED("target_cpu", CPU, late.cpu), \
	      NEED("delay", NUMBER, late.delay_ns), NEED("timer_delay", NUMBER, late.timer_ns), \
	      MAY("cause", LATE_CAUSE, late.cause)), \
	  .finish = finish_late, .label = what }
#define FUTEX(call, timeout, when) \
	{ ROW("syscalls:sys_enter_" call, WL_FUTEX_ENTRY, when, \
	      MAY("op", INT, futex.op), MAY(timeout, BOOL, futex.has_timeout)), \
	  .finish = finish_futex }, \
	{ ROW("syscalls:sys_exit_" call, WL_FUTEX_EXIT, when) }

const struct wl_event_row wl_event_rows[] = {
	/* The scheduler */
	{ ROW("sched:sched_switch", WL_SWITCH, ALWAYS,
	      MAY("prev_comm", COMM, sched_switch.prev.comm),
	      NEED("prev_pid", TID, sched_switch.prev.tid),
	      MAY("prev_prio", PRIO, sched_switch.prev.prio),
	      NEED_OWN("prev_state", PREV_STATE),
	      MAY("next_comm", COMM, sched_switch.next.comm),
	      NEED("next_pid", TID, sched_switch.next.tid),
	      NEED("next_prio", PRIO, sched_switch.next.prio)) },
	{ ROW("sched:sched_waking", WL_WAKING, ALWAYS, WAKEUP) },
	{ ROW("sched:sched_wakeup", WL_WAKEUP, ALWAYS, WAKEUP) },
	{ ROW("sched:sched_wakeup_new", WL_WAKEUP_NEW, ALWAYS, WAKEUP) },
	{ ROW("sched:sched_migrate_task", WL_MIGRATE, ALWAYS,
	      WOKEN, NEED("dest_cpu", CPU, wakeup.target_cpu)) },
	{ ROW("sched:sched_pi_setprio", WL_SET_PRIO, ALWAYS,
	      MAY("comm", COMM, task.comm), NEED("pid", TID, task.tid),
	      NEED("newprio", PRIO, task.prio)) },
	SLEEP_STAT("sleep"),
	SLEEP_STAT("blocked"),
	SLEEP_STAT("iowait"),
	{ ROW("sched:sched_blocked_reason", WL_BLOCKED_REASON, NEVER,
	      NEED("pid", TID, blocked_reason.tid),
	      MAY_AS("io_wait", "iowait", BOOL, blocked_reason.iowait),
	      NEED("caller", FUNCTION, blocked_reason.caller)) },

	/* Tasks */
	{ ROW("sched:sched_process_fork", WL_FORK, ALWAYS,
	      MAY("child_comm", COMM, task.comm), NEED("child_pid", TID, task.tid),
	      NO_PRIO(task.prio)) },
	{ ROW("task:task_newtask", WL_FORK, NEVER,
	      NEED("pid", TID, task.tid), MAY("comm", COMM, task.comm), NO_PRIO(task.prio)) },
	{ ROW("task:task_rename", WL_RENAME, ALWAYS,
	      MAY("pid", TID, task.tid), NEED("newcomm", COMM, task.comm), NO_PRIO(task.prio)),
	  .finish = finish_rename },
	{ ROW("sched:sched_process_exec", WL_RENAME, NEVER,
	      NEED("filename", PROGRAM, task.comm), NEED("pid", TID, task.tid),
	      NO_PRIO(task.prio)) },

	/* Interrupts */
	{ ROW("irq:irq_handler_entry", WL_IRQ_ENTRY, ALWAYS,
	      NEED("irq", INT, irq.number), MAY("name", STRING, irq.name)) },
	{ ROW("irq:irq_handler_exit", WL_IRQ_EXIT, ALWAYS, NEED("irq", INT, irq.number)) },
	VECTOR("local_timer", ALWAYS),
	VECTOR("reschedule", ALWAYS),
	VECTOR("call_function", ALWAYS),
	VECTOR("call_function_single", ALWAYS),
	VECTOR("irq_work", ALWAYS),
	VECTOR("x86_platform_ipi", NEVER),
	VECTOR("spurious_apic", NEVER),
	VECTOR("error_apic", NEVER),
	VECTOR("threshold_apic", NEVER),
	VECTOR("deferred_error_apic", NEVER),
	VECTOR("thermal_apic", NEVER),
	{ ROW("ipi:ipi_entry", WL_IRQ_ENTRY, ALWAYS, IPI), .finish = finish_irq, .label = "IPI" },
	{ ROW("ipi:ipi_exit", WL_IRQ_EXIT, ALWAYS, IPI), .finish = finish_irq, .label = "IPI" },
	{ ROW("nmi:nmi_handler", WL_NMI, ALWAYS,
	      NEED("handler", FUNCTION, nmi.handler), NEED("delta_ns", NUMBER, nmi.duration_ns)) },
	{ ROW("irq:softirq_entry", WL_SOFTIRQ_ENTRY, ALWAYS, SOFTIRQ), .finish = finish_softirq },
	{ ROW("irq:softirq_exit", WL_SOFTIRQ_EXIT, ALWAYS, SOFTIRQ), .finish = finish_softirq },
	{ ROW("irq:tasklet_entry", WL_CALLBACK_ENTRY, ALWAYS, TASKLET) },
	{ ROW("irq:tasklet_exit", WL_CALLBACK_EXIT, ALWAYS, TASKLET) },
	{ ROW("preemptirq:irq_disable", WL_IRQS_OFF, NEVER, IRQS) },
	{ ROW("preemptirq:irq_enable", WL_IRQS_ON, NEVER, IRQS) },

	/* Timers and idleness */
	{ ROW("timer:hrtimer_start", WL_TIMER_START, ALWAYS,
	      HRTIMER, NEED("expires", NUMBER, timer.expires_ns),
	      MAY("softexpires", NUMBER, timer.softexpires_ns)),
	  .finish = finish_timer_start },
	{ ROW("timer:hrtimer_start_expired", WL_TIMER_PAST, ALWAYS, HRTIMER) },
	{ ROW("timer:hrtimer_cancel", WL_TIMER_CANCEL, NEVER, HRTIMER) },
	{ ROW("timer:hrtimer_expire_entry", WL_TIMER_ENTRY, ALWAYS,
	      HRTIMER, NEED("now", NUMBER, timer.now_ns)) },
	{ ROW("timer:hrtimer_expire_exit", WL_TIMER_EXIT, ALWAYS, HRTIMER) },
	{ ROW("timer:timer_expire_entry", WL_CALLBACK_ENTRY, ALWAYS, TIMER) },
	{ ROW("timer:timer_expire_exit", WL_CALLBACK_EXIT, ALWAYS, TIMER) },
	{ ROW("power:cpu_idle", WL_IDLE, ALWAYS,
	      NEED("state", INT, idle.state), NEED_OWN("cpu_id", UNUSED)),
	  .finish = finish_idle },

	/* What a task asks of the kernel */
	FUTEX("futex", "utime", FOR_RESTS),
	FUTEX("futex_time32", "utime", FOR_RESTS),
	FUTEX("futex_wait", "timeout", FOR_RESTS),
	FUTEX("futex_waitv", "timeout", FOR_RESTS),
	{ ROW("syscalls:sys_enter_sched_yield", WL_YIELD, FOR_RESTS) },
	{ ROW("exceptions:page_fault_user", WL_PAGE_FAULT, FOR_WORK,
	      MAY("address", POINTER, page_fault.address)) },

	/* Who set a piece of work off, and what a task waited for */
	{ ROW("irq:softirq_raise", WL_SOFTIRQ_RAISE, ALWAYS, SOFTIRQ), .finish = finish_softirq,
	  .filter = "vec == 2 || vec == 3" }, /* NET_TX, NET_RX */
	{ ROW("csd:csd_queue_cpu", WL_CROSS_CALL_SENT, ALWAYS, NEED("cpu", CPU, cross_call.cpu), CROSS_CALL) },
	{ ROW("csd:csd_function_entry", WL_CROSS_CALL_ENTRY, ALWAYS, CROSS_CALL) },
	{ ROW("csd:csd_function_exit", WL_CROSS_CALL_EXIT, ALWAYS, CROSS_CALL) },
	{ ROW("workqueue:workqueue_queue_work", WL_WORK_QUEUED, ALWAYS, WORK) },
	{ ROW("workqueue:workqueue_execute_start", WL_WORK_ENTRY, ALWAYS, WORK) },
	{ ROW("workqueue:workqueue_execute_end", WL_WORK_EXIT, ALWAYS, WORK) },
	RECLAIM("vmscan:mm_vmscan_direct_reclaim"),
	RECLAIM("vmscan:mm_vmscan_memcg_reclaim"),
	RECLAIM("vmscan:mm_vmscan_node_reclaim"),
	RECLAIM("compaction:mm_compaction"),
	{ ROW("printk:console", WL_PRINTK, ALWAYS) },
	/* The stack of a sleep says the same, without two events for each contended spinlock. */
	{ ROW("lock:contention_begin", WL_LOCK_ENTRY, NEVER) },
	{ ROW("lock:contention_end", WL_LOCK_EXIT, NEVER) },
	{ ROW("mmap_lock:mmap_lock_start_locking", WL_MMAP_LOCK_ENTRY, FOR_RESTS) },
	{ ROW("mmap_lock:mmap_lock_acquire_returned", WL_MMAP_LOCK_EXIT, FOR_RESTS) },
	{ ROW("block:block_rq_complete", WL_DISK_DONE, FOR_RESTS, NEED("dev", NUMBER, disk.device)) },
	{ ROW("block:block_bio_complete", WL_DISK_DONE, FOR_RESTS, NEED("dev", NUMBER, disk.device)) },

	/* The timerlat tracer. Noise is reported at its end, less the noise within it. */
	{ ROW("ftrace:timerlat", WL_TIMERLAT, NEVER,
	      NEED("context", INT, timerlat.context),
	      NEED("timer_latency", NUMBER, timerlat.latency_ns)) },
	{ ROW("osnoise:nmi_noise", WL_NOISE, NEVER, NOISE), .finish = finish_noise, .label = "nmi" },
	{ ROW("osnoise:irq_noise", WL_NOISE, NEVER,
	      NOISE, MAY("desc", STRING, noise.name), NEED("vector", INT, noise.number)),
	  .finish = finish_noise, .label = "irq" },
	{ ROW("osnoise:softirq_noise", WL_NOISE, NEVER,
	      NOISE, MAY("action", STRING, noise.name), NEED("vector", INT, noise.number)),
	  .finish = finish_noise, .label = "softirq" },
	{ ROW("osnoise:thread_noise", WL_NOISE, NEVER,
	      NOISE, MAY("comm", STRING, noise.name), NEED("pid", TID, noise.number)),
	  .finish = finish_noise, .label = "thread" },

	/* The series' watcher of late tasks */
	LATE("task_late"), LATE("task_ran_late"), LATE("task_dropped"),
	{ ROW("late:cpu_sample", WL_SAMPLE, FOR_LATE,
	      MAY("comm", COMM, sample.task.comm), NEED("prio", PRIO, sample.task.prio),
	      NEED("user", BOOL, sample.in_user), NEED("irqs_off", BOOL, sample.irqs_off)) },
	{ ROW("late:calls_skipped", WL_CALLS_SKIPPED, FOR_LATE) },

	/* Calls, stacks and markers */
	{ ROW("function:function_call", WL_CALL, NEVER, CALL), .finish = finish_call },
	{ ROW("ftrace:function", WL_CALL, NEVER, CALL), .finish = finish_call },
	{ ROW("ftrace:funcgraph_entry", WL_CALL, NEVER, GRAPH), .finish = finish_graph },
	{ ROW("ftrace:fgraph_retaddr_entry", WL_CALL, NEVER, GRAPH), .finish = finish_graph },
	{ ROW("ftrace:funcgraph_exit", WL_RETURN, NEVER, GRAPH), .finish = finish_graph },
	{ ROW("ftrace:kernel_stack", WL_STACK, NEVER,
	      NEED_OWN("caller", STACK), MAY_OWN("size", UNUSED)) },
	{ ROW("whylate:user_stack", WL_USER_STACK, NEVER, NEED_OWN("frames", USER_STACK)) },
	{ ROW("ftrace:print", WL_MARKER, NEVER, NEED_OWN("buf", MARKER)) },
};
/* clang-format on */

const size_t wl_event_row_count = ARRAY_SIZE(wl_event_rows);

const struct wl_event_row *wl_event_row(const char *name)
{
	bool has_system = strchr(name, ':');

	for (const struct wl_event_row *row = wl_event_rows;
	     row < wl_event_rows + ARRAY_SIZE(wl_event_rows); row++) {
		const char *known = has_system ? row->name : strchr(row->name, ':') + 1;

		if (known[0] == name[0] && !strcmp(known, name))
			return row;
	}
	return NULL;
}
