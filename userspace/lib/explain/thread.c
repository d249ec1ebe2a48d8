// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/thread.h"

#include <errno.h>

static int close_gap(struct wl_thread *thread, enum wl_context context, const struct wl_step *next,
		     struct wl_keep keep)
{
	return wl_gap_close(&thread->gaps[context], &thread->calls, context, next, keep.paths);
}

/* A callback's entry and exit events bound a gap just as its call and return would. */
static int set_callback(struct wl_thread *thread, const struct wl_step *step, uint64_t address,
			struct wl_keep keep)
{
	struct wl_gap *gap = &thread->gaps[step->context];
	int ret = close_gap(thread, step->context, NULL, keep);

	gap->callback = wl_function_at(keep.functions, address);
	return ret;
}

static int end_gaps(struct wl_thread *thread, const struct wl_step *step, struct wl_keep keep)
{
	const struct wl_event *event = step->event;

	if (step->starts_interrupt && set_callback(thread, step, 0, keep))
		return -ENOMEM;
	switch (event->kind) {
	case WL_CALL:
	case WL_RETURN:
		return close_gap(thread, step->context, step, keep);
	case WL_TIMER_ENTRY:
	case WL_CALLBACK_ENTRY:
		return set_callback(thread, step, event->timer.function, keep);
	case WL_IRQS_OFF:
		return set_callback(thread, step, event->irqs.ip, keep);
	case WL_TIMER_EXIT:
	case WL_CALLBACK_EXIT:
	case WL_IRQS_ON:
	case WL_IRQ_EXIT:
	case WL_SOFTIRQ_ENTRY:
	case WL_SOFTIRQ_EXIT:
	case WL_SWITCH:
		return set_callback(thread, step, 0, keep);
	default:
		return 0;
	}
}

int wl_thread_take(struct wl_thread *thread, const struct wl_step *step, struct wl_keep keep)
{
	if (end_gaps(thread, step, keep))
		return -ENOMEM;
	if (wl_plays(step->function, WL_ROLE_IRQ_TO_KERNEL) &&
	    !(step->event->flags & WL_IN_SOFTIRQ))
		thread->gaps[WL_TASK_CONTEXT].in_kernel = true;
	if (wl_plays(step->function, WL_ROLE_THROTTLE))
		thread->throttled = true;
	if (step->event->kind == WL_SWITCH) {
		thread->switch_path = NULL;
		thread->user_stack = (struct wl_user_stack){ 0 };
	}
	return wl_calls_take(&thread->calls, step);
}

/* The first frame from @first outwards that plays any of @roles, or the stack's depth. */
static unsigned int find_frame(const struct wl_stack *stack, unsigned int first, unsigned int roles,
			       struct wl_keep keep)
{
	while (first < stack->depth &&
	       !wl_plays(wl_function_at(keep.functions, stack->ips[first]), roles))
		first++;
	return first;
}

/* The path of the frames from @first to before @end. */
static const struct wl_path *path_of(const struct wl_stack *stack, unsigned int first,
				     unsigned int end, struct wl_keep keep)
{
	const struct wl_path *path = NULL;

	for (end = WL_MIN(end, first + WL_MAX_PATH_DEPTH); end-- > first;) {
		const struct wl_function *function =
			wl_function_at(keep.functions, stack->ips[end]);

		/* function_graph puts its own return address into the stacks that it traces. */
		if (function && !(function->roles & WL_ROLE_TRAMPOLINE))
			path = wl_path_to(keep.paths, path, function);
	}
	return path;
}

int wl_thread_take_stack(struct wl_thread *thread, const struct wl_event *event, bool at_switch,
			 struct wl_keep keep)
{
	const struct wl_stack *stack = &event->stack;
	unsigned int first = find_frame(stack, 0, WL_ROLE_IRQ_STUB, keep) + 1, end;
	struct wl_sample sample = { .ts_ns = event->ts_ns };
	enum wl_context context = WL_TASK_CONTEXT;

	if (at_switch) {
		first = find_frame(stack, 0, WL_ROLE_SCHEDULE, keep);
		thread->switch_path =
			path_of(stack, first < stack->depth ? first : 0, stack->depth, keep);
		return 0;
	}
	if (first > stack->depth)
		return 0;
	end = find_frame(stack, first, WL_ROLE_SOFTIRQ_LOOP | WL_ROLE_IRQ_STUB, keep);
	if (end < stack->depth) {
		/* It found another interrupt's way out, or the softirqs that run there. */
		if (!wl_plays(wl_function_at(keep.functions, stack->ips[end++]),
			      WL_ROLE_SOFTIRQ_LOOP))
			return 0;
		context = WL_SOFTIRQ_CONTEXT;
	}
	sample.path = path_of(stack, first, end, keep);
	return wl_gap_add_sample(&thread->gaps[context], sample);
}

int wl_thread_take_user_stack(struct wl_thread *thread, const struct wl_user_stack *stack,
			      struct wl_pool *pool)
{
	struct wl_user_frame frames[WL_MAX_PATH_DEPTH];
	unsigned int depth = WL_MIN(stack->depth, WL_MAX_PATH_DEPTH);

	for (unsigned int i = 0; i < depth; i++) {
		const struct wl_user_frame *frame = &stack->frames[i];

		frames[i].function = wl_intern_string(pool, frame->function);
		frames[i].location =
			frame->location ? wl_intern_string(pool, frame->location) : NULL;
		if (!frames[i].function)
			return -ENOMEM;
	}
	thread->user_stack.frames = wl_intern(pool, frames, depth * sizeof(frames[0]));
	thread->user_stack.depth = thread->user_stack.frames ? depth : 0;
	return thread->user_stack.frames ? 0 : -ENOMEM;
}

int wl_thread_end(struct wl_thread *thread, struct wl_keep keep)
{
	int ret = 0;

	for (int context = 0; context < WL_CONTEXTS; context++) {
		if (close_gap(thread, context, NULL, keep))
			ret = -ENOMEM;
		wl_gap_free(&thread->gaps[context]);
	}
	wl_calls_free(&thread->calls);
	thread->task->data = NULL;
	free(thread);
	return ret;
}

const struct wl_path *wl_thread_sleep_path(const struct wl_thread *thread, struct wl_keep keep)
{
	const struct wl_call_stack *stack = &thread->calls.stacks[WL_TASK_CONTEXT];
	const struct wl_path *path = thread->switch_path;

	while (path && path->function->roles & WL_ROLE_SCHEDULE)
		path = path->caller;
	return path ? path :
		      wl_stack_path(stack, wl_stack_outside(stack, WL_ROLE_SCHEDULE), keep.paths);
}
