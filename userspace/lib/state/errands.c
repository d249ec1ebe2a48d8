// SPDX-License-Identifier: LGPL-2.1-or-later
#include "state/errands.h"

#include <errno.h>
#include <string.h>

#include "base/text.h"
#include "state/thresholds.h"

#define NET_TX_SOFTIRQ 2
#define NET_RX_SOFTIRQ 3

struct task_record {
	const struct wl_task *task; /* a thread id may pass to another */
	struct wl_business business;
	struct wl_disk_wait disk;
};

struct cpu_record {
	struct wl_errand handlers[WL_CONTEXTS]; /* but for the task's own context */
	struct wl_errand sent;			/* the last call that another CPU sent here */
	struct wl_disk_wait disk;		/* completed by the code that is running */
	struct task_record *stopper;		/* which the running task has woken */
	uint64_t request;			/* that the last event made, or 0 */
};

/* One event, and where it happened. */
struct sighting {
	struct wl_errands *errands;
	const struct wl_event *event;
	struct cpu_record *cpu;
	const struct wl_task *task;
	const struct wl_path *path;
	enum wl_context context;
};

static uint64_t key_of(enum wl_kind request, uint64_t id, int cpu)
{
	return wl_hash_mix(wl_hash_mix(request, id), cpu) ?: 1;
}

static void *record_in(struct wl_errands *errands, struct wl_map *map, uint64_t key, size_t size)
{
	void *record = wl_map_get(map, key);

	if (record)
		return record;
	record = wl_arena_zalloc(&errands->arena, size);
	return record && !wl_map_put(map, key, record) ? record : NULL;
}

static struct task_record *add_task(struct wl_errands *errands, const struct wl_task *task)
{
	struct task_record *record =
		record_in(errands, &errands->tasks, task->id.tid, sizeof(*record));

	if (record && record->task != task)
		*record = (struct task_record){ .task = task };
	return record;
}

static struct task_record *find_task(const struct wl_errands *errands, const struct wl_task *task)
{
	struct task_record *record = wl_map_get(&errands->tasks, task->id.tid);

	return record && record->task == task ? record : NULL;
}

/* Blame passes on: who is on an errand asks for the one that sent it. */
static int find_asker(const struct sighting *seen, const struct wl_asker **asker)
{
	const struct task_record *record = find_task(seen->errands, seen->task);
	const struct wl_asker itself = { seen->task, seen->path };

	if (seen->context != WL_TASK_CONTEXT)
		*asker = seen->cpu->handlers[seen->context].asker;
	else
		*asker = record ? record->business.errand.asker : NULL;
	if (*asker || seen->context != WL_TASK_CONTEXT || !seen->task->id.tid)
		return 0;
	*asker = wl_intern(&seen->errands->askers, &itself, sizeof(itself));
	return *asker ? 0 : -ENOMEM;
}

static int ask(const struct sighting *seen, uint64_t key)
{
	const struct wl_asker *asker;

	if (find_asker(seen, &asker))
		return -ENOMEM;
	seen->cpu->request = asker && asker->task == seen->task ? key : 0;
	if (asker)
		return wl_map_put(&seen->errands->requests, key, (void *)asker);
	wl_map_remove(&seen->errands->requests, key);
	return 0;
}

static struct wl_errand begin(const struct sighting *seen, enum wl_errand_kind kind, uint64_t key,
			      uint64_t function)
{
	return (struct wl_errand){
		.kind = kind,
		.function = wl_function_at(seen->errands->tracker->functions, function),
		.asker = wl_map_remove(&seen->errands->requests, key),
	};
}

/* A wake-up that is passed to another CPU is the scheduler's routine, not an errand. */
static bool is_routine_call(const struct sighting *seen)
{
	return wl_plays(
		wl_function_at(seen->errands->tracker->functions, seen->event->cross_call.function),
		WL_ROLE_QUEUED_WAKEUP | WL_ROLE_ROUTINE_CALL);
}

