/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An open trace: its source of events, and what its files say beside the events. */
#ifndef WL_MODEL_TRACE_H
#define WL_MODEL_TRACE_H

#include "base/intern.h"
#include "base/vec.h"
#include "model/source.h"
#include "model/symbols.h"

/* Keys of the facts that a recording holds. Those marked "many" may repeat. */
#define WL_FACT_VERSION "version" /* of the recording format */
#define WL_FACT_TASK "task"	  /* many: each --task */
#define WL_FACT_TID "tid"	  /* many: COMMAND, or a watched thread; descendants count too */
#define WL_FACT_PID "pid"	  /* many: each --pid, in the initial pid namespace */
#define WL_FACT_CGROUP "cgroup"	  /* many: each --cgroup */
#define WL_FACT_RT "rt"		  /* "1" if recorded with --rt */
#define WL_FACT_ANY_PRIORITY "any_priority" /* "1" if recorded with --any-priority */
#define WL_FACT_CYCLES "cycles"		    /* "1" if recorded with --cycles */
#define WL_FACT_SPAN "span"		    /* the glob of --span */
#define WL_FACT_CHAIN "chain"		    /* "1" if recorded with --chain */
#define WL_FACT_RECORDER_TID "recorder_tid" /* many: the recorder's own threads */
#define WL_FACT_DETAIL "detail"		    /* events, late, calls or graph */
#define WL_FACT_GATE "gate"	 /* with late: what was recorded only in windows, all or calls */
#define WL_FACT_GRACE "grace_ns" /* with late: how long after a task was due its window opened */
#define WL_FACT_WAITS "waits"	 /* many: a line of the watcher's stats; see state/counted.h */
#define WL_FACT_MECHANISM "mechanism" /* function:function_call, function or function_graph */
#define WL_FACT_FUNCTIONS "functions" /* many: each --functions */
#define WL_FACT_BLOCKED "blocked"     /* "1" if recorded with --blocked */
#define WL_FACT_WALL_OFFSET "wall_offset_ns" /* CLOCK_REALTIME less the trace's clock */
#define WL_FACT_KERNEL "kernel"		     /* uname -r */
#define WL_FACT_PREEMPTION "preemption"	     /* none, voluntary, full, lazy or rt */
#define WL_FACT_TRACER "tracer"		     /* the kernel's, where a file shows which */
#define WL_FACT_CLOCKSOURCE "clocksource"
#define WL_FACT_GOVERNOR "governor"
#define WL_FACT_SETTING "setting"    /* many: "PATH=VALUE", of kernel/settings.h */
#define WL_FACT_COUNTED "counted_ns" /* "FROM:TO": the time that the next two cover */
#define WL_FACT_STEAL "steal_ns"     /* many: "CPU:NS" */
#define WL_FACT_SMIS "smis"
#define WL_FACT_FROZEN_BY "frozen_by" /* threshold, signal or marker */
#define WL_FACT_CAUGHT "caught"	      /* "TID:START_NS:END_NS": the window that it was saved for */
#define WL_FACT_NS_TID "ns_tid"	      /* many: "69:5", a thread's two ids */
#define WL_FACT_THREAD "thread"	      /* many: "70:69", a thread and its process */
#define WL_FACT_IN_CGROUP "in_cgroup" /* many: "69:/a/b"; a thread has its process's by default */
#define WL_FACT_PID_NAMESPACE "pid_namespace" /* "1" if the recorder was in one of its own */

struct wl_fact {
	const char *key, *value;
};

/* A task as results name it. */
struct wl_task_id {
	int tid;	  /* in the initial pid namespace; WL_NO_TID for "no task" */
	int ns_tid;	  /* in the task's own namespace where that differs, else 0 */
	const char *comm; /* these strings last as long as the trace */
	int pid;	  /* its process, in the initial pid namespace; 0 if not known */
	const char *process, *cgroup; /* NULL if not known */
};

struct wl_trace {
	struct wl_source *source;
	struct wl_symbols *symbols;
	bool borrows_symbols;
	struct wl_pool strings;
	struct wl_notes warnings;
	struct wl_notes damage; /* where files broke: the results cover the rest */
	WL_VEC(struct wl_fact) facts;
	struct wl_map comms; /* by thread id, from the file's own table */
	struct wl_map ns_tids, pids, cgroups;

	/* Called now and then during a pass. */
	void (*progress)(const struct wl_trace *trace);

	/* What the passes so far have seen. */
	uint64_t events;
	uint64_t kinds; /* WL_KIND() bits */
	uint64_t first_ns, last_ns;
	bool loss;
	uint64_t lost_events; /* as far as the trace counts them */

	unsigned int passes;
	uint64_t yielded, lost_in_pass;
};

/* An empty trace. Sources fill it as they open, and it closes its @source when it is closed. */
struct wl_trace *wl_trace_new(void);
/* The same, but it uses the symbols of @lender, which outlives it. */
struct wl_trace *wl_trace_beside(const struct wl_trace *lender);
void wl_trace_close(struct wl_trace *trace);

typedef int (*wl_event_fn)(const struct wl_event *event, void *context);

/*
 * One pass. @visit returns 0 to go on, a positive number to stop, or -errno. It sets @error
 * itself, except for -ENOMEM. Returns 0 or -errno.
 */
int wl_trace_walk(struct wl_trace *trace, const struct wl_query *query, wl_event_fn visit,
		  void *context, struct wl_error *error);

/* These return 0 or -ENOMEM. */
int wl_trace_add_fact(struct wl_trace *trace, const char *key, const char *value);
int wl_trace_set_comm(struct wl_trace *trace, int tid, const char *comm, size_t length);
int wl_trace_set_ns_tid(struct wl_trace *trace, int tid, int ns_tid);
/* A process is named after the thread whose id is @pid: give that to wl_trace_set_comm(). */
int wl_trace_set_process(struct wl_trace *trace, int tid, int pid);
/* @path is as in /proc/PID/cgroup, version 2. A thread without one has that of its process. */
int wl_trace_set_cgroup(struct wl_trace *trace, int tid, const char *path);
/* For a reader that runs for ever: drops all of the above for a thread that is gone. */
void wl_trace_forget_task(struct wl_trace *trace, int tid);

/* The first value of @key, or NULL. */
const char *wl_trace_fact(const struct wl_trace *trace, const char *key);
/* Whether @key is "1". */
bool wl_trace_has_flag(const struct wl_trace *trace, const char *key);
/* Whether it was recorded only while a task was late. */
bool wl_trace_is_gated(const struct wl_trace *trace);
/* A recording that waited for a block is about that block. */
bool wl_trace_is_about_block(const struct wl_trace *trace);
/* The name that the file's own table gives, or NULL. Scheduler events know better. */
const char *wl_trace_comm(const struct wl_trace *trace, int tid);
int wl_trace_ns_tid(const struct wl_trace *trace, int tid);
/* Fills in what the file's tables say of @task, but for its name. */
void wl_trace_describe(const struct wl_trace *trace, struct wl_task_id *task);

#endif
