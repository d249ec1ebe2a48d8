/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Rebuilds one task's call stacks, a stack for each context, from calls and returns. */
#ifndef WL_STATE_CALLS_H
#define WL_STATE_CALLS_H

#include "state/paths.h"

enum wl_context {
	WL_TASK_CONTEXT,
	WL_SOFTIRQ_CONTEXT,
	WL_HARDIRQ_CONTEXT,
	WL_CONTEXTS
};

struct wl_frame {
	const struct wl_function *function;
	int graph_depth; /* -1 where returns are not traced */
	bool root;	 /* the frame below it is not known to be its caller */
	bool implied;	 /* known only as another call's parent */
	bool irqs_off;	 /* at its entry */
};

struct wl_call_stack {
	WL_VEC(struct wl_frame) frames;
};

/* Zeroed memory is a task of which nothing is known. */
struct wl_calls {
	struct wl_call_stack stacks[WL_CONTEXTS];
	enum wl_context context; /* of the last event */
	bool in_glue; /* between an interrupt's stub and its handler, on the way in or out */
	bool graph;
	int graph_depth; /* how many traced functions have been entered and not left */
};

/* An event as the stacks see it. */
struct wl_step {
	const struct wl_event *event;
	const struct wl_function *function, *parent; /* of a call or return; either may be NULL */
	enum wl_context context;
	bool starts_interrupt;
};

/* Works out the step that @event is, of any kind, without taking it. */
void wl_calls_read(const struct wl_calls *calls, struct wl_functions *functions,
		   const struct wl_event *event, struct wl_step *step);
/* Returns 0 or -ENOMEM. */
int wl_calls_take(struct wl_calls *calls, const struct wl_step *step);
void wl_calls_free(struct wl_calls *calls);

/* How many frames there are up to and with the innermost one of @function; 0 if none is. */
size_t wl_stack_find(const struct wl_call_stack *stack, const struct wl_function *function);
/* How many frames lie outside the outermost one of the path that plays any of @roles; else all. */
size_t wl_stack_outside(const struct wl_call_stack *stack, uint64_t roles);
/* Whether the lowest @count frames show the kernel on its last steps to user mode. */
bool wl_stack_leaves_kernel(const struct wl_call_stack *stack, size_t count);
/* The path of the lowest @count frames. NULL for none, and when out of memory. */
const struct wl_path *wl_stack_path(const struct wl_call_stack *stack, size_t count,
				    struct wl_paths *paths);

#endif
