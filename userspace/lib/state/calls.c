// SPDX-License-Identifier: LGPL-2.1-or-later
#include "state/calls.h"

#include <errno.h>
#include <string.h>

/* Stale frames pile up where callers are not traced. Past this, the oldest half is dropped. */
#define MAX_FRAMES 128

size_t wl_stack_find(const struct wl_call_stack *stack, const struct wl_function *function)
{
	size_t count = stack->frames.count;

	while (count && stack->frames.items[count - 1].function != function)
		count--;
	return count;
}

size_t wl_stack_outside(const struct wl_call_stack *stack, uint64_t roles)
{
	size_t outside = stack->frames.count;

	for (size_t i = outside; i--;) {
		const struct wl_frame *frame = &stack->frames.items[i];

		if (frame->function->roles & roles)
			outside = i;
		if (frame->root)
			break;
	}
	return outside;
}

bool wl_stack_leaves_kernel(const struct wl_call_stack *stack, size_t count)
{
	while (count--) {
		const struct wl_frame *frame = &stack->frames.items[count];

		if (frame->function->roles & (WL_ROLE_USER_EXIT | WL_ROLE_EXIT_WORK))
			return frame->function->roles & WL_ROLE_USER_EXIT;
		if (frame->root)
			break;
	}
	return false;
}

const struct wl_path *wl_stack_path(const struct wl_call_stack *stack, size_t count,
				    struct wl_paths *paths)
{
	const struct wl_path *path = NULL;
	size_t first = count ? count - 1 : 0;

	while (first && !stack->frames.items[first].root)
		first--;
	for (size_t i = first; i < count; i++)
		path = wl_path_to(paths, path, stack->frames.items[i].function);
	return path;
}

/* The code on an interrupt's way in and out runs with the counts of what it interrupted. */
static bool is_glue(const struct wl_calls *calls, const struct wl_step *step)
{
	const struct wl_call_stack *stack = &calls->stacks[WL_HARDIRQ_CONTEXT];

	/* The same code goes on to do the task's work for user mode, with interrupts back on. */
	if (wl_plays(step->function, WL_ROLE_SCHEDULE | WL_ROLE_USER_EXIT | WL_ROLE_EXIT_WORK) ||
	    (step->event->kind == WL_CALL &&
	     (step->event->flags & (WL_HAS_FLAGS | WL_IN_IRQS_OFF)) == WL_HAS_FLAGS))
		return false;
	if (wl_plays(step->function, WL_ROLE_IRQ_GLUE) || wl_plays(step->parent, WL_ROLE_IRQ_GLUE))
		return true;
	if (!calls->in_glue || !stack->frames.count)
		return false;
	if (step->event->call.depth >= 0)
		return step->event->call.depth >= stack->frames.items[0].graph_depth;
	/* Linux 7.3 sets the clock on the way out, through calls that --detail late leaves out. */
	return wl_plays(step->parent, WL_ROLE_SETS_CLOCK) ||
	       (step->parent && wl_stack_find(stack, step->parent));
}

static enum wl_context context_of(const struct wl_calls *calls, const struct wl_step *step)
{
	const struct wl_event *event = step->event;
	bool is_call = WL_KIND(event->kind) & WL_CALL_KINDS;

	if (event->flags & (WL_IN_HARDIRQ | WL_IN_NMI) || event->kind == WL_IRQ_ENTRY ||
	    event->kind == WL_IRQ_EXIT || wl_plays(step->function, WL_ROLE_IRQ_START))
		return WL_HARDIRQ_CONTEXT;
	if (event->kind == WL_SOFTIRQ_ENTRY || event->kind == WL_SOFTIRQ_EXIT)
		return WL_SOFTIRQ_CONTEXT;
	/* On PREEMPT_RT a softirq can be switched out. */
	if (event->flags & WL_IN_SOFTIRQ && !wl_plays(step->parent, WL_ROLE_IRQ_GLUE))
		return WL_SOFTIRQ_CONTEXT;
	return is_call && is_glue(calls, step) ? WL_HARDIRQ_CONTEXT : WL_TASK_CONTEXT;
}

void wl_calls_read(const struct wl_calls *calls, struct wl_functions *functions,
		   const struct wl_event *event, struct wl_step *step)
{
	*step = (struct wl_step){ .event = event };
	if (WL_KIND(event->kind) & WL_CALL_KINDS) {
		step->function = wl_function_at(functions, event->call.ip);
		if (event->kind == WL_CALL)
			step->parent = wl_function_at(functions, event->call.parent_ip);
	}
	step->context = context_of(calls, step);
	step->starts_interrupt =
		(event->kind == WL_CALL && wl_plays(step->function, WL_ROLE_IRQ_START)) ||
		(step->context == WL_HARDIRQ_CONTEXT && calls->context != WL_HARDIRQ_CONTEXT &&
		 !calls->in_glue && event->kind != WL_RETURN &&
		 !wl_plays(step->parent, WL_ROLE_IRQ_GLUE));
}

