// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/naming.h"

#include "state/thresholds.h"

static const struct wl_call_stack *stack_of(const struct wl_ended_gap *ended)
{
	return &ended->calls->stacks[ended->context];
}

static void add_alternative(struct wl_naming *naming, const struct wl_function *function)
{
	if (function == naming->path->function || function->roles & WL_ROLE_KERNEL_ENTRY ||
	    naming->alternative_count == WL_MAX_ALTERNATIVES)
		return;
	for (size_t i = 0; i < naming->alternative_count; i++)
		if (naming->alternatives[i] == function)
			return;
	naming->alternatives[naming->alternative_count++] = function;
}

static bool may_be_user(const struct wl_ended_gap *ended, const struct wl_bar *bar)
{
	return ended->context == WL_TASK_CONTEXT && bar->task.tid &&
	       !ended->gap->of_kernel_thread && bar->cause != WL_CAUSE_PREEMPT_OFF &&
	       bar->cause != WL_CAUSE_IRQS_OFF && bar->cause != WL_CAUSE_SCHEDULER;
}

/* The kernel was on its way out before the gap, or is entered anew after it. */
static bool looks_like_user(const struct wl_ended_gap *ended, size_t frames)
{
	const struct wl_step *next = ended->next;

	if (wl_stack_leaves_kernel(stack_of(ended), frames))
		return true;
	return !ended->gap->in_kernel && next &&
	       (wl_plays(next->parent, WL_ROLE_KERNEL_ENTRY | WL_ROLE_USER_EXIT) ||
		wl_plays(next->function, WL_ROLE_KERNEL_ENTRY));
}

static bool name_as(const struct wl_ended_gap *ended, const struct wl_function *function,
		    struct wl_naming *naming)
{
	naming->path = wl_path_to(ended->paths, NULL, function);
	return naming->path;
}

/* The innermost function of a sampled stack that the calls know too: the rest is untraced. */
static const struct wl_path *traced_part(const struct wl_path *sampled,
					 const struct wl_call_stack *stack, size_t lowest,
					 size_t frames)
{
	for (; sampled; sampled = sampled->caller)
		for (size_t i = lowest; i < frames; i++)
			if (stack->frames.items[i].function == sampled->function)
				return sampled;
	return NULL;
}

static void name_by_sample(const struct wl_path *sampled, struct wl_naming *naming)
{
	const struct wl_path *path = sampled;

	/* An interrupt lands on an unlock when the time went into the section before it. */
	while (path->caller && (path->function->roles & (WL_ROLE_LEAF | WL_ROLE_ENABLES_IRQS) ||
				path->function->unnamed))
		path = path->caller;
	naming->path = path;
	for (path = path->caller; path && naming->alternative_count < 4; path = path->caller)
		add_alternative(naming, path->function);
	add_alternative(naming, &wl_untraced_code);
}

/* With returns, the innermost open function holds the time. */
static bool name_by_returns(const struct wl_ended_gap *ended, struct wl_naming *naming)
{
	const struct wl_step *next = ended->next;
	size_t frames = stack_of(ended)->frames.count;

	naming->entered = ended->gap->opened_by_call;
	if (frames)
		naming->path = wl_stack_path(stack_of(ended), frames, ended->paths);
	else if (next && next->event->kind == WL_RETURN && next->function)
		name_as(ended, next->function, naming);
	return naming->path;
}

/* The time went to the function last entered, or to any caller down to the next call's parent. */
static void name_by_calls(const struct wl_ended_gap *ended, const struct wl_bar *bar,
			  const struct wl_sample *sample, struct wl_naming *naming)
{
	const struct wl_call_stack *stack = stack_of(ended);
	const struct wl_function *next_parent = ended->next ? ended->next->parent : NULL;
	size_t frames = bar->cause == WL_CAUSE_SCHEDULER ?
				stack->frames.count :
				wl_stack_outside(stack, WL_ROLE_SCHEDULE);
	size_t resumed = wl_stack_find(stack, next_parent), lowest;
	bool bounded = resumed && resumed <= frames, user = may_be_user(ended, bar);

	lowest = bounded ? resumed - 1 : 0;
	if (sample && sample->path) {
		naming->path = traced_part(sample->path, stack, lowest, frames);
		if (!naming->path)
			name_by_sample(sample->path, naming);
	} else if (user && (sample || looks_like_user(ended, frames))) {
		name_as(ended, &wl_user_mode, naming);
		bounded = false;
	} else if (frames) {
		naming->path = wl_stack_path(stack, frames, ended->paths);
	} else if (ended->gap->callback) {
		name_as(ended, ended->gap->callback, naming);
	}
	if (!naming->path)
		return;
	naming->entered = ended->gap->opened_by_call && frames == stack->frames.count && frames &&
			  stack->frames.items[frames - 1].function == naming->path->function;
	if (user && !bounded && !ended->gap->in_kernel)
		add_alternative(naming, &wl_user_mode);
	for (size_t i = frames; i-- > lowest;) {
		add_alternative(naming, stack->frames.items[i].function);
		if (!bounded && stack->frames.items[i].root)
			break;
	}
	if (!bounded && next_parent &&
	    !(next_parent->roles & (WL_ROLE_SCHEDULE | WL_ROLE_IRQ_GLUE)))
		add_alternative(naming, next_parent);
	if (!naming->alternative_count && (!bounded || stack->frames.items[lowest].implied))
		add_alternative(naming, &wl_untraced_code);
}

static void name_with_graph(const struct wl_ended_gap *ended, const struct wl_bar *bar,
			    const struct wl_sample *sample, struct wl_naming *naming)
{
	if (name_by_returns(ended, naming))
		return;
	if (sample && sample->path)
		name_by_sample(sample->path, naming);
	else if (may_be_user(ended, bar) && !ended->calls->graph_depth &&
		 name_as(ended, &wl_user_mode, naming))
		add_alternative(naming, &wl_untraced_code);
}

struct wl_naming wl_name_bar(const struct wl_ended_gap *ended, const struct wl_bar *bar,
			     const struct wl_sample *sample)
{
	struct wl_naming naming = { 0 };

	if (sample && sample->path && sample->path->function->in_user && may_be_user(ended, bar)) {
		naming.path = sample->path;
		add_alternative(&naming, &wl_user_mode);
	} else if (ended->calls->graph) {
		name_with_graph(ended, bar, sample, &naming);
	} else {
		name_by_calls(ended, bar, sample, &naming);
	}
	/* Time of unknown cause may have been taken from under the function. */
	if (naming.path && !naming.alternative_count && bar->cause == WL_CAUSE_UNKNOWN &&
	    bar->to_ns - bar->from_ns > WL_BRIEF_NS)
		add_alternative(&naming, &wl_untraced_code);
	return naming;
}
