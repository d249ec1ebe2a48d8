// SPDX-License-Identifier: GPL-2.0-or-later
#include "render/asides.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "render/verdict.h"
#include "state/thresholds.h"

static WL_PRINTF(3, 4) void tell(sentence_fn emit, void *context, const char *format, ...)
{
	struct sentence sentence;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(sentence.text, sizeof(sentence.text), format, arguments);
	va_end(arguments);
	emit(sentence.text, context);
}

bool is_nothing_notable(const struct report *report)
{
	const struct wl_explanation *explanation = report->explanation;

	return explanation->windows.count && !explanation->is_chosen && !explanation->marker &&
	       report->options->at_ns == WL_UNKNOWN &&
	       !wl_trace_fact(report->input->trace, WL_FACT_FROZEN_BY) &&
	       wl_window_is_ordinary(explanation->windows.items);
}

static void say_mostly_tracer(const struct report *report, sentence_fn emit, void *context)
{
	const struct wl_explanation *explanation = report->explanation;
	const struct wl_window *window = explanation->windows.items;
	const struct wl_aside *real = &explanation->real;
	struct sentence sentence = { "" };

	sentence_add(&sentence, "This window is mostly the tracer's: %s about %.0f%% of it.",
		     window->recorder_ns > window->tracer_ns / 2 ? "the recorder itself ran for" :
								   "recording took",
		     100.0 * (double)window->tracer_ns / (double)window->duration_ns);
	if (window->duration_ns - window->tracer_ns > real->ns && !window->recorder_ns)
		sentence_add(&sentence, " Untraced it might have been %s.",
			     show_duration(window->duration_ns - window->tracer_ns).text);
	if (real->ns)
		sentence_add(&sentence,
			     " The worst real window is %s of %s: see --task %d --at %s.",
			     show_duration(real->ns).text, show_task(&real->task).text,
			     real->task.tid, show_seconds(real->start_ns + real->ns / 2).text);
	else if (explanation->runners_up.count)
		sentence_add(&sentence, " The next %zu worst are mostly the tracer's too.",
			     explanation->runners_up.count + explanation->windows.count - 1);
	emit(sentence.text, context);
}

static const char *no_window_text(const struct report *report)
{
	const struct wl_ranking *ranking = &report->options->ranking;

	if (report->options->at_ns != WL_UNKNOWN)
		return wl_ranks(ranking, WL_DELAY) ?
			       "None of these tasks was waiting at that time." :
			       "These tasks had no such window at that time.";
	if (wl_trace_is_gated(report->input->trace) && wl_ranks(ranking, WL_DELAY))
		return "None of these tasks was late by as much as the grace, so nothing of them was "
		       "recorded. `whylate latency` has the kernel's count of their waits.";
	if (ranking->span)
		return "These tasks marked no span of that name. A span is from a trace_marker line "
		       "B|PID|NAME to the thread's matching E.";
	return ranking->cycles ?
		       "The trace holds no cycle of these tasks: none was woken from a rest." :
		       "The trace holds no whole wait of these tasks.";
}

void say_preface(const struct report *report, sentence_fn emit, void *context)
{
	const struct wl_explanation *explanation = report->explanation;
	const struct wl_window *window = explanation->windows.items;

	if (explanation->marker)
		tell(emit, context, "%s the marker \"%s\" at %s:",
		     explanation->windows.count && window->end_ns == explanation->marker_ns ?
			     "The cycle that wrote" :
			     "In the second before",
		     show_text(explanation->marker).text,
		     show_seconds(explanation->marker_ns).text);
	if (!explanation->windows.count)
		emit(no_window_text(report), context);
	else if (is_nothing_notable(report))
		tell(emit, context,
		     "%s nothing notable: the worst of %" PRIu64 " %ss of %s was %s, and "
		     "the usual one about %s. To look into it all the same, add --at %s.",
		     explanation->is_rt_first && explanation->other.ns ?
			     "At real-time priority there is" :
			     "The trace shows",
		     window->peers, wl_window_kind_name(window->kind),
		     show_task(&window->task).text, show_duration(window->duration_ns).text,
		     show_duration(window->typical_ns).text,
		     show_seconds(window->start_ns + window->duration_ns / 2).text);
	else if (wl_window_is_mostly_tracer(window))
		say_mostly_tracer(report, emit, context);
}

