// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/thread.h"

#include <errno.h>

#include "explain/settle.h"
#include "state/thresholds.h"

/* How far back a gap that lies in no window keeps its samples. */
#define KEPT_SAMPLES_NS (10 * NS_PER_S)
/* A gap waits for no stack beyond this many faults: they span more than a tick. */
#define KEPT_FAULTS 16384

static int close_gap(struct wl_thread *thread, enum wl_context context, const struct wl_step *next,
		     const struct wl_common *common)
{
	struct wl_gap *gap = &thread->gaps[context];
	int ret = 0;

	if (gap->charges.count)
		ret = wl_settle_gap(&common->setting,
				    &(struct wl_ended_gap){ gap, &thread->calls, context, next,
							    common->paths });
	gap->charges.count = gap->samples.count = 0;
	gap->opened_by_call = next && next->event->kind == WL_CALL;
	gap->in_kernel = false;
	return ret;
}

/* A callback's entry and exit events bound a gap just as its call and return would. */
static int set_callback(struct wl_thread *thread, const struct wl_step *step, uint64_t address,
			const struct wl_common *common)
{
	struct wl_gap *gap = &thread->gaps[step->context];
	int ret = close_gap(thread, step->context, NULL, common);

	gap->callback = wl_function_at(common->functions, address);
	return ret;
}

static int end_gaps(struct wl_thread *thread, const struct wl_step *step,
		    const struct wl_common *common)
{
	const struct wl_event *event = step->event;

	if (step->starts_interrupt && set_callback(thread, step, 0, common))
		return -ENOMEM;
	switch (event->kind) {
	case WL_CALL:
	case WL_RETURN:
		return close_gap(thread, step->context, step, common);
	case WL_TIMER_ENTRY:
	case WL_CALLBACK_ENTRY:
		return set_callback(thread, step, event->timer.function, common);
	case WL_WORK_ENTRY:
		return set_callback(thread, step, event->work.function, common);
	case WL_CROSS_CALL_ENTRY:
		return step->context == WL_TASK_CONTEXT ?
			       0 :
			       set_callback(thread, step, event->cross_call.function, common);
	case WL_PAGE_FAULT:
		if (thread->gaps[step->context].charges.count < KEPT_FAULTS)
			return 0;
		/* fall through */
	case WL_RECLAIM_ENTRY:
	case WL_RECLAIM_EXIT:
		return close_gap(thread, step->context, NULL, common);
	case WL_IRQS_OFF:
		return set_callback(thread, step, event->irqs.ip, common);
	case WL_TIMER_EXIT:
	case WL_CALLBACK_EXIT:
	case WL_WORK_EXIT:
	case WL_IRQS_ON:
	case WL_IRQ_EXIT:
	case WL_SOFTIRQ_ENTRY:
	case WL_SOFTIRQ_EXIT:
	case WL_SWITCH:
		return set_callback(thread, step, 0, common);
	default:
		return 0;
	}
}

int wl_thread_take(struct wl_thread *thread, const struct wl_step *step,
		   const struct wl_common *common)
{
	if (end_gaps(thread, step, common))
		return -ENOMEM;
	if (wl_plays(step->function, WL_ROLE_IRQ_TO_KERNEL) &&
	    !(step->event->flags & WL_IN_SOFTIRQ))
		thread->gaps[WL_TASK_CONTEXT].in_kernel = true;
	if (step->event->kind == WL_IRQ_ENTRY)
		thread->preempt_count = step->event->preempt_count;
	if (step->event->kind == WL_SWITCH) {
		thread->switch_path = NULL;
		thread->user_stack = (struct wl_user_stack){ 0 };
	}
	return wl_calls_take(&thread->calls, step);
}

static bool is_in_user(const struct wl_sample *sample)
{
	return sample->path && sample->path->function->in_user;
}

/* One interrupt may give a kernel and a user stack. The second counts if it found user mode. */
static bool merge_sample(struct wl_gap *gap, const struct wl_sample *sample)
{
	struct wl_sample *last =
		gap->samples.count ? &gap->samples.items[gap->samples.count - 1] : NULL;

	if (!last || sample->ts_ns - last->ts_ns > WL_LATE_STACK_NS ||
	    is_in_user(last) == is_in_user(sample))
		return false;
	if (is_in_user(sample) ? !last->path : !!sample->path)
		last->path = sample->path;
	return true;
}

int wl_thread_add_sample(struct wl_thread *thread, enum wl_context context, struct wl_sample sample)
{
	struct wl_gap *gap = &thread->gaps[context];
	struct wl_sample *slot;

	if (merge_sample(gap, &sample))
		return 0;
	/* An interval is charged only as it ends, so its own samples come before its charges. */
	if (!gap->charges.count && gap->samples.count &&
	    sample.ts_ns - gap->samples.items[0].ts_ns > KEPT_SAMPLES_NS)
		gap->samples.count = 0;
	slot = wl_vec_add(&gap->samples);
	if (!slot)
		return -ENOMEM;
	*slot = sample;
	return 0;
}

int wl_thread_lose_calls(struct wl_thread *thread, const struct wl_common *common)
{
	for (int context = 0; context < WL_CONTEXTS; context++) {
		if (close_gap(thread, context, NULL, common))
			return -ENOMEM;
		thread->gaps[context].callback = NULL;
	}
	wl_calls_free(&thread->calls);
	return 0;
}

int wl_thread_end(struct wl_thread *thread, const struct wl_common *common)
{
	int ret = 0;

	for (int context = 0; context < WL_CONTEXTS; context++) {
		if (close_gap(thread, context, NULL, common))
			ret = -ENOMEM;
		wl_vec_free(&thread->gaps[context].charges);
		wl_vec_free(&thread->gaps[context].samples);
	}
	wl_calls_free(&thread->calls);
	thread->task->data = NULL;
	free(thread);
	return ret;
}

const struct wl_path *wl_thread_sleep_path(const struct wl_thread *thread, struct wl_paths *paths)
{
	const struct wl_call_stack *stack = &thread->calls.stacks[WL_TASK_CONTEXT];
	const struct wl_path *path = thread->switch_path;

	while (path && path->function->roles & WL_ROLE_SCHEDULE)
		path = path->caller;
	return path ? path : wl_stack_path(stack, wl_stack_outside(stack, WL_ROLE_SCHEDULE), paths);
}
