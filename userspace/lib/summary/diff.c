// SPDX-License-Identifier: LGPL-2.1-or-later
#include "summary/diff.h"

#include <errno.h>
#include <string.h>

#include "state/thresholds.h"
#include "summary/chance.h"

/* Lengths differ when one is a quarter longer. Two runs of the same thing differ by less. */
#define MARGIN(ns) ((ns) + (ns) / 4)

const char *wl_change_name(enum wl_change change)
{
	static const char *const names[] = { "same", "grew", "shrank", "came", "went", "moved" };

	return names[change];
}

static int collect_findings(const struct wl_explanation *explanation, struct wl_diff_input *input)
{
	wl_vec_for_each(window, &explanation->windows) {
		struct wl_finding finding = wl_finding_of(window);
		bool is_ordinary = wl_window_is_ordinary(window);

		if (!is_ordinary && !wl_findings_add(&input->findings, &finding))
			return -ENOMEM;
		if (explanation->count > explanation->windows.count)
			input->unexplained_ns = is_ordinary ? 0 : window->duration_ns;
	}
	return 0;
}

int wl_diff_measure(struct wl_trace *trace, const struct wl_explain_options *options,
		    struct wl_diff_input *input, struct wl_error *error)
{
	struct wl_explanation explanation;
	int ret;

	*input = (struct wl_diff_input){ 0 };
	ret = wl_latency_measure(trace, options->selection, &options->ranking, &input->latency,
				 error);
	if (ret)
		return ret;
	ret = wl_explain(trace, options, &explanation, error);
	if (!ret && collect_findings(&explanation, input))
		ret = wl_fail_memory(error);
	wl_explanation_free(&explanation);
	return ret;
}

void wl_diff_input_free(struct wl_diff_input *input)
{
	wl_latency_free(&input->latency);
	wl_findings_free(&input->findings);
}

static enum wl_side other(enum wl_side side)
{
	return side == WL_BEFORE ? WL_AFTER : WL_BEFORE;
}

/* What it means that @side has more, or longer. */
static enum wl_change excess_of(enum wl_side side)
{
	return side == WL_BEFORE ? WL_SHRANK : WL_GREW;
}

/* @more has hits, and @less had none. */
static struct wl_judgement judge_absence(enum wl_change change, struct wl_rate more,
					 struct wl_rate less)
{
	bool conclusive = wl_is_commoner(more, less);

	return (struct wl_judgement){ change, conclusive,
				      conclusive ? 0 : wl_clean_windows_needed(more) };
}

static struct wl_rate rate_over(const struct wl_task_figures *figures, uint64_t ns)
{
	struct wl_rate rate = { figures->open_ns > ns,
				figures->lengths.count + !!figures->open_ns };

	wl_vec_for_each(bucket, &figures->lengths.buckets)
		rate.hits += bucket->largest > ns ? bucket->count : 0;
	return rate;
}

/* Whether @a has too many windows well beyond that percentile of @b. */
static bool is_slower(const struct wl_task_figures *a, const struct wl_task_figures *b,
		      unsigned int percent)
{
	uint64_t ns = MARGIN(wl_histogram_percentile(&b->lengths, percent));

	return wl_is_commoner(rate_over(a, ns), rate_over(b, ns)) &&
	       wl_histogram_percentile(&a->lengths, percent) > ns;
}

/* The worst case decides; where that stayed, the 99th percentile and then the median. */
static struct wl_judgement judge_task(const struct wl_task_figures sides[WL_SIDES])
{
	static const unsigned int percentiles[] = { 99, 50 };
	uint64_t fewest = WL_MIN(sides[WL_BEFORE].lengths.count, sides[WL_AFTER].lengths.count);

