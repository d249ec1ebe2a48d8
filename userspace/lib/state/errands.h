/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * An errand is work that a CPU does at somebody's request: a work item, a call from another CPU, a
 * timer, a packet. Events show the request, perhaps long before and elsewhere, and then the work.
 */
#ifndef WL_STATE_ERRANDS_H
#define WL_STATE_ERRANDS_H

#include "state/calls.h"
#include "state/tasks.h"

struct wl_asker {
	const struct wl_task *task;
	const struct wl_path *path; /* from where it asked, or NULL */
};

enum wl_errand_kind {
	WL_NO_ERRAND,
	WL_WORK_ITEM,
	WL_CROSS_CALL,
	WL_STOP_MACHINE,
	WL_PACKETS,
	WL_TIMERS,
};

struct wl_errand {
	enum wl_errand_kind kind;
	unsigned int count;		    /* of the timers that this handler has run */
	const struct wl_function *function; /* or NULL */
	const struct wl_asker *asker;	    /* NULL for a device, or a task before the trace */
	uint64_t start_ns;		    /* of a timer's callback; 0 once that has ended */
};

/* What a task is about in its own context, whether it runs or sleeps. */
struct wl_business {
	struct wl_errand errand;
	uint64_t roles;	   /* that its stack would show, by the events that enter and leave them */
	uint64_t fault_ns; /* its last page fault, which has no event at its end; or 0 */
};

/* The request to a disk whose end last woke a task, or woke the task that woke it. */
struct wl_disk_wait {
	uint64_t device;
	uint64_t done_ns; /* 0 for none */
	bool direct;
};

/* Zeroed memory, but for @tracker, has seen nothing. */
struct wl_errands {
	const struct wl_tracker *tracker;
	struct wl_map cpus, tasks;
	struct wl_map requests; /* the askers of those that are pending */
	struct wl_pool askers;
	struct wl_arena arena;
};

/* These begin or end something, so an interval ends at them. */
#define WL_ERRAND_KINDS                                                                  \
	(WL_KIND(WL_CROSS_CALL_ENTRY) | WL_KIND(WL_WORK_ENTRY) | WL_KIND(WL_WORK_EXIT) | \
	 WL_KIND(WL_RECLAIM_ENTRY) | WL_KIND(WL_RECLAIM_EXIT) | WL_KIND(WL_PAGE_FAULT))
#define WL_REQUEST_KINDS                                                                   \
	(WL_KIND(WL_TIMER_START) | WL_KIND(WL_WORK_QUEUED) | WL_KIND(WL_CROSS_CALL_SENT) | \
	 WL_KIND(WL_SOFTIRQ_RAISE) | WL_KIND(WL_PRINTK))
/* An entry counts only where an earlier pass has seen that the trace has such exits. */
#define WL_ERRAND_EXIT_KINDS \
	(WL_KIND(WL_RECLAIM_EXIT) | WL_KIND(WL_LOCK_EXIT) | WL_KIND(WL_MMAP_LOCK_EXIT))
/* It needs these from the trace's start, and the rest only around a window. */
#define WL_LASTING_KINDS                                                    \
	(WL_REQUEST_KINDS | WL_ERRAND_EXIT_KINDS | WL_KIND(WL_WORK_ENTRY) | \
	 WL_KIND(WL_WORK_EXIT) | WL_KIND(WL_RECLAIM_ENTRY))

/*
 * Takes @event of @task before the tracker does. @path is where that is, for a request or the
 * stack that follows one; it may be NULL. Returns 0 or -ENOMEM.
 */
int wl_errands_feed(struct wl_errands *errands, const struct wl_event *event,
		    const struct wl_task *task, const struct wl_path *path);
/* Whether the last event on @cpu was a request, whose stack may follow. */
bool wl_errands_await_stack(const struct wl_errands *errands, int cpu);
/* From here on, it gets only WL_LASTING_KINDS for a while. */
void wl_errands_skip(struct wl_errands *errands);
/* After lost events. The askers stay valid. */
void wl_errands_forget(struct wl_errands *errands);
void wl_errands_free(struct wl_errands *errands);

/* Of @task, which may be NULL, on @cpu; or of the handler that runs over it. */
struct wl_business wl_business_of(const struct wl_errands *errands, const struct wl_task *task,
				  int cpu, enum wl_context context);
struct wl_disk_wait wl_disk_wait_of(const struct wl_errands *errands, int tid);
/* Who logged the kernel log's last line, or NULL. */
const struct wl_asker *wl_last_printer(const struct wl_errands *errands);

#endif
