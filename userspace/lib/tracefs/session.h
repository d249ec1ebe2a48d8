/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the kernel records, in an instance of its own. Reading and saving it are separate jobs. */
#ifndef WL_TRACEFS_SESSION_H
#define WL_TRACEFS_SESSION_H

#include "base/vec.h"
#include "decode/page.h"
#include "tracefs/calls.h"

struct wl_session {
	struct wl_trace_options options;
	struct wl_instance instance;
	struct wl_call_tracer calls;
	WL_VEC(int) cpus;	 /* those recorded, ascending */
	size_t page_size;	 /* of the ring buffer */
	struct wl_layout layout; /* the kernel's, which a 32-bit program does not share */
	uint64_t buffer_bytes;	 /* for each CPU */
	const char *preemption;	 /* as WL_FACT_PREEMPTION, or NULL */
	struct wl_notes warnings;
};

/* Sets up everything, with tracing off. wl_session_close() follows either way. */
int wl_session_open(struct wl_session *session, const struct wl_trace_options *options,
		    struct wl_error *error);
/* The calls of the threads @own are left out. */
int wl_session_start(struct wl_session *session, const int *own, size_t own_count,
		     struct wl_error *error);
/* The buffers keep what they hold. */
void wl_session_stop(struct wl_session *session);
/* Leaves tracefs as it was found. Close every reader first. */
int wl_session_close(struct wl_session *session, struct wl_error *error);

/*
 * How long a reader may sleep before the buffers are at risk. Readers never wait on a buffer: the
 * kernel would end that wait with an interrupt on the traced CPU.
 */
uint64_t wl_session_period_ns(const struct wl_session *session);

/* Returns 0 or -errno, which ends the walk. */
typedef int (*wl_format_fn)(const char *system, const char *format, void *context);

/* The format of each event that the buffers can hold, system by system and "ftrace" first. */
int wl_session_formats(const struct wl_session *session, wl_format_fn visit, void *context);

#endif