	if (!sides[WL_BEFORE].present || !sides[WL_AFTER].present)
		return (struct wl_judgement){ sides[WL_AFTER].present ? WL_CAME : WL_WENT, true,
					      0 };
	for (enum wl_side side = 0; side < WL_SIDES; side++) {
		uint64_t ns = MARGIN(wl_worst_ns(&sides[other(side)]));

		if (wl_worst_ns(&sides[side]) > ns)
			return judge_absence(excess_of(side), rate_over(&sides[side], ns),
					     rate_over(&sides[other(side)], ns));
	}
	for (size_t i = 0; i < ARRAY_SIZE(percentiles); i++)
		for (enum wl_side side = 0; side < WL_SIDES; side++)
			if (is_slower(&sides[side], &sides[other(side)], percentiles[i]))
				return (struct wl_judgement){ excess_of(side), true, 0 };
	return (struct wl_judgement){ WL_SAME, fewest >= WL_ENOUGH_WINDOWS, 0 };
}

struct named_row {
	const struct wl_task_latency *row;
	enum wl_side side;
};

static int compare_names(const void *left, const void *right)
{
	const struct named_row *a = left, *b = right;

	return strcmp(a->row->task.comm, b->row->task.comm);
}

static int add_thread(struct wl_diff *diff, const struct named_row *thread)
{
	struct wl_task_diff *task =
		diff->tasks.count ? &diff->tasks.items[diff->tasks.count - 1] : NULL;
	const struct wl_task_latency *row = thread->row;
	struct wl_task_figures *figures;

	if (!task || strcmp(task->comm, row->task.comm) != 0)
		task = wl_vec_add(&diff->tasks);
	if (!task)
		return -ENOMEM;
	task->comm = row->task.comm;
	figures = &task->sides[thread->side];
	figures->present = true;
	figures->max_ns = WL_MAX(figures->max_ns, row->max_delay_ns);
	figures->open_ns = WL_MAX(figures->open_ns, row->open_delay_ns);
	diff->windows[thread->side] += row->delays.count;
	return wl_histogram_merge(&figures->lengths, &row->delays);
}

static int compare_tasks(const void *left, const void *right)
{
	const struct wl_task_diff *a = left, *b = right;
	uint64_t a_ns = WL_MAX(wl_worst_ns(&a->sides[WL_BEFORE]), wl_worst_ns(&a->sides[WL_AFTER]));
	uint64_t b_ns = WL_MAX(wl_worst_ns(&b->sides[WL_BEFORE]), wl_worst_ns(&b->sides[WL_AFTER]));

	return WL_ORDER(b_ns, a_ns) ?: strcmp(a->comm, b->comm);
}

static int match_tasks(const struct wl_diff_input *inputs[WL_SIDES], struct wl_diff *diff)
{
	WL_VEC(struct named_row) threads = { 0 };
	int ret = 0;

	for (enum wl_side side = 0; side < WL_SIDES; side++) {
		wl_vec_for_each(row, &inputs[side]->latency.tasks) {
			struct named_row *thread = wl_vec_add(&threads);

			if (thread)
				*thread = (struct named_row){ row, side };
			else
				ret = -ENOMEM;
		}
	}
	wl_vec_sort(&threads, compare_names);
	wl_vec_for_each(thread, &threads)
		ret = ret ?: add_thread(diff, thread);
	wl_vec_free(&threads);
	wl_vec_for_each(task, &diff->tasks)
		task->judgement = judge_task(task->sides);
	wl_vec_sort(&diff->tasks, compare_tasks);
	return ret;
}

static struct wl_rate rate_of(const struct wl_diff *diff, const struct wl_finding_diff *row,
			      enum wl_side side)
{
	uint64_t count = row->sides[side] ? row->sides[side]->count : 0;

	return (struct wl_rate){ count, WL_MAX(diff->windows[side], count) };
}

/* A stack is a sample, so one cause may be caught in different functions. */
static bool has_moved(const struct wl_finding *finding, const struct wl_findings *others)
{
	wl_vec_for_each(candidate, &others->list)
		if (finding->cause == candidate->cause && finding->reason == candidate->reason &&
		    !strcmp(finding->culprit, candidate->culprit) &&
		    !strcmp(finding->what, candidate->what) &&
		    2 * candidate->max_ns > finding->max_ns)
			return true;
	return false;
}