static int on_call_sent(const struct sighting *seen)
{
	struct wl_errands *errands = seen->errands;
	const struct wl_event *event = seen->event;
	uint64_t key =
		key_of(WL_CROSS_CALL_SENT, event->cross_call.function, event->cross_call.cpu);
	struct cpu_record *target;

	if (is_routine_call(seen))
		return 0;
	target = record_in(errands, &errands->cpus, event->cross_call.cpu, sizeof(*target));
	if (!target || ask(seen, key))
		return -ENOMEM;
	target->sent = (struct wl_errand){
		.kind = WL_CROSS_CALL,
		.function = wl_function_at(errands->tracker->functions, event->cross_call.function),
		.asker = wl_map_get(&errands->requests, key),
	};
	return 0;
}

static void on_call_entry(const struct sighting *seen)
{
	const struct wl_event *event = seen->event;
	struct wl_errand errand =
		begin(seen, WL_CROSS_CALL,
		      key_of(WL_CROSS_CALL_SENT, event->cross_call.function, event->cpu),
		      event->cross_call.function);

	if (seen->cpu->sent.function == errand.function)
		seen->cpu->sent = (struct wl_errand){ 0 };
	if (seen->context == WL_HARDIRQ_CONTEXT)
		seen->cpu->handlers[WL_HARDIRQ_CONTEXT] =
			is_routine_call(seen) ? (struct wl_errand){ 0 } : errand;
}

/* The way to a cross call's function is part of its cost. arm64 says "Function call interrupts". */
static void on_irq_entry(const struct sighting *seen)
{
	const char *name = seen->event->irq.name;
	bool brings_calls = seen->cpu->sent.kind && name && strcasestr(name, "function");

	seen->cpu->handlers[WL_HARDIRQ_CONTEXT] =
		brings_calls ? seen->cpu->sent : (struct wl_errand){ 0 };
	if (brings_calls)
		seen->cpu->sent = (struct wl_errand){ 0 };
}

static void on_softirq_entry(const struct sighting *seen)
{
	int vector = seen->event->irq.number;

	seen->cpu->handlers[WL_SOFTIRQ_CONTEXT] =
		vector == NET_TX_SOFTIRQ || vector == NET_RX_SOFTIRQ ?
			begin(seen, WL_PACKETS, key_of(WL_SOFTIRQ_RAISE, vector, seen->event->cpu),
			      0) :
			(struct wl_errand){ 0 };
}

static void on_timer_entry(const struct sighting *seen)
{
	const struct wl_event *event = seen->event;
	struct wl_errand *errand = &seen->cpu->handlers[seen->context];
	unsigned int count = errand->count;

	*errand = begin(seen, WL_TIMERS, key_of(WL_TIMER_START, event->timer.id, 0),
			event->timer.function);
	errand->count = count + 1;
	errand->start_ns = event->ts_ns;
	/* Whoever happens to be running arms the scheduler's timers. */
	if (wl_plays(errand->function, WL_ROLE_KERNEL_TIMER | WL_ROLE_DEADLINE_TIMER))
		errand->asker = NULL;
}

/* Only stop_machine() and its two-CPU form wake several CPUs' stoppers in one go. */
static int on_stopper_woken(const struct sighting *seen, struct task_record *stopper)
{
	struct task_record *first = seen->cpu->stopper;
	struct wl_errand errand = { .kind = WL_STOP_MACHINE };

	seen->cpu->stopper = stopper;
	if (!first || first == stopper)
		return 0;
	if (find_asker(seen, &errand.asker))
		return -ENOMEM;
	first->business.errand = stopper->business.errand = errand;
	return 0;
}

static int on_waking(const struct sighting *seen)
{
	const struct wl_event *event = seen->event;
	const struct wl_task *woken =
		wl_tracker_task(seen->errands->tracker, event->wakeup.task.tid);
	bool by_task = seen->context == WL_TASK_CONTEXT;
	const struct task_record *waker = by_task ? find_task(seen->errands, seen->task) : NULL;
	struct task_record *record;

	if (!woken)
		return 0;
	record = add_task(seen->errands, woken);
	if (!record)
		return -ENOMEM;
	if (seen->cpu->disk.done_ns && event->ts_ns - seen->cpu->disk.done_ns <= WL_COMPLETION_NS)
		record->disk = seen->cpu->disk;
	else if (waker)
		record->disk =
			(struct wl_disk_wait){ waker->disk.device, waker->disk.done_ns, false };
	else
		record->disk = (struct wl_disk_wait){ 0 };
	return by_task && wl_is_stopper(event->wakeup.task.comm) ? on_stopper_woken(seen, record) :
								   0;
}

