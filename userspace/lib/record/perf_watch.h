/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads perf events of every CPU as one series of records in time order. */
#ifndef WL_RECORD_PERF_WATCH_H
#define WL_RECORD_PERF_WATCH_H

#include <linux/perf_event.h>
#include <pthread.h>

#include "base/vec.h"

/* How every sample begins, and then its tracepoint's record. */
struct wl_watched_sample {
	struct perf_event_header header;
	int32_t pid, tid; /* in the recorder's pid namespace; 0 for a task outside it */
	uint64_t ts_ns;	  /* CLOCK_MONOTONIC */
	uint32_t raw_size;
	uint16_t common_type;
	uint8_t common_flags, common_preempt_count;
	int32_t common_pid; /* in the initial namespace */
};

/* The tracepoint's record, from which the offsets of its format count. */
static inline const char *wl_watched_fields(const struct wl_watched_sample *sample)
{
	return (const char *)sample + offsetof(struct wl_watched_sample, common_type);
}

struct wl_watched_record {
	const struct perf_event_header *header;
	uint64_t ts_ns;
	int cpu;
	bool from_tracepoint; /* else from the ring of wl_perf_watch_tasks() */
};

/* Zeroed memory, with @take set, watches nothing yet. */
struct wl_perf_watch {
	/* Returns 0, or -errno to end the watch. */
	int (*take)(const struct wl_watched_record *record, void *context);
	void *context;
	const uint8_t *cpu_bits; /* where to sample tracepoints; NULL for every CPU */
	bool polled; /* it has no thread, so the kernel need not interrupt anybody to wake one */

	WL_VEC(struct wl_perf_ring) rings;
	WL_VEC(int) joined_fds; /* the tracepoints of a CPU share a ring */
	pthread_t thread;
	bool running;
	int stop_fd;
	_Atomic int tid; /* the thread's */
	int result;
};

/* The functions that return int give 0 or -errno. Sizes are per CPU, and powers of two. */

/* Samples @event, "sched/sched_switch". @attr gives what to add to struct wl_watched_sample. */
int wl_perf_watch_tracepoint(struct wl_perf_watch *watch, const char *event, const char *filter,
			     struct perf_event_attr attr, size_t size);
/* Forks, exits, execs and mapped code, each without delay. */
int wl_perf_watch_tasks(struct wl_perf_watch *watch, size_t size);

/* Takes all that has happened until now. Not while the thread runs. */
int wl_perf_watch_drain(struct wl_perf_watch *watch);
/* Has a thread take the records as they come. */
int wl_perf_watch_start(struct wl_perf_watch *watch);
/* Ends the thread, if any, and takes the last records. */
int wl_perf_watch_stop(struct wl_perf_watch *watch);
void wl_perf_watch_close(struct wl_perf_watch *watch);

#endif
