// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/gap.h"

#include <errno.h>

/* A stack proves one instant. It stands for no time farther from it than a slow tick. */
#define SAMPLE_REACH_NS (10 * NS_PER_MS)

/* What the calls around a gap say of it. */
struct evidence {
	const struct wl_gap *gap;
	const struct wl_calls *calls;
	const struct wl_call_stack *stack;
	const struct wl_step *next;
	struct wl_paths *paths;
	bool task_context;
};

int wl_gap_add_piece(struct wl_gap *gap, const struct wl_piece *piece)
{
	struct wl_piece *slot = wl_vec_add(&gap->pieces);

	if (!slot)
		return -ENOMEM;
	*slot = *piece;
	return 0;
}

int wl_gap_add_sample(struct wl_gap *gap, struct wl_sample sample)
{
	struct wl_sample *slot;

	if (!gap->pieces.count)
		gap->samples.count = 0;
	slot = wl_vec_add(&gap->samples);
	if (!slot)
		return -ENOMEM;
	*slot = sample;
	return 0;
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

static bool may_be_user(const struct evidence *evidence, const struct wl_span *span)
{
	return evidence->task_context && span->task.tid && span->cause != WL_CAUSE_PREEMPT_OFF &&
	       span->cause != WL_CAUSE_IRQS_OFF && span->cause != WL_CAUSE_SCHEDULER;
}

/* The kernel was on its way out before the gap, or is entered anew after it. */
static bool looks_like_user(const struct evidence *evidence, size_t frames)
{
	const struct wl_step *next = evidence->next;

	if (wl_stack_outside(evidence->stack, WL_ROLE_USER_EXIT) < frames)
		return true;
	return !evidence->gap->in_kernel && next &&
	       (wl_plays(next->parent, WL_ROLE_KERNEL_ENTRY | WL_ROLE_USER_EXIT) ||
		wl_plays(next->function, WL_ROLE_KERNEL_ENTRY));
}

static bool name_as(const struct evidence *evidence, const struct wl_function *function,
		    struct wl_naming *naming)
{
	naming->path = wl_path_to(evidence->paths, NULL, function);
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

	while (path->caller && (path->function->roles & WL_ROLE_LEAF || path->function->unnamed))
		path = path->caller;
	naming->path = path;
	for (path = path->caller; path && naming->alternative_count < 4; path = path->caller)
		add_alternative(naming, path->function);
	add_alternative(naming, &wl_untraced_code);
}

/* With returns, the innermost open function holds the time. */
static bool name_by_returns(const struct evidence *evidence, struct wl_naming *naming)
{
	const struct wl_step *next = evidence->next;
	size_t frames = evidence->stack->frames.count;

	naming->entered = evidence->gap->opened_by_call;
	if (frames)
		naming->path = wl_stack_path(evidence->stack, frames, evidence->paths);
	else if (next && next->event->kind == WL_RETURN && next->function)
		name_as(evidence, next->function, naming);
	return naming->path;
}

/* The time went to the function last entered, or to any caller down to the next call's parent. */
static void name_by_calls(const struct evidence *evidence, const struct wl_span *span,
			  const struct wl_sample *sample, struct wl_naming *naming)
{
	const struct wl_call_stack *stack = evidence->stack;
	const struct wl_function *next_parent = evidence->next ? evidence->next->parent : NULL;
	size_t frames = span->cause == WL_CAUSE_SCHEDULER ?
				stack->frames.count :
				wl_stack_outside(stack, WL_ROLE_SCHEDULE);
	size_t resumed = wl_stack_find(stack, next_parent), lowest;
	bool bounded = resumed && resumed <= frames, user = may_be_user(evidence, span);

	lowest = bounded ? resumed - 1 : 0;
	if (sample && sample->path) {
		naming->path = traced_part(sample->path, stack, lowest, frames);
		if (!naming->path)
			name_by_sample(sample->path, naming);
	} else if (user && (sample || looks_like_user(evidence, frames))) {
		name_as(evidence, &wl_user_mode, naming);
		bounded = false;
	} else if (frames) {
		naming->path = wl_stack_path(stack, frames, evidence->paths);
	} else if (evidence->gap->callback) {
		name_as(evidence, evidence->gap->callback, naming);
	}
	if (!naming->path)
		return;
	naming->entered = evidence->gap->opened_by_call && frames == stack->frames.count &&
			  frames &&
			  stack->frames.items[frames - 1].function == naming->path->function;
	if (user && !bounded && !evidence->gap->in_kernel)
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

static void name_with_graph(const struct evidence *evidence, const struct wl_span *span,
			    const struct wl_sample *sample, struct wl_naming *naming)
{
	if (name_by_returns(evidence, naming))
		return;
	if (sample && sample->path)
		name_by_sample(sample->path, naming);
	else if (may_be_user(evidence, span) && !evidence->calls->graph_depth &&
		 name_as(evidence, &wl_user_mode, naming))
		add_alternative(naming, &wl_untraced_code);
}

static int credit(const struct evidence *evidence, const struct wl_piece *piece,
		  struct wl_range part, const struct wl_sample *sample, bool first)
{
	struct wl_naming naming = { 0 };
	struct wl_span span = piece->span;

	if (part.from >= part.to)
		return 0;
	span.from_ns = part.from;
	span.to_ns = part.to;
	/* No function keeps a throttled task waiting, and none runs while a CPU sleeps. */
	if (span.cause == WL_CAUSE_THROTTLED || (span.cause == WL_CAUSE_UNKNOWN && !span.task.tid))
		return wl_tally_span(piece->tally, &span, piece->share, &naming);
	if (evidence->calls->graph)
		name_with_graph(evidence, &span, sample, &naming);
	else
		name_by_calls(evidence, &span, sample, &naming);
	/* Time of unknown cause may have been taken from under the function. */
	if (naming.path && !naming.alternative_count && span.cause == WL_CAUSE_UNKNOWN &&
	    part.to - part.from > WL_BRIEF_NS)
		add_alternative(&naming, &wl_untraced_code);
	naming.entered &= first;
	return wl_tally_span(piece->tally, &span, piece->share, &naming);
}

/* Each instant goes with the nearer of the stacks taken before and after it. */
static int credit_piece(const struct evidence *evidence, const struct wl_piece *piece,
			size_t *later, bool first)
{
	const struct wl_gap *gap = evidence->gap;
	const struct wl_span *span = &piece->span;
	const struct wl_sample *before = NULL, *after = NULL;
	uint64_t middle_ns;

	while (*later < gap->samples.count && gap->samples.items[*later].ts_ns <= span->from_ns)
		++*later;
	if (!piece->unsampled) {
		if (*later &&
		    gap->samples.items[*later - 1].ts_ns + SAMPLE_REACH_NS >= span->from_ns)
			before = &gap->samples.items[*later - 1];
		if (*later < gap->samples.count &&
		    gap->samples.items[*later].ts_ns <= span->to_ns + SAMPLE_REACH_NS)
			after = &gap->samples.items[*later];
	}
	if (!before || !after)
		return credit(evidence, piece, (struct wl_range){ span->from_ns, span->to_ns },
			      before ? before : after, first);
	middle_ns = before->ts_ns + (after->ts_ns - before->ts_ns) / 2;
	middle_ns = WL_MIN(WL_MAX(middle_ns, span->from_ns), span->to_ns);
	if (credit(evidence, piece, (struct wl_range){ span->from_ns, middle_ns }, before, first))
		return -ENOMEM;
	return credit(evidence, piece, (struct wl_range){ middle_ns, span->to_ns }, after, false);
}

int wl_gap_close(struct wl_gap *gap, const struct wl_calls *calls, enum wl_context context,
		 const struct wl_step *next, struct wl_paths *paths)
{
	struct evidence evidence = { gap,  calls, &calls->stacks[context],
				     next, paths, context == WL_TASK_CONTEXT };
	size_t later = 0;
	int ret = 0;

	wl_vec_for_each(piece, &gap->pieces) {
		const struct wl_piece *first = gap->pieces.items;

		/* Windows that overlap each have their own pieces, so time can step back. */
		while (later && gap->samples.items[later - 1].ts_ns > piece->span.from_ns)
			later--;
		if (!ret)
			ret = credit_piece(&evidence, piece, &later,
					   piece == first ||
						   piece->span.from_ns < first->span.to_ns);
	}
	gap->pieces.count = gap->samples.count = 0;
	gap->opened_by_call = next && next->event->kind == WL_CALL;
	gap->in_kernel = false;
	return ret;
}

void wl_gap_free(struct wl_gap *gap)
{
	wl_vec_free(&gap->pieces);
	wl_vec_free(&gap->samples);
}
