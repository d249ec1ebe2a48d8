/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the kernel records, in an instance of its own. Reading and saving it are separate jobs. */
#ifndef WL_CAPTURE_SESSION_H
#define WL_CAPTURE_SESSION_H

#include "base/vec.h"
#include "capture/instance.h"

enum wl_detail {
	WL_DETAIL_EVENTS,
	WL_DETAIL_CALLS,
	WL_DETAIL_GRAPH,
};

/* What it points to must outlive the session. */
struct wl_session_options {
	enum wl_detail detail;
	const char *const *functions; /* globs that narrow the calls */
	size_t function_count;
	const uint8_t *cpu_bits; /* WL_MAX_CPUS bits, or NULL for every CPU */
	uint64_t buffer_bytes;	 /* for each CPU; 0 chooses by @detail and the machine's memory */
	bool sleep_stacks;	 /* a kernel stack at each sched_switch that sleeps */
	bool waker_stacks;	 /* and one at each sched_waking */
};

struct wl_session {
	struct wl_session_options options;
	struct wl_instance instance;
	WL_VEC(int) cpus;	   /* those recorded, ascending */
	WL_VEC(int) recorder_tids; /* their calls are left out; add to it before the start */
	size_t page_size;	   /* of the ring buffer */
	const char *mechanism;	   /* as WL_FACT_MECHANISM; NULL without calls */
	bool stopped;		   /* at least once */
	struct wl_notes warnings;
};

/* Sets up everything, with tracing off. wl_session_close() follows either way. */
int wl_session_open(struct wl_session *session, const struct wl_session_options *options,
		    struct wl_error *error);
int wl_session_start(struct wl_session *session, struct wl_error *error);
/* The buffers keep what they hold, and the session may be started again. */
void wl_session_stop(struct wl_session *session);
/* Leaves tracefs as it was found. Close every reader first. */
int wl_session_close(struct wl_session *session, struct wl_error *error);

/* Returns 0 or -errno, which ends the walk. */
typedef int (*wl_format_fn)(const char *system, const char *format, void *context);

/* The format of each event that the buffers can hold, system by system and "ftrace" first. */
int wl_session_formats(const struct wl_session *session, wl_format_fn visit, void *context);

/* Refuses a glob that tracefs or a filter could read as anything more. */
int wl_check_function_glob(const char *glob, struct wl_error *error);

#endif