static struct wl_judgement judge_one_sided(const struct wl_diff_input *inputs[WL_SIDES],
					   const struct wl_diff *diff,
					   const struct wl_finding_diff *row, enum wl_side side)
{
	enum wl_change change = side == WL_BEFORE ? WL_WENT : WL_CAME;

	if (has_moved(row->sides[side], &inputs[other(side)]->findings))
		return (struct wl_judgement){ WL_MOVED, true, 0 };
	if (row->sides[side]->max_ns <= MARGIN(inputs[other(side)]->unexplained_ns))
		return (struct wl_judgement){ change, false, 0 };
	return judge_absence(change, rate_of(diff, row, side), rate_of(diff, row, other(side)));
}

static struct wl_judgement judge_finding(const struct wl_diff_input *inputs[WL_SIDES],
					 const struct wl_diff *diff,
					 const struct wl_finding_diff *row)
{
	bool all_counted = true;

	for (enum wl_side side = 0; side < WL_SIDES; side++)
		if (!row->sides[other(side)])
			return judge_one_sided(inputs, diff, row, side);
	for (enum wl_side side = 0; side < WL_SIDES; side++) {
		const struct wl_finding *own = row->sides[side], *its = row->sides[other(side)];

		/* Only the longest is known, so it takes several on each side to be sure. */
		if (own->max_ns > MARGIN(its->max_ns))
			return (struct wl_judgement){
				excess_of(side), WL_MIN(own->count, its->count) >= WL_USUAL_COUNT, 0
			};
		all_counted &= own->max_ns > MARGIN(inputs[side]->unexplained_ns);
	}
	for (enum wl_side side = 0; all_counted && side < WL_SIDES; side++)
		if (wl_is_commoner(rate_of(diff, row, side), rate_of(diff, row, other(side))))
			return (struct wl_judgement){ excess_of(side), true, 0 };
	return (struct wl_judgement){ WL_SAME, true, 0 };
}

static uint64_t longest_ns(const struct wl_finding_diff *row)
{
	return WL_MAX(row->sides[WL_BEFORE] ? row->sides[WL_BEFORE]->max_ns : 0,
		      row->sides[WL_AFTER] ? row->sides[WL_AFTER]->max_ns : 0);
}

static int compare_findings(const void *left, const void *right)
{
	const struct wl_finding *a = wl_diff_finding(left), *b = wl_diff_finding(right);

	return WL_ORDER(longest_ns(right), longest_ns(left)) ?:
		       WL_ORDER(a->cause, b->cause)	     ?:
		       strcmp(a->culprit, b->culprit)	     ?:
							       strcmp(a->function, b->function);
}

static struct wl_finding_diff *row_for(struct wl_diff *diff, const struct wl_finding *finding)
{
	wl_vec_for_each(row, &diff->findings)
		if (wl_finding_is(wl_diff_finding(row), finding))
			return row;
	return wl_vec_add(&diff->findings);
}

int wl_diff_compare(const struct wl_diff_input *before, const struct wl_diff_input *after,
		    struct wl_diff *diff)
{
	const struct wl_diff_input *inputs[WL_SIDES] = { before, after };

	*diff = (struct wl_diff){ 0 };
	if (match_tasks(inputs, diff))
		return -ENOMEM;
	for (enum wl_side side = 0; side < WL_SIDES; side++) {
		wl_vec_for_each(finding, &inputs[side]->findings.list) {
			struct wl_finding_diff *row = row_for(diff, finding);

			if (!row)
				return -ENOMEM;
			row->sides[side] = finding;
		}
	}
	wl_vec_for_each(row, &diff->findings)
		row->judgement = judge_finding(inputs, diff, row);
	wl_vec_sort(&diff->findings, compare_findings);
	return 0;
}

void wl_diff_free(struct wl_diff *diff)
{
	wl_vec_for_each(task, &diff->tasks)
		for (enum wl_side side = 0; side < WL_SIDES; side++)
			wl_histogram_free(&task->sides[side].lengths);
	wl_vec_free(&diff->tasks);
	wl_vec_free(&diff->findings);
}
