// SPDX-License-Identifier: LGPL-2.1-or-later
#include "summary/sleep_stacks.h"

#include <string.h>

#include "model/limits.h"

const struct wl_sleep_stack wl_no_stack;

union stack_room {
	struct wl_sleep_stack stack;
	char bytes[sizeof(struct wl_sleep_stack) +
		   WL_MAX_STACK_DEPTH * sizeof(struct wl_user_frame)];
};

/* @frames are innermost first, and their strings are interned. */
static const struct wl_sleep_stack *keep(struct wl_sleep_stacks *stacks,
					 const struct wl_user_frame *frames, unsigned int depth)
{
	union stack_room room;

	if (!depth)
		return &wl_no_stack;
	memset(&room, 0, sizeof(room.stack));
	room.stack.depth = depth;
	for (unsigned int i = 0; i < depth; i++)
		room.stack.frames[i] = frames[depth - 1 - i];
	return wl_intern(stacks->kept, &room, sizeof(room.stack) + depth * sizeof(*frames));
}

/* From the inside out, the first handler on a stack is the one at work. */
static void note_context(struct wl_seen_stack *seen, const struct wl_function *function,
			 const struct wl_function *callee)
{
	if (seen->context)
		return;
	seen->queued_wakeup |= wl_plays(function, WL_ROLE_QUEUED_WAKEUP);
	if (wl_plays(function, WL_ROLE_TIMER_LOOP)) {
		seen->context = WL_WAKER_TIMER;
		/* A callback that ends in a jump to the wake-up is not on the stack. */
		if (callee && !wl_plays(callee, WL_ROLE_WAKEUP))
			seen->timer_callback = callee->name;
	} else if (wl_plays(function, WL_ROLE_SOFTIRQ_LOOP)) {
		seen->context = WL_WAKER_SOFTIRQ;
	} else if (wl_plays(function, WL_ROLE_IRQ_STUB)) {
		seen->context = WL_WAKER_HARDIRQ;
	}
}

static bool describe(struct wl_sleep_stacks *stacks, const struct wl_stack *stack,
		     struct wl_seen_stack *seen)
{
	struct wl_user_frame frames[WL_MAX_STACK_DEPTH] = { 0 };
	const struct wl_function *callee = NULL;
	unsigned int depth = 0, handler_depth = 0;

	for (unsigned int i = 0; i < WL_MIN(stack->depth, WL_MAX_STACK_DEPTH); i++) {
		const struct wl_function *function =
			wl_function_at(stacks->functions, stack->ips[i]);

		if (!function)
			continue;
		/* Tools differ in how many of the tracer's own frames they leave on top. */
		if (wl_plays(function, WL_ROLE_TRACEPOINT) && !handler_depth) {
			depth = 0;
			continue;
		}
		note_context(seen, function, callee);
		frames[depth++] = (struct wl_user_frame){ .function = function->name };
		if (!handler_depth && wl_plays(function, WL_ROLE_IRQ_STUB))
			handler_depth = depth;
		callee = function;
	}
	seen->whole = keep(stacks, frames, depth);
	seen->handler = keep(stacks, frames, handler_depth ?: depth);
	return seen->whole && seen->handler;
}

const struct wl_seen_stack *wl_keep_kernel_stack(struct wl_sleep_stacks *stacks,
						 const struct wl_stack *stack)
{
	const void *key =
		wl_intern(&stacks->addresses, stack->ips, stack->depth * sizeof(uint64_t));
	struct wl_seen_stack *seen = wl_map_get(&stacks->by_addresses, (uintptr_t)key);

	if (seen || !key)
		return seen;
	seen = wl_arena_zalloc(&stacks->addresses.arena, sizeof(*seen));
	if (!seen || !describe(stacks, stack, seen) ||
	    wl_map_put(&stacks->by_addresses, (uintptr_t)key, seen))
		return NULL;
	return seen;
}

const struct wl_sleep_stack *wl_keep_user_stack(struct wl_sleep_stacks *stacks,
						const struct wl_user_stack *stack)
{
	unsigned int depth = WL_MIN(stack->depth, WL_MAX_STACK_DEPTH);
	struct wl_user_frame frames[WL_MAX_STACK_DEPTH];

	for (unsigned int i = 0; i < depth; i++) {
		const char *location = stack->frames[i].location;

		frames[i].function = wl_intern_string(stacks->kept, stack->frames[i].function);
		frames[i].location = location ? wl_intern_string(stacks->kept, location) : NULL;
		if (!frames[i].function || (location && !frames[i].location))
			return NULL;
	}
	return keep(stacks, frames, depth);
}

void wl_sleep_stacks_free(struct wl_sleep_stacks *stacks)
{
	wl_pool_free(&stacks->addresses);
	wl_map_free(&stacks->by_addresses);
}
