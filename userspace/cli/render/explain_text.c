// SPDX-License-Identifier: GPL-2.0-or-later
/* An explanation as a report that fits one screen. */
#include <inttypes.h>
#include <string.h>

#include "render/advice.h"
#include "render/verdict.h"
#include "support/wall_time.h"
#include "support/wrap.h"

#define SHOWN_SHARES 6
#define SHOWN_HOLDERS 4
#define SHOWN_PATTERNS 3
#define SHOWN_FRAMES 6
#define SHOWN_ALTERNATIVES 3
/* The column where a cause's name, and its path, start. */
#define DETAIL_INDENT 20
/* A smaller share gets no path. */
#define PATH_PERCENT 10

static double percent_of(uint64_t ns, const struct wl_window *window)
{
	return window->duration_ns ? 100.0 * (double)ns / (double)window->duration_ns : 100.0;
}

static void wrap_path(struct wrap *wrap, const struct wl_path *path, size_t most)
{
	const struct wl_function *functions[WL_MAX_PATH_DEPTH];
	size_t depth = wl_path_list(path, functions);

	if (depth > most)
		wrap_word(wrap, " > ", "...");
	for (size_t i = depth > most ? depth - most : 0; i < depth; i++)
		wrap_word(wrap, " > ", show_text(functions[i]->name).text);
}

static void print_function(const struct wl_share *share)
{
	const struct wl_function_time *function = &share->function;
	struct wrap wrap = { .indent = DETAIL_INDENT };
	char note[sizeof(struct shown) + 32];

	if (share->cause == WL_CAUSE_BLOCKED && function->task.tid != share->task.tid)
		printf("%*smeanwhile %s ran:\n", DETAIL_INDENT, "",
		       show_task(&function->task).text);
	wrap_path(&wrap, function->path, SHOWN_FRAMES);
	snprintf(note, sizeof(note), "x %" PRIu64, function->calls);
	if (function->calls > 1)
		wrap_word(&wrap, " ", note);
	snprintf(note, sizeof(note), "(%s)", show_duration(function->self_ns).text);
	if (function->self_ns < share->ns / 100 * 95)
		wrap_word(&wrap, " ", note);
	wrap_end(&wrap);
	if (!function->alternative_count)
		return;
	fputs(style(STYLE_DIM), stdout);
	wrap_word(&wrap, " ", "or in");
	for (size_t i = 0; i < WL_MIN(function->alternative_count, SHOWN_ALTERNATIVES); i++)
		wrap_word(&wrap, i ? ", " : " ", show_text(function->alternatives[i]->name).text);
	if (function->alternative_count > SHOWN_ALTERNATIVES)
		wrap_word(&wrap, ", ", "...");
	fputs(style(STYLE_PLAIN), stdout);
	wrap_end(&wrap);
}

static void print_share(const struct wl_window *window, const struct wl_share *share)
{
	bool has_task = share->task.tid != WL_NO_TID;

	printf("  %8s %6.1f%%  %s%-*s%s", show_duration(share->ns).text,
	       percent_of(share->ns, window), style(STYLE_BOLD), has_task || share->what ? 15 : 0,
	       wl_cause_name(share->cause), style(STYLE_PLAIN));
	if (has_task)
		printf("  %s%s%s", style(STYLE_NAME), show_task(&share->task).text,
		       style(STYLE_PLAIN));
	if (share->cause == WL_CAUSE_HIGHER_PRIORITY)
		printf(", %s", show_prio(share->prio).text);
	if (share->what)
		printf("%s%s", has_task ? ", " : "  ", show_text(share->what).text);
	putchar('\n');
	if (share->function.path && percent_of(share->function.self_ns, window) >= PATH_PERCENT)
		print_function(share);
}

static void print_shares(const struct wl_window *window)
{
	size_t shown =
		window->shares.count > SHOWN_SHARES ? SHOWN_SHARES - 1 : window->shares.count;
	uint64_t rest_ns = window->duration_ns;

	for (size_t i = 0; i < shown; i++) {
		print_share(window, &window->shares.items[i]);
		rest_ns -= window->shares.items[i].ns;
	}
	if (shown < window->shares.count)
		printf("  %8s %6.1f%%  %zu smaller parts\n", show_duration(rest_ns).text,
		       percent_of(rest_ns, window), window->shares.count - shown);
}

static void print_user_stack(const struct wl_user_stack *stack)
{
	struct wrap wrap = { .indent = 4 };
	char word[2 * sizeof(struct shown) + 8];

	for (unsigned int i = WL_MIN(stack->depth, SHOWN_FRAMES); i--;) {
		const struct wl_user_frame *frame = &stack->frames[i];

		snprintf(word, sizeof(word), frame->location ? "%s (%s)" : "%s%s",
			 show_text(frame->function).text,
			 show_text(frame->location ? frame->location : "").text);
		wrap_word(&wrap, " > ", word);
	}
	wrap_end(&wrap);
}