/* A kworker and a stopper rest in these states only between their errands. */
static void on_switch(const struct sighting *seen)
{
	struct task_record *record = find_task(seen->errands, seen->task);
	char state = seen->event->sched_switch.prev_state;

	seen->cpu->stopper = NULL;
	seen->cpu->disk.done_ns = 0;
	if (!record)
		return;
	record->business.fault_ns = 0;
	if (state == 'I' || (state != 'R' && record->business.errand.kind == WL_STOP_MACHINE))
		record->business.errand = (struct wl_errand){ 0 };
}

static uint64_t reclaim_role(const struct wl_event *event)
{
	if (strstr(event->name, "compaction"))
		return WL_ROLE_COMPACTION;
	return strstr(event->name, "memcg") ? WL_ROLE_CGROUP_RECLAIM : WL_ROLE_RECLAIM;
}

static uint64_t if_traced(const struct sighting *seen, enum wl_kind exit, uint64_t role)
{
	return seen->errands->tracker->trace->kinds & WL_KIND(exit) ? role : 0;
}

static int on_own_business(const struct sighting *seen)
{
	const struct wl_event *event = seen->event;
	struct task_record *record = add_task(seen->errands, seen->task);
	struct wl_business *business = record ? &record->business : NULL;

	if (!business)
		return -ENOMEM;
	switch (event->kind) {
	case WL_WORK_ENTRY:
		business->errand =
			begin(seen, WL_WORK_ITEM, key_of(WL_WORK_QUEUED, event->work.id, 0),
			      event->work.function);
		break;
	case WL_WORK_EXIT:
		business->errand = (struct wl_errand){ 0 };
		break;
	case WL_PAGE_FAULT:
		business->fault_ns = event->ts_ns;
		break;
	case WL_RECLAIM_EXIT:
		business->roles &= ~WL_RECLAIM_ROLES;
		break;
	case WL_LOCK_EXIT:
		business->roles &= ~WL_ROLE_LOCK_WAIT;
		break;
	case WL_MMAP_LOCK_EXIT:
		business->roles &= ~WL_ROLE_MMAP_LOCK;
		break;
	case WL_RECLAIM_ENTRY:
		business->roles |= if_traced(seen, WL_RECLAIM_EXIT, reclaim_role(event));
		break;
	case WL_LOCK_ENTRY:
		business->roles |= if_traced(seen, WL_LOCK_EXIT, WL_ROLE_LOCK_WAIT);
		break;
	case WL_MMAP_LOCK_ENTRY:
		business->roles |= if_traced(seen, WL_MMAP_LOCK_EXIT, WL_ROLE_MMAP_LOCK);
		break;
	default:
		break;
	}
	return 0;
}

static int dispatch(const struct sighting *seen, uint64_t last_request)
{
	const struct wl_event *event = seen->event;
	struct cpu_record *cpu = seen->cpu;

	switch (event->kind) {
	case WL_STACK:
		return last_request && seen->path ? ask(seen, last_request) : 0;
	case WL_TIMER_START:
		/* One that restarts itself does so in the same interrupt, and stays its owner's. */
		return ask(seen, key_of(WL_TIMER_START, event->timer.id, 0));
	case WL_WORK_QUEUED:
		return ask(seen, key_of(WL_WORK_QUEUED, event->work.id, 0));
	case WL_SOFTIRQ_RAISE:
		return ask(seen, key_of(WL_SOFTIRQ_RAISE, event->irq.number, event->cpu));
	case WL_PRINTK:
		return ask(seen, key_of(WL_PRINTK, 0, 0));
	case WL_CROSS_CALL_SENT:
		return on_call_sent(seen);
	case WL_WAKING:
		return on_waking(seen);
	case WL_WORK_ENTRY:
	case WL_WORK_EXIT:
	case WL_PAGE_FAULT:
	case WL_RECLAIM_ENTRY:
	case WL_RECLAIM_EXIT:
	case WL_LOCK_ENTRY:
	case WL_LOCK_EXIT:
	case WL_MMAP_LOCK_ENTRY:
	case WL_MMAP_LOCK_EXIT:
		return seen->context == WL_TASK_CONTEXT ? on_own_business(seen) : 0;
	case WL_CROSS_CALL_ENTRY:
		on_call_entry(seen);
		break;
	case WL_IRQ_ENTRY:
		on_irq_entry(seen);
		break;
	case WL_SOFTIRQ_ENTRY:
		on_softirq_entry(seen);
		break;
	case WL_IRQ_EXIT:
	case WL_SOFTIRQ_EXIT:
		cpu->handlers[event->kind == WL_IRQ_EXIT ? WL_HARDIRQ_CONTEXT :
							   WL_SOFTIRQ_CONTEXT] =
			(struct wl_errand){ 0 };
		cpu->disk.done_ns = 0;
		break;
	case WL_CALLBACK_ENTRY:
		if (!wl_starts_with(event->name, "timer:"))
			break;
		/* fall through */
	case WL_TIMER_ENTRY:
		on_timer_entry(seen);
		break;
	case WL_CALLBACK_EXIT:
	case WL_TIMER_EXIT:
		cpu->handlers[seen->context].start_ns = 0;
		cpu->disk.done_ns = 0;
		break;
	case WL_DISK_DONE:
		cpu->disk = (struct wl_disk_wait){ event->disk.device, event->ts_ns, true };
		break;
	case WL_SWITCH:
		on_switch(seen);
		break;
	default:
		break;
	}
	return 0;
}

