/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints the selected events of a stream to standard output, a line each, as text or JSON. */
#ifndef CLI_PRINTER_H
#define CLI_PRINTER_H

#include "state/select.h"
#include "support/options.h"

struct printer_options {
	bool json;
	uint64_t from_ns, to_ns; /* inclusive; @to_ns is WL_UNKNOWN for no end */
	struct cpu_list cpus;
	struct words events; /* globs of "system:name", or of the name alone */
};

/* Whether --event selects events of this name. */
bool printer_wants_name(const struct printer_options *options, const char *name);

struct printer;

/* All three outlive it. Fields come from @trace's source. NULL when out of memory. */
struct printer *printer_new(const struct printer_options *options, struct wl_trace *trace,
			    struct wl_selection *tasks);

/*
 * A wl_event_fn whose context is the printer. Give it every event: it selects, and it learns
 * task names from those that it leaves out. An event older than one before it is marked as late.
 * Returns 0, -ENOMEM, or 1 once standard output has failed.
 */
int printer_event(const struct wl_event *event, void *context);

/* Writes out what is buffered. Returns 0, or 1 once standard output has failed. */
int printer_flush(struct printer *printer);
/* Warns, through the trace, of globs that matched nothing. */
void printer_add_warnings(const struct printer *printer);
/* The trace knows better of this task's process or cgroup. */
void printer_reconsider(struct printer *printer, int tid);
void printer_free(struct printer *printer);

#endif