static void print_block(const struct wl_window *window)
{
	struct wrap wrap = { .indent = 4 };

	if (window->sleep_path || window->user_stack.depth) {
		puts("\n  It blocked in:");
		print_user_stack(&window->user_stack);
		wrap_path(&wrap, window->sleep_path, SHOWN_FRAMES);
		wrap_end(&wrap);
	}
	if (window->holders.count)
		puts("\n  It waited for:");
	for (size_t i = 0; i < WL_MIN(window->holders.count, SHOWN_HOLDERS); i++) {
		const struct wl_holder *holder = &window->holders.items[i];

		printf("%*s%s%s (%s): ran %s, queued %s, slept %s\n", 2 + 2 * (int)holder->depth,
		       "", holder->depth > 1 ? "in turn " : "", show_task(&holder->task).text,
		       show_prio(holder->prio).text, show_duration(holder->running_ns).text,
		       show_duration(holder->queued_ns).text,
		       show_duration(holder->asleep_ns).text);
	}
}

static void print_window(const struct report *report, const struct wl_window *window)
{
	uint64_t wall_ns = wall_time_ns(report->input->trace, window->start_ns);

	printf("%s%s%s (%s %s, running %s)\n", style(STYLE_ALERT), window_headline(window).text,
	       style(STYLE_PLAIN), window->blocked ? "from" : "due",
	       show_seconds(window->start_ns).text, show_seconds(window->wait.end_ns).text);
	printf("\n%s", style(STYLE_BOLD));
	wrap_text(2, window_verdict(window).text);
	printf("%s\n", style(STYLE_PLAIN));
	print_shares(window);
	if (window->blocked)
		print_block(window);
	printf("\n  Tracing itself took about %s of this (%.1f%%).\n",
	       show_duration(window->tracer_ns).text, percent_of(window->tracer_ns, window));
	if (wall_ns != WL_UNKNOWN)
		printf("  It began at %s.\n", show_wall_time(wall_ns).text);
}

static void print_patterns(const struct wl_explanation *explanation)
{
	putchar('\n');
	for (size_t i = 0; i < WL_MIN(explanation->patterns.count, SHOWN_PATTERNS); i++) {
		const struct wl_pattern *pattern = &explanation->patterns.items[i];
		struct wrap wrap = { .indent = DETAIL_INDENT };

		wrap.column =
			printf("  %2zu of the %zu worst, up to %7s: %s", pattern->count,
			       explanation->pattern_windows, show_duration(pattern->max_ns).text,
			       wl_cause_name(pattern->cause));
		if (pattern->what)
			wrap_word(&wrap, ", ", show_text(pattern->what).text);
		if (pattern->path && pattern->path->caller) {
			wrap_word(&wrap, " in ",
				  show_text(pattern->path->caller->function->name).text);
			wrap_word(&wrap, " > ", show_text(pattern->path->function->name).text);
		} else if (pattern->path) {
			wrap_word(&wrap, " in ", show_text(pattern->path->function->name).text);
		}
		wrap_end(&wrap);
	}
}

static void print_asides(const struct wl_explanation *explanation)
{
	uint64_t shown_ns =
		explanation->windows.count ? explanation->windows.items[0].duration_ns : 0;

	if (explanation->block.ns > shown_ns)
		printf("\n%s was blocked for longer, %s from %s: add --blocked to see why.\n",
		       show_task(&explanation->block.task).text,
		       show_duration(explanation->block.ns).text,
		       show_seconds(explanation->block.start_ns).text);
	if (explanation->open.ns > shown_ns)
		printf("\n%s was still waiting when the trace ended, after at least %s.\n",
		       show_task(&explanation->open.task).text,
		       show_duration(explanation->open.ns).text);
}

static void print_machine(const struct wl_trace *trace)
{
	static const char *const facts[][2] = { { WL_FACT_KERNEL, "Linux" },
						{ WL_FACT_PREEMPTION, "preemption" },
						{ WL_FACT_CLOCKSOURCE, "clocksource" },
						{ WL_FACT_GOVERNOR, "governor" },
						{ WL_FACT_MECHANISM, "calls by" } };
	char word[sizeof(struct shown) + 16];
	struct wrap wrap = { 0 };

	if (!wl_trace_fact(trace, WL_FACT_KERNEL))
		return;
	printf("\n%s", style(STYLE_DIM));
	for (size_t i = 0; i < ARRAY_SIZE(facts); i++) {
		const char *value = wl_trace_fact(trace, facts[i][0]);

		if (!value)
			continue;
		snprintf(word, sizeof(word), "%s %s", facts[i][1], show_text(value).text);
		wrap_word(&wrap, ", ", word);
	}
	printf("%s\n", style(STYLE_PLAIN));
}

void report_print(const struct report *report)
{
	const struct wl_explanation *explanation = report->explanation;

	if (explanation->marker)
		printf("In the second before the marker \"%s\" at %s:\n\n",
		       show_text(explanation->marker).text,
		       show_seconds(explanation->marker_ns).text);
	if (!explanation->windows.count)
		puts(report->at_time ? "None of these tasks was waiting at that time." :
				       "The trace holds no whole wait of these tasks.");
	wl_vec_for_each(window, &explanation->windows) {
		if (window != explanation->windows.items)
			putchar('\n');
		print_window(report, window);
		if (window == explanation->windows.items)
			print_advice(report, window);
	}
	if (explanation->pattern_windows > 1 && !report->at_time)
		print_patterns(explanation);
	print_asides(explanation);
	print_machine(report->input->trace);
}
