/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What stands before an event's own text: the task, the CPU, the flags and the time. */
#ifndef WL_READ_TEXT_COLUMNS_H
#define WL_READ_TEXT_COLUMNS_H

#include "model/event.h"
#include "read/text/span.h"

enum wl_text_layout {
	WL_LAYOUT_NONE,
	WL_LAYOUT_FTRACE,  /* sh-7 [000] d..2. 1.000000: */
	WL_LAYOUT_LATENCY, /* sh-7 0d..2. 41us+: */
	WL_LAYOUT_PERF,	   /* sh 7 [000] 1.000000: */
	WL_LAYOUT_GRAPH,   /* 1.000000 | 0) sh-7 | d..2. | */
	WL_LAYOUT_TICKS,   /* one of those, on a clock that does not count time */
	WL_LAYOUT_UNTIMED, /* function_graph without a time column */
};

struct wl_columns {
	enum wl_text_layout layout;
	uint64_t ts_ns;
	int cpu;
	int tid; /* function_graph may give none */
	int pid; /* its process; 0 if not given */
	uint8_t flags, preempt_count;
	struct span comm;
	bool comm_may_be_cut;
	struct span instance;
	struct span body;
};

/* Returns @columns->layout. */
enum wl_text_layout wl_columns_parse(struct span line, struct wl_columns *columns);

/* Reads function_graph's "0)  sh-7  =>  cat-8" into @from and @to. */
bool wl_columns_parse_switch(struct span line, struct wl_columns *from, struct wl_columns *to);

#endif
