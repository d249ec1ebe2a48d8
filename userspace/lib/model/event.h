/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The one event model that every source produces and every analysis consumes. */
#ifndef WL_MODEL_EVENT_H
#define WL_MODEL_EVENT_H

#include "base/util.h"

/* The kernel's names take 16 bytes. Tools that print them may make them longer. */
#define WL_COMM_SIZE 32
/* perf sees a task outside its pid namespace as 0 or -1; some text has no task at all. */
#define WL_NO_TID (-1)

enum wl_kind {
	WL_OTHER,      /* any event that the analysis does not know */
	WL_LOST,       /* stands at the start of the gap */
	WL_CALL,       /* function:function_call, ftrace:function, a function_graph entry */
	WL_RETURN,     /* a function_graph exit */
	WL_STACK,      /* ftrace:kernel_stack: it follows its event on the same CPU */
	WL_USER_STACK, /* the user frames of the last switch-out of @tid, in @user_stack */
	WL_MARKER,     /* a line written to trace_marker */
	WL_SWITCH,
	WL_WAKING,
	WL_WAKEUP,
	WL_WAKEUP_NEW,
	WL_MIGRATE,
	WL_FORK,	   /* sched_process_fork, task_newtask */
	WL_RENAME,	   /* task_rename; sched_process_exec, whose name is the file's last part */
	WL_SET_PRIO,	   /* sched_pi_setprio */
	WL_SLEEP_STAT,	   /* sched_stat_sleep, sched_stat_blocked, sched_stat_iowait */
	WL_BLOCKED_REASON, /* Android's sched_blocked_reason, in the waker, before the wake-up */
	WL_IRQ_ENTRY,	   /* irq_handler_entry, irq_vectors:*_entry, ipi:ipi_entry */
	WL_IRQ_EXIT,
	WL_NMI, /* nmi:nmi_handler, at the handler's end */
	WL_SOFTIRQ_ENTRY,
	WL_SOFTIRQ_EXIT,
	WL_TIMER_START,	 /* hrtimer_start */
	WL_TIMER_PAST,	 /* 7.3: the timer just started had expired; it will not fire */
	WL_TIMER_CANCEL, /* hrtimer_cancel: also just before an expiry */
	WL_TIMER_ENTRY,	 /* hrtimer_expire_entry */
	WL_TIMER_EXIT,
	WL_CALLBACK_ENTRY, /* timer_expire_entry, tasklet_entry */
	WL_CALLBACK_EXIT,
	WL_IDLE,     /* power:cpu_idle */
	WL_IRQS_OFF, /* preemptirq:irq_disable */
	WL_IRQS_ON,
	WL_FUTEX_ENTRY, /* syscalls:sys_enter_futex, sys_enter_futex_wait and their kin */
	WL_FUTEX_EXIT,
	WL_YIELD,      /* syscalls:sys_enter_sched_yield */
	WL_PAGE_FAULT, /* exceptions:page_fault_user */
	WL_SOFTIRQ_RAISE,
	WL_CROSS_CALL_SENT,  /* csd:csd_queue_cpu, on the sender's CPU */
	WL_CROSS_CALL_ENTRY, /* csd:csd_function_entry: also where the sender calls it itself */
	WL_CROSS_CALL_EXIT,
	WL_WORK_QUEUED,
	WL_WORK_ENTRY,
	WL_WORK_EXIT,
	WL_RECLAIM_ENTRY, /* direct reclaim, a cgroup's, or compaction */
	WL_RECLAIM_EXIT,
	WL_LOCK_ENTRY, /* lock:contention_begin; a mutex gives two, as it spins and as it sleeps */
	WL_LOCK_EXIT,
	WL_MMAP_LOCK_ENTRY, /* whether or not the task has to wait */
	WL_MMAP_LOCK_EXIT,
	WL_DISK_DONE, /* block_rq_complete, block_bio_complete */
	WL_PRINTK,    /* printk:console: in who logs the line, whoever writes it out */
	WL_TIMERLAT,  /* the reader tells these two again as timers, switches and interrupts */
	WL_NOISE,
	WL_LATE,	  /* the kernel's watcher, of a task; @cpu is whichever noticed */
	WL_SAMPLE,	  /* late:cpu_sample; a WL_STACK of the interrupted code may follow */
	WL_CALLS_SKIPPED, /* no call is recorded until the CPU's next WL_SAMPLE */
	WL_KINDS
};