static int push(struct wl_call_stack *stack, struct wl_frame frame)
{
	struct wl_frame *slot;

	if (stack->frames.count == MAX_FRAMES) {
		stack->frames.count = MAX_FRAMES / 2;
		memmove(stack->frames.items, stack->frames.items + MAX_FRAMES / 2,
			MAX_FRAMES / 2 * sizeof(frame));
	}
	slot = wl_vec_add(&stack->frames);
	if (!slot)
		return -ENOMEM;
	*slot = frame;
	return 0;
}

/* function_graph counts depth through all contexts. */
static int take_graph(struct wl_calls *calls, const struct wl_step *step, struct wl_frame frame)
{
	struct wl_call_stack *stack = &calls->stacks[step->context];
	int depth = step->event->call.depth;

	for (struct wl_call_stack *each = calls->stacks; each < calls->stacks + WL_CONTEXTS; each++)
		while (each->frames.count &&
		       each->frames.items[each->frames.count - 1].graph_depth >= depth)
			each->frames.count--;
	calls->graph = true;
	calls->graph_depth = depth + (step->event->kind == WL_CALL && depth < INT32_MAX);
	if (step->event->kind == WL_RETURN || !frame.function)
		return 0;
	frame.root = stack->frames.count &&
		     stack->frames.items[stack->frames.count - 1].graph_depth != depth - 1;
	return push(stack, frame);
}

/*
 * Who called a function that is not traced is open, except in the scheduler: schedule() calls
 * __schedule(), which calls all that runs until it turns interrupts back on. Returns the frames up
 * to that caller, or 0.
 */
static size_t caller_in_scheduler(const struct wl_call_stack *stack,
				  const struct wl_function *untraced, bool irqs_off)
{
	size_t count = stack->frames.count;

	if (wl_stack_outside(stack, WL_ROLE_SCHEDULE) == count ||
	    wl_stack_outside(stack, WL_ROLE_ENABLES_IRQS) < count ||
	    !(irqs_off || untraced->roles & WL_ROLE_SCHEDULE))
		return 0;
	while (!(stack->frames.items[count - 1].function->roles & WL_ROLE_SCHEDULE))
		count--;
	return count;
}

/* Without returns, a call shows that every frame inside its parent has ended. */
static int take_call(struct wl_call_stack *stack, const struct wl_step *step, struct wl_frame frame)
{
	const struct wl_function *parent = step->parent;
	struct wl_frame implied = frame;
	size_t count = wl_stack_find(stack, parent);

	if (wl_plays(parent, WL_ROLE_KERNEL_ENTRY) ||
	    (!count && wl_plays(parent, WL_ROLE_USER_EXIT)))
		stack->frames.count = count = 0;
	if (count) {
		stack->frames.count = count;
		return push(stack, frame);
	}
	/* An interrupt's way out calls the scheduler on top of the code that it interrupted. */
	frame.root = !parent || parent->roles & WL_ROLE_IRQ_GLUE;
	if (frame.root && (!parent || step->context == WL_TASK_CONTEXT))
		return push(stack, frame);
	count = caller_in_scheduler(stack, parent, frame.irqs_off);
	if (count)
		stack->frames.count = count;
	frame.root = false;
	implied.function = parent;
	implied.implied = true;
	implied.root = !count;
	implied.irqs_off = false;
	return push(stack, implied) ? -ENOMEM : push(stack, frame);
}

int wl_calls_take(struct wl_calls *calls, const struct wl_step *step)
{
	const struct wl_event *event = step->event;
	struct wl_call_stack *stack = &calls->stacks[step->context];
	struct wl_frame frame = { .function = step->function,
				  .irqs_off = event->flags & WL_IN_IRQS_OFF };

	if (step->starts_interrupt || (event->kind == WL_SOFTIRQ_ENTRY && !calls->graph))
		stack->frames.count = 0;
	calls->context = step->context;
	if (!(WL_KIND(event->kind) & WL_CALL_KINDS))
		return 0;
	if (step->context != WL_SOFTIRQ_CONTEXT)
		calls->in_glue = step->context == WL_HARDIRQ_CONTEXT &&
				 (!(event->flags & WL_IN_HARDIRQ) ||
				  wl_plays(step->function, WL_ROLE_IRQ_GLUE));
	frame.graph_depth = event->call.depth;
	if (event->call.depth >= 0)
		return take_graph(calls, step, frame);
	return event->kind == WL_CALL && frame.function ? take_call(stack, step, frame) : 0;
}

void wl_calls_free(struct wl_calls *calls)
{
	for (int context = 0; context < WL_CONTEXTS; context++)
		wl_vec_free(&calls->stacks[context].frames);
	*calls = (struct wl_calls){ 0 };
}