static void say_unranked(const struct report *report, uint64_t shown_ns, sentence_fn emit,
			 void *context)
{
	const struct wl_explanation *explanation = report->explanation;
	const struct wl_ranking *ranking = &report->options->ranking;
	const struct wl_aside *cycle = &explanation->cycle, *chain = &explanation->chain;

	if (explanation->block.ns > shown_ns)
		tell(emit, context,
		     "%s was blocked for longer, %s from %s: add --blocked to see why.",
		     show_task(&explanation->block.task).text,
		     show_duration(explanation->block.ns).text,
		     show_seconds(explanation->block.start_ns).text);
	if (explanation->delay.ns > WL_MAX(shown_ns, WL_WORTH_A_LINE_NS))
		tell(emit, context, "Outside those, %s ran %s late at %s.",
		     show_task(&explanation->delay.task).text,
		     show_duration(explanation->delay.ns).text,
		     show_seconds(explanation->delay.start_ns).text);
	if (!wl_ranks(ranking, WL_DELAY))
		return;
	if (cycle->ns > WL_FAR_TIMES * shown_ns)
		tell(emit, context,
		     "One cycle of %s took %s, usually about %s: add --cycles to see why.",
		     show_task(&cycle->task).text, show_duration(cycle->ns).text,
		     show_duration(cycle->typical_ns).text);
	if (chain->ns > WL_FAR_TIMES * shown_ns && !ranking->chain)
		tell(emit, context,
		     "The tasks that wake %s once took %s, usually about %s: add --chain to see why.",
		     show_task(&chain->task).text, show_duration(chain->ns).text,
		     show_duration(chain->typical_ns).text);
}

void say_asides(const struct report *report, sentence_fn emit, void *context)
{
	const struct wl_explanation *explanation = report->explanation;
	const struct wl_window *first =
		explanation->windows.count ? explanation->windows.items : NULL;
	uint64_t shown_ns = first ? first->duration_ns : 0;

	/* A thread is a normal one for a moment before it takes its policy. */
	if (first && explanation->is_rt_first && explanation->other.ns &&
	    (explanation->other.task.tid != first->task.tid ||
	     explanation->other.ns > WL_MAX(shown_ns, WL_WORTH_A_LINE_NS)))
		tell(emit, context,
		     "Without a real-time policy, the worst was %s, with %s at %s: --any-priority "
		     "ranks those too.",
		     show_task(&explanation->other.task).text,
		     show_duration(explanation->other.ns).text,
		     show_seconds(explanation->other.start_ns).text);
	say_unranked(report, shown_ns, emit, context);
	if (explanation->open.ns > shown_ns)
		tell(emit, context, "%s was still %s when the trace ended, after at least %s.",
		     show_task(&explanation->open.task).text,
		     wl_ranks(&report->options->ranking, WL_DELAY) ? "waiting" : "at work",
		     show_duration(explanation->open.ns).text);
	if (report->options->ranking.cycles && (!first || first->peers < WL_USUAL_COUNT))
		emit("A task that seldom rests has few cycles. Have it write B|PID|NAME and E to "
		     "trace_marker around each piece of work, and use --span NAME.",
		     context);
}

struct sentence describe_finding(const struct wl_finding *finding)
{
	struct sentence sentence = { "" };

	sentence_add(&sentence, "%s", wl_cause_name(finding->cause));
	if (finding->reason)
		sentence_add(&sentence, ", %s", finding->reason);
	if (finding->what[0])
		sentence_add(&sentence, ", %s", show_text(finding->what).text);
	if (finding->culprit[0])
		sentence_add(&sentence, " by %s", show_text(finding->culprit).text);
	if (finding->function[0] && strcmp(finding->function, finding->what) != 0)
		sentence_add(&sentence, " in %s", show_text(finding->function).text);
	return sentence;
}