_Static_assert(WL_KINDS < 64, "a set of kinds is one word");

#define WL_KIND(kind) (UINT64_C(1) << (kind))
#define WL_ALL_KINDS (WL_KIND(WL_KINDS) - 1)
#define WL_CALL_KINDS (WL_KIND(WL_CALL) | WL_KIND(WL_RETURN))

/* The CPU's state at the event, as far as the trace records it. */
enum wl_flag {
	WL_HAS_FLAGS = 1 << 0, /* without it, only those that are set say anything */
	WL_IN_IRQS_OFF = 1 << 1,
	WL_NEED_RESCHED = 1 << 2, /* TIF_NEED_RESCHED: 'N' or 'n' in text */
	WL_IN_HARDIRQ = 1 << 3,
	WL_IN_SOFTIRQ = 1 << 4,
	WL_IN_NMI = 1 << 5,
	WL_NEED_RESCHED_LAZY =
		1 << 6, /* due at the next tick or return to user mode: 'l' in text */
};

#define WL_CONTEXT_FLAGS (WL_IN_HARDIRQ | WL_IN_SOFTIRQ | WL_IN_NMI)

enum wl_late_step {
	WL_LATE_STILL, /* it has become late, or was woken or moved since */
	WL_LATE_RAN,
	WL_LATE_DROPPED,
};

/* The kernel's own numbers. */
enum wl_late_cause {
	WL_LATE_TIMER,
	WL_LATE_WOKEN,
	WL_LATE_PREEMPTED,
};

enum wl_noise {
	WL_NOISE_NMI = 'n',
	WL_NOISE_IRQ = 'i',
	WL_NOISE_SOFTIRQ = 's',
	WL_NOISE_THREAD = 't',
};

/* Kernel code addresses, innermost first. Text sources use wl_symbols_address() for names. */
struct wl_stack {
	const uint64_t *ips;
	unsigned int depth;
};

struct wl_user_frame {
	const char *function;
	const char *location; /* "file.c:12", or NULL */
};

/* The outermost frame of a user stack that could not be followed to its end. */
#define WL_TRUNCATED_FRAME "[truncated]"

/* Innermost first. */
struct wl_user_stack {
	const struct wl_user_frame *frames;
	unsigned int depth;
};

/* A task as an event's payload names it. The id belongs to the initial pid namespace. */
struct wl_event_task {
	int tid;
	int prio; /* the kernel's scale: lower outranks higher; WL_NO_PRIO if not given */
	char comm[WL_COMM_SIZE]; /* empty if not given */
};

#define WL_NO_PRIO INT32_MIN
#define WL_MINOR_BITS 20 /* of a device's number, below the major */

