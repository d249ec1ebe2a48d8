/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What programs mean by the lines that they write to trace_marker. */
#ifndef WL_MODEL_MARKERS_H
#define WL_MODEL_MARKERS_H

#include "base/util.h"

enum wl_marker_kind {
	WL_MARKS_TROUBLE, /* any text but the following */
	WL_MARKS_LATENCY, /* cyclictest's or jitterdebugger's report of one */
	WL_MARKS_BEGIN,	  /* B|PID|NAME */
	WL_MARKS_END,	  /* E, or E|PID */
	WL_MARKS_OTHER,	  /* a counter, or another of atrace's and Perfetto's forms */
};

struct wl_marker {
	enum wl_marker_kind kind;
	const char *name; /* of WL_MARKS_BEGIN; not terminated */
	size_t name_length;
	uint64_t latency; /* in microseconds, or in nanoseconds */
};

struct wl_marker wl_marker_read(const char *text, size_t length);

/* Whether it is part of a program's ordinary running, and so ends no cycle and no recording. */
static inline bool wl_marker_is_annotation(const char *text, size_t length)
{
	return wl_marker_read(text, length).kind >= WL_MARKS_BEGIN;
}

#endif