static enum wl_context context_of(const struct wl_event *event, const struct wl_cpu *cpu)
{
	bool has_flags = event->flags & WL_HAS_FLAGS;

	if (has_flags ? event->flags & (WL_IN_HARDIRQ | WL_IN_NMI) : !!cpu->hardirq)
		return WL_HARDIRQ_CONTEXT;
	return (has_flags ? event->flags & WL_IN_SOFTIRQ : !!cpu->softirq) ? WL_SOFTIRQ_CONTEXT :
									     WL_TASK_CONTEXT;
}

int wl_errands_feed(struct wl_errands *errands, const struct wl_event *event,
		    const struct wl_task *task, const struct wl_path *path)
{
	struct sighting seen = {
		.errands = errands,
		.event = event,
		.cpu = record_in(errands, &errands->cpus, event->cpu, sizeof(*seen.cpu)),
		.task = task,
		.path = path,
		.context = context_of(event, errands->tracker->cpus[event->cpu]),
	};
	uint64_t last_request;

	if (!seen.cpu)
		return -ENOMEM;
	last_request = seen.cpu->request;
	seen.cpu->request = 0;
	return dispatch(&seen, last_request);
}

bool wl_errands_await_stack(const struct wl_errands *errands, int cpu)
{
	const struct cpu_record *record = wl_map_get(&errands->cpus, cpu);

	return record && record->request;
}

void wl_errands_skip(struct wl_errands *errands)
{
	wl_map_for_each(slot, &errands->cpus)
		*(struct cpu_record *)slot->value = (struct cpu_record){ 0 };
}

void wl_errands_forget(struct wl_errands *errands)
{
	wl_map_free(&errands->cpus);
	wl_map_free(&errands->tasks);
	wl_map_free(&errands->requests);
	wl_arena_free(&errands->arena);
}

void wl_errands_free(struct wl_errands *errands)
{
	wl_errands_forget(errands);
	wl_pool_free(&errands->askers);
}

struct wl_business wl_business_of(const struct wl_errands *errands, const struct wl_task *task,
				  int cpu, enum wl_context context)
{
	const struct cpu_record *handlers;
	const struct task_record *record;

	if (context == WL_TASK_CONTEXT) {
		record = task ? find_task(errands, task) : NULL;
		return record ? record->business : (struct wl_business){ 0 };
	}
	handlers = wl_map_get(&errands->cpus, cpu);
	return (struct wl_business){ .errand = handlers ? handlers->handlers[context] :
							  (struct wl_errand){ 0 } };
}

const struct wl_asker *wl_last_printer(const struct wl_errands *errands)
{
	return wl_map_get(&errands->requests, key_of(WL_PRINTK, 0, 0));
}

struct wl_disk_wait wl_disk_wait_of(const struct wl_errands *errands, int tid)
{
	const struct task_record *record = wl_map_get(&errands->tasks, tid);

	return record ? record->disk : (struct wl_disk_wait){ 0 };
}