/* An event, and all that it points to, lasts until its source is asked for the next one. */
struct wl_event {
	uint64_t ts_ns;
	enum wl_kind kind;
	int cpu; /* from 0 to below WL_MAX_CPUS */
	int tid; /* the current task: common_pid wherever the trace has it */
	uint8_t flags;
	uint8_t preempt_count;		 /* without what the tracer itself adds */
	const char *name;		 /* "sched:sched_switch"; it lasts as long as the trace */
	const char *comm;		 /* of @tid, where the event itself gives it; else NULL */
	struct wl_stack stack;		 /* of WL_STACK, or a perf sample's own call chain */
	struct wl_user_stack user_stack; /* always that of @tid */
	union {
		struct {
			uint64_t count;	   /* or WL_UNKNOWN */
			uint64_t until_ns; /* WL_UNKNOWN: to the end of the trace */
		} lost;
		struct {
			uint64_t ip;
			uint64_t parent_ip; /* 0 if not given */
			int depth; /* function_graph's; -1 for a call whose return is not traced */
		} call;		   /* WL_RETURN too; its @ip is 0 where the text does not name it */
		struct {
			const char *text;
			size_t length; /* without the final newline */
		} marker;
		struct {
			struct wl_event_task prev, next;
			char prev_state; /* one of R S D T t X Z P I, or '?' */
			bool preempted;	 /* R+ */
		} sched_switch;
		struct {
			struct wl_event_task task;
			int target_cpu; /* -1 if not given */
		} wakeup;		/* WL_WAKING, WL_WAKEUP, WL_WAKEUP_NEW, WL_MIGRATE */
		struct wl_event_task
			task; /* the child of WL_FORK; WL_RENAME, WL_SET_PRIO: new values */
		struct {
			struct wl_event_task task;
			uint64_t delay_ns;
			char state; /* 'S' for sched_stat_sleep, else 'D' */
			bool iowait;
		} sleep_stat;
		struct {
			const char
				*name; /* "eth0", "local_timer", "NET_RX"; may be NULL at an exit */
			int number;
		} irq; /* interrupts and softirqs */
		struct {
			uint64_t handler;
			uint64_t duration_ns;
		} nmi;
		struct {
			uint64_t id;	     /* the timer's or tasklet's address, hashed or not */
			uint64_t function;   /* 0 if not given */
			uint64_t expires_ns; /* WL_TIMER_START: the hard expiry, on the timer's
						clock */
			uint64_t softexpires_ns; /* what was asked for, without slack */
			uint64_t now_ns;	 /* WL_TIMER_ENTRY, on the timer's clock */
		} timer;			 /* WL_TIMER_*, WL_CALLBACK_* */
		struct {
			bool entering;
			int state; /* the cpuidle driver's index when entering, else -1 */
		} idle;
		struct {
			int op; /* FUTEX_WAIT and so on, without its flag bits; -1 if not known */
			bool has_timeout;
		} futex; /* WL_FUTEX_ENTRY */
		struct {
			int tid;
			uint64_t caller; /* where @tid slept; 0 if not given */
			bool iowait;
		} blocked_reason;
		struct {
			uint64_t address;
		} page_fault;
		struct {
			uint64_t function;
			int cpu; /* WL_CROSS_CALL_SENT: where it is to run */
		} cross_call;
		struct {
			uint64_t id;
			uint64_t function; /* 0 if not given */
		} work;
		struct {
			uint64_t device; /* the kernel's dev_t: see WL_MINOR_BITS */
		} disk;
		struct {
			int context; /* 0: the interrupt; 1: the thread; 2: its return from user
					mode */
			uint64_t latency_ns;
		} timerlat;
		struct {
			enum wl_noise from;
			const char *name;
			int number;	   /* the vector, or the thread's id */
			uint64_t start_ns; /* on the tracer's own clock */
			uint64_t duration_ns;
		} noise;
		struct {
			uint64_t ip; /* 0 if not known */
		} irqs;
		struct {
			struct wl_event_task task;
			enum wl_late_step step;
			int cpu, cause;
			uint64_t delay_ns; /* since it was due */
			uint64_t timer_ns; /* of that, until it was woken */
		} late;
		struct {
			struct wl_event_task task; /* the current one, without its id */
			bool in_user, irqs_off;
		} sample;
	};
	const void *raw; /* the source's own, for wl_source_ops.fields */
};

enum wl_field_type {
	WL_FIELD_SIGNED,
	WL_FIELD_UNSIGNED,
	WL_FIELD_TEXT
};

/* One field of an event under the kernel's name, for display. */
struct wl_field {
	const char *name;
	enum wl_field_type type;
	uint64_t number;
	const char *text; /* any bytes, not terminated */
	size_t length;
};

typedef void (*wl_field_fn)(const struct wl_field *field, void *context);

#endif
