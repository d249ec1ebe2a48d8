/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Function calls: from function:function_call where the kernel has it, else from a tracer. */
#ifndef WL_TRACEFS_CALLS_H
#define WL_TRACEFS_CALLS_H

#include <stdio.h>

#include "tracefs/files.h"
#include "tracefs/options.h"

#define WL_CALL_EVENT_PATH "function/function_call"

/* The caller sets the first two. */
struct wl_call_tracer {
	const struct wl_instance *instance;
	const struct wl_trace_options *options;
	const char *mechanism; /* as WL_FACT_MECHANISM; NULL without calls */
};

/* Sets @mechanism, or fails if this kernel has none for the detail. */
int wl_choose_calls(struct wl_call_tracer *tracer, struct wl_error *error);
int wl_prepare_calls(const struct wl_call_tracer *tracer, struct wl_error *error);
/* The calls of the threads @own are left out. */
int wl_enable_calls(const struct wl_call_tracer *tracer, const int *own, size_t own_count,
		    struct wl_error *error);
void wl_disable_calls(const struct wl_call_tracer *tracer);

/* A setting of the whole machine that silently hides calls from every instance. */
struct wl_obstacle {
	const char *effect, *remedy;
};

/* The next one from *@position, or NULL. Position 0 hides all calls, the later ones a graph's. */
const struct wl_obstacle *wl_next_obstacle(enum wl_detail detail, size_t *position);

/* Refuses a glob that tracefs or a filter could read as anything more. */
int wl_check_function_glob(const char *glob, struct wl_error *error);
/* The same, and refuses globs that are too long together for one filter. */
int wl_check_function_globs(const char *const *globs, size_t count, struct wl_error *error);
/* The kernel accepts a list if any of it matches, so a typing error needs a try of its own. */
int wl_try_function_globs(const struct wl_instance *instance, const char *const *globs,
			  size_t count, struct wl_error *error);
int wl_fail_no_function(const char *glob, struct wl_error *error);
/* The predicate of function:function_call that matches any of @globs. */
void wl_print_function_filter(FILE *out, const char *const *globs, size_t count);

#endif
