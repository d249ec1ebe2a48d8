// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/stacks.h"

#include <errno.h>
#include <string.h>

#include "base/text.h"

static const struct wl_function *frame_at(const struct wl_stack *stack, unsigned int index,
					  const struct wl_common *common)
{
	return index < stack->depth ? wl_function_at(common->functions, stack->ips[index]) : NULL;
}

/* The first frame from @first outwards that plays any of @roles, or the stack's depth. */
static unsigned int find_frame(const struct wl_stack *stack, unsigned int first, uint64_t roles,
			       const struct wl_common *common)
{
	while (first < stack->depth && !wl_plays(frame_at(stack, first, common), roles))
		first++;
	return first;
}

/* The path of the frames from @first to before @end. */
static const struct wl_path *path_of(const struct wl_stack *stack, unsigned int first,
				     unsigned int end, const struct wl_common *common)
{
	const struct wl_path *path = NULL;

	for (end = WL_MIN(end, first + WL_MAX_PATH_DEPTH); end-- > first;) {
		const struct wl_function *function = frame_at(stack, end, common);

		/* function_graph puts its own return address into the stacks that it traces. */
		if (function && !(function->roles & WL_ROLE_TRAMPOLINE))
			path = wl_path_to(common->paths, path, function);
	}
	return path;
}

const struct wl_path *wl_event_path(const struct wl_stack *stack, const struct wl_common *common)
{
	unsigned int first = 0;

	while (wl_plays(frame_at(stack, first, common), WL_ROLE_TRACEPOINT))
		first++;
	return path_of(stack, first, stack->depth, common);
}

/* perf's samples of time begin at the code that they interrupted. */
static bool is_time_sample(const struct wl_event *event)
{
	return event->kind == WL_OTHER &&
	       (wl_starts_with(event->name, "cpu-clock") ||
		wl_starts_with(event->name, "task-clock") ||
		wl_starts_with(event->name, "cycles") || wl_starts_with(event->name, "cpu-cycles"));
}

/* The frames from @first outwards are the code that an interrupt found. */
static int take_sample(struct wl_thread *thread, const struct wl_event *event, unsigned int first,
		       const struct wl_common *common)
{
	const struct wl_stack *stack = &event->stack;
	unsigned int end =
		find_frame(stack, first, WL_ROLE_SOFTIRQ_LOOP | WL_ROLE_IRQ_GLUE, common);
	struct wl_sample sample = { .ts_ns = event->ts_ns, .by_nmi = event->flags & WL_IN_NMI };
	bool in_softirq = wl_plays(frame_at(stack, end, common), WL_ROLE_SOFTIRQ_LOOP);

	/* It found another interrupt's way out, which is the task's only where that does its work.
	 */
	if (end < stack->depth && !in_softirq &&
	    find_frame(stack, first, WL_ROLE_EXIT_WORK, common) > end)
		return 0;
	sample.path = path_of(stack, first, end + in_softirq, common);
	/* An unlock lets interrupts in just before it gives up its own count. */
	sample.locked =
		!sample.by_nmi && sample.path && !is_time_sample(event) &&
		thread->preempt_count > wl_plays(sample.path->function, WL_ROLE_ENABLES_IRQS);
	return wl_thread_add_sample(thread, in_softirq ? WL_SOFTIRQ_CONTEXT : WL_TASK_CONTEXT,
				    sample);
}

int wl_take_sampled_stack(struct wl_thread *thread, const struct wl_event *event, bool by_nmi,
			  const struct wl_common *common)
{
	const struct wl_stack *stack = &event->stack;
	enum wl_context context = event->flags & WL_IN_HARDIRQ ? WL_HARDIRQ_CONTEXT :
				  event->flags & WL_IN_SOFTIRQ ? WL_SOFTIRQ_CONTEXT :
								 WL_TASK_CONTEXT;
	uint64_t outermost =
		context == WL_SOFTIRQ_CONTEXT ? WL_ROLE_SOFTIRQ_LOOP : WL_ROLE_IRQ_GLUE;
	unsigned int first = 0, end = stack->depth;

	if (context != WL_TASK_CONTEXT)
		end = WL_MIN(find_frame(stack, 0, outermost, common) + 1, end);
	/* It may have found the tracer at work, for the function below. */
	for (unsigned int i = 0; i < end; i++)
		if (wl_plays(frame_at(stack, i, common), WL_ROLE_TRACEPOINT))
			first = i + 1;
	if (first == end)
		return 0;
	return wl_thread_add_sample(thread, context,
				    (struct wl_sample){ .ts_ns = event->ts_ns,
							.path = path_of(stack, first, end, common),
							.by_nmi = by_nmi });
}

static int take_user_sample(struct wl_thread *thread, const struct wl_event *event,
			    const struct wl_common *common)
{
	const struct wl_user_stack *stack = &event->user_stack;
	struct wl_sample sample = { .ts_ns = event->ts_ns };

	for (unsigned int i = WL_MIN(stack->depth, WL_MAX_PATH_DEPTH); i--;) {
		/* Lines tell the innermost frames apart; the time of a caller is all of its lines'.
		 */
		struct wl_user_frame frame = { stack->frames[i].function, NULL };
		const struct wl_function *function = wl_user_function(common->functions, &frame);

		if (!function)
			return -ENOMEM;
		if (strcmp(frame.function, WL_TRUNCATED_FRAME) != 0)
			sample.path = wl_path_to(common->paths, sample.path, function);
	}
	if (sample.path && stack->frames[0].location) {
		const struct wl_function *line = wl_user_function(common->functions, stack->frames);

		if (!line)
			return -ENOMEM;
		sample.path = wl_path_to(common->paths, sample.path, line);
	}
	return wl_thread_add_sample(thread, WL_TASK_CONTEXT, sample);
}

static int keep_user_stack(struct wl_thread *thread, const struct wl_user_stack *stack,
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

int wl_take_stacks(struct wl_thread *thread, const struct wl_event *event, bool at_switch,
		   const struct wl_common *common)
{
	const struct wl_stack *stack = &event->stack;
	unsigned int first;

	if (event->kind == WL_USER_STACK ? thread->task->state == WL_RUNNING :
					   is_time_sample(event) && !stack->depth)
		return take_user_sample(thread, event, common);
	if (event->user_stack.depth && (event->kind == WL_USER_STACK || event->kind == WL_SWITCH) &&
	    keep_user_stack(thread, &event->user_stack, &common->setting.tracker->trace->strings))
		return -ENOMEM;
	if (!stack->depth)
		return 0;
	if (at_switch) {
		first = find_frame(stack, 0, WL_ROLE_SCHEDULE, common);
		thread->switch_path =
			path_of(stack, first < stack->depth ? first : 0, stack->depth, common);
		return 0;
	}
	if (is_time_sample(event))
		return take_sample(thread, event, 0, common);
	first = find_frame(stack, 0, WL_ROLE_IRQ_STUB, common);
	/* A system call under FRED, and work on the way to user mode, lie under a stub too. */
	if (first == stack->depth ||
	    (!(event->flags & (WL_IN_HARDIRQ | WL_IN_SOFTIRQ | WL_IN_NMI)) &&
	     find_frame(stack, 0, WL_ROLE_EXIT_WORK, common) < first) ||
	    find_frame(stack, 0, WL_ROLE_IRQ_GLUE, common) > first)
		return 0;
	return take_sample(thread, event, first + 1, common);
}
