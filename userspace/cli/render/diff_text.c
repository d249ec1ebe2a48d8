// SPDX-License-Identifier: GPL-2.0-or-later
#include <inttypes.h>

#include "render/asides.h"
#include "render/diff.h"
#include "support/wrap.h"

#define SHOWN_TASKS 8
#define SHOWN_FINDINGS 8
#define NAME_WIDTH 16

static const char *const side_names[WL_SIDES] = { "before", "after" };

static const char *doubt(const struct wl_judgement *judgement)
{
	return judgement->conclusive ? "" : "?";
}

static struct sentence show_worst(const struct wl_task_figures *figures)
{
	struct sentence words = { "" };

	sentence_add(&words, "%s%s", figures->open_ns > figures->max_ns ? ">" : "",
		     show_duration(wl_worst_ns(figures)).text);
	return words;
}

static void add_doubt(struct sentence *sentence, const struct wl_task_diff *task, const char *unit)
{
	const struct wl_judgement *judgement = &task->judgement;
	enum wl_side clean = judgement->change == WL_SHRANK ? WL_AFTER : WL_BEFORE;

	sentence_add(sentence, " But there are too few samples to tell: ");
	if (judgement->needed)
		sentence_add(sentence,
			     "so rare a one could have missed the %" PRIu64 " %ss %s by chance. "
			     "It takes %" PRIu64 " without one to be sure.",
			     task->sides[clean].lengths.count, unit, side_names[clean],
			     judgement->needed);
	else
		sentence_add(sentence, "it takes %d %ss on each side.", WL_ENOUGH_WINDOWS, unit);
}

/* Of the task with the longest window among those that both recordings have. */
static void print_headline(const struct wl_diff *diff, const char *unit)
{
	const struct wl_task_diff *task = NULL;
	struct sentence sentence = { "" };
	enum wl_change change;

	wl_vec_for_each(each, &diff->tasks)
		if (!task && each->sides[WL_BEFORE].present && each->sides[WL_AFTER].present)
			task = each;
	if (!task) {
		puts("No task's name is in both recordings.");
		return;
	}
	change = task->judgement.change;
	sentence_add(&sentence, "%s %s %s: its worst %s was %s, and is %s.",
		     show_text(task->comm).text, task->judgement.conclusive ? "is" : "looks",
		     change == WL_SAME ? "the same" :
		     change == WL_GREW ? "worse" :
					 "better",
		     unit, show_worst(&task->sides[WL_BEFORE]).text,
		     show_worst(&task->sides[WL_AFTER]).text);
	if (!task->judgement.conclusive)
		add_doubt(&sentence, task, unit);
	fputs(style(STYLE_BOLD), stdout);
	wrap_text(0, sentence.text);
	fputs(style(STYLE_PLAIN), stdout);
}

static void print_task(const struct wl_task_diff *task)
{
	for (enum wl_side side = 0; side < WL_SIDES; side++) {
		const struct wl_task_figures *figures = &task->sides[side];

		printf("%s%-*s%s %-6s", style(STYLE_NAME), NAME_WIDTH,
		       side == WL_BEFORE ? show_text(task->comm).text : "", style(STYLE_PLAIN),
		       side_names[side]);
		if (figures->present)
			printf(" %8" PRIu64 " %8s %8s %8s", figures->lengths.count,
			       show_duration(wl_histogram_percentile(&figures->lengths, 50)).text,
			       show_duration(wl_histogram_percentile(&figures->lengths, 99)).text,
			       show_worst(figures).text);
		else
			printf(" %8s %8s %8s %8s", "-", "-", "-", "-");
		if (side == WL_AFTER)
			printf("  %s%s", wl_change_name(task->judgement.change),
			       doubt(&task->judgement));
		putchar('\n');
	}
}

static struct sentence show_counts(const struct wl_finding *finding)
{
	struct sentence words = { "" };

	if (finding)
		sentence_add(&words, "%" PRIu64 ", up to %s", finding->count,
			     show_duration(finding->max_ns).text);
	else
		sentence_add(&words, "-");
	return words;
}

static void print_findings(const struct wl_diff *diff)
{
	bool has_doubt = false;

	if (!diff->findings.count) {
		puts("\nNeither recording has anything notable.");
		return;
	}
	printf("\n%s%-8s %-19s %-19s %s%s\n", style(STYLE_DIM), "CHANGE", "BEFORE", "AFTER",
	       "FINDING", style(STYLE_PLAIN));
	for (size_t i = 0; i < WL_MIN(diff->findings.count, SHOWN_FINDINGS); i++) {
		const struct wl_finding_diff *row = &diff->findings.items[i];
		struct sentence change = { "" };

		has_doubt |= !row->judgement.conclusive;
		sentence_add(&change, "%s%s", wl_change_name(row->judgement.change),
			     doubt(&row->judgement));
		printf("%s%-8s%s %-19s %-19s %s\n", style(STYLE_BOLD), change.text,
		       style(STYLE_PLAIN), show_counts(row->sides[WL_BEFORE]).text,
		       show_counts(row->sides[WL_AFTER]).text,
		       describe_finding(wl_diff_finding(row)).text);
	}
	if (diff->findings.count > SHOWN_FINDINGS)
		printf("and %zu smaller ones, which --json lists\n",
		       diff->findings.count - SHOWN_FINDINGS);
	if (has_doubt)
		puts("\n? marks a change with too few samples to tell it from chance.");
}

void diff_print(const struct wl_diff *diff, const struct wl_ranking *ranking)
{
	const char *unit = ranking->span ? "span" : ranking->cycles ? "cycle" : "wait";

	print_headline(diff, unit);
	if (!diff->tasks.count)
		return;
	printf("\n%s%-*s %-6s %8s %8s %8s %8s%s\n", style(STYLE_DIM), NAME_WIDTH, "TASK", "",
	       "SAMPLES", "P50", "P99", "WORST", style(STYLE_PLAIN));
	for (size_t i = 0; i < WL_MIN(diff->tasks.count, SHOWN_TASKS); i++)
		print_task(&diff->tasks.items[i]);
	if (diff->tasks.count > SHOWN_TASKS)
		printf("and %zu with shorter %ss: choose with --task, or see --json\n",
		       diff->tasks.count - SHOWN_TASKS, unit);
	print_findings(diff);
}
