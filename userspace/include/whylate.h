/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * libwhylate: finds the worst delays in a kernel trace, and what caused them.
 *
 * Times are nanoseconds on the trace's clock. Strings are the trace's own bytes, which need not be
 * printable. Every pointer lasts until its report is freed. Later versions add members at the end
 * of these structs, so never allocate or index those that the library returns.
 */
#ifndef WHYLATE_H
#define WHYLATE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

struct whylate_report;

/* Zero is the default of every member but @size. */
struct whylate_options {
	size_t size;	  /* sizeof(struct whylate_options) */
	const char *task; /* a thread id, name or glob; by default, those recorded for, or all */
	const char *kallsyms; /* a file of symbols, for a trace that has none */
	unsigned int top;     /* how many windows at most; by default 1 */
	unsigned int flags;
	const char *
		span; /* rank the spans, marked by B|PID|NAME and E, whose name matches this glob */
	uint64_t from_ns, to_ns; /* in place of any ranking, this stretch of the one task's life */
	const char *cgroup;	 /* also the tasks in or below the cgroups that match this glob */
	int pid;		 /* also the threads of this process */
	int reserved;		 /* 0 */
};

/* Rank waits for locks and devices too. */
#define WHYLATE_BLOCKED (1u << 0)
/* Rank whole cycles, from due to the next rest. */
#define WHYLATE_CYCLES (1u << 1)
/* Begin a window with the tasks that led to its wake-up. */
#define WHYLATE_CHAIN (1u << 2)
/* Count a task only while it has a real-time or deadline policy. */
#define WHYLATE_RT (1u << 3)
/* Do not rank real-time threads before the others that a name, process or cgroup chooses. */
#define WHYLATE_ANY_PRIORITY (1u << 4)

/* From when a task was due until it ran, or what @kind says. */
struct whylate_window {
	uint64_t start_ns, runnable_ns, end_ns;
	const char *comm;
	int tid;
	int cpu;
	const char *kind;    /* "delay", "block", "cycle" or "span" */
	uint64_t typical_ns; /* of a cycle or a span: the median one's length; else 0 */
};

struct whylate_cause {
	const char *name; /* "preempt-off", "hardirq"...; the list may grow */
	const char *what; /* the interrupt, softirq or timer, or NULL */
	const char *comm; /* who had the CPU; NULL, with a @tid of -1, for no task */
	int tid;
	uint64_t ns;
	uint64_t typical_ns;	 /* its time in the median cycle or span */
	const char *function;	 /* the innermost that holds half of it with its callees, or NULL */
	const char *reason;	 /* the root cause, such as "cgroup-quota", or NULL */
	const char *remedy;	 /* a sentence, or NULL */
	const char *origin_comm; /* who set it off; NULL, with an @origin_tid of -1, for no task */
	int origin_tid;
	bool inferred; /* it was reached by ruling others out */
};

struct whylate_function {
	const char *name;
	uint64_t self_ns, calls;
	bool certain; /* if not, the time may belong to a function near it */
};

/*
 * Reads the trace at @path, in any format. @options may be NULL. Returns 0 and sets @report, or
 * returns a negative errno and writes the reason to @message, which has room for @message_size
 * bytes. Threads may read one report together, but must not call this at the same time.
 */
int whylate_explain(const char *path, const struct whylate_options *options,
		    struct whylate_report **report, char *message, size_t message_size);
void whylate_free(struct whylate_report *report);

/* These return NULL past the last item. All lists run from the largest. */
const struct whylate_window *whylate_window_at(const struct whylate_report *report, size_t index);
const struct whylate_cause *whylate_cause_at(const struct whylate_window *window, size_t index);
const struct whylate_function *whylate_function_at(const struct whylate_window *window,
						   size_t index);
const char *whylate_warning_at(const struct whylate_report *report, size_t index);

/* False if the file is damaged or events were lost: a worse window may be missing. */
bool whylate_is_complete(const struct whylate_report *report);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
