// SPDX-License-Identifier: GPL-2.0-or-later
#include "render/window_text.h"

#include <inttypes.h>

#include "render/verdict.h"
#include "support/wall_time.h"
#include "support/wrap.h"

#define SHOWN_SHARES 6
#define SHOWN_GROUPS 3
#define SHOWN_AWAITED 4
#define SHOWN_FRAMES 7
/* Of those, so many are the outermost: that is where the system call stands. */
#define OUTER_FRAMES 2
#define SHOWN_ALTERNATIVES 3
/* The column where a cause's name, and its path, start. */
#define DETAIL_INDENT 20
#define USUAL_WIDTH 10
/* A smaller share gets no path. */
#define PATH_PERCENT 10

static double percent_of(uint64_t ns, const struct wl_window *window)
{
	return window->duration_ns ? 100.0 * (double)ns / (double)window->duration_ns : 100.0;
}

static void wrap_path(struct wrap *wrap, const struct wl_path *path)
{
	const struct wl_function *functions[WL_MAX_PATH_DEPTH];
	size_t depth = wl_path_list(path, functions);

	for (size_t i = 0; i < depth; i++) {
		if (i == OUTER_FRAMES && depth > SHOWN_FRAMES) {
			wrap_word(wrap, " > ", "...");
			i = depth - (SHOWN_FRAMES - OUTER_FRAMES - 1);
		}
		wrap_word(wrap, " > ",
			  functions[i]->in_user ? show_function(functions[i]).text :
						  show_text(functions[i]->name).text);
	}
}

static void print_alternatives(const struct wl_function_time *function, struct wrap *wrap)
{
	fputs(style(STYLE_DIM), stdout);
	wrap_word(wrap, " ", "or in");
	for (size_t i = 0; i < WL_MIN(function->alternative_count, SHOWN_ALTERNATIVES); i++)
		wrap_word(wrap, i ? ", " : " ", show_text(function->alternatives[i]->name).text);
	if (function->alternative_count > SHOWN_ALTERNATIVES)
		wrap_word(wrap, ", ", "...");
	fputs(style(STYLE_PLAIN), stdout);
	wrap_end(wrap);
}

/* Where no function holds half of a share, the heaviest is the best lead. */
static struct wl_share with_some_path(struct wl_share share)
{
	if (share.path || !share.function.path)
		return share;
	share.path = wl_path_above_primitives(share.function.path);
	share.path_task = share.function.task;
	share.path_ns = share.function.self_ns;
	return share;
}

static void print_path(const struct wl_share *share, int indent)
{
	const struct wl_function_time *function = &share->function;
	bool is_heaviest = function->path && function->path->function == share->path->function;
	struct wrap wrap = { .indent = indent };
	struct sentence note = { "" };

	if (share->cause == WL_CAUSE_BLOCKED && share->task.tid != WL_NO_TID &&
	    share->path_task.tid != share->task.tid)
		printf("%*smeanwhile %s ran:\n", indent, "", show_task(&share->path_task).text);
	wrap_path(&wrap, share->path);
	if (is_heaviest && function->calls > 1)
		sentence_add(&note, " x %" PRIu64, function->calls);
	if (share->path_ns < share->ns / 100 * 95)
		sentence_add(&note, " (%s)", show_duration(share->path_ns).text);
	if (note.text[0])
		wrap_word(&wrap, " ", note.text + 1);
	wrap_end(&wrap);
	if (is_heaviest && function->alternative_count && !share->path_certain &&
	    !share->path->function->in_user && share->path->function != &wl_user_mode)
		print_alternatives(function, &wrap);
}

static void print_figures(const struct wl_window *window, uint64_t ns, uint64_t typical_ns)
{
	printf("  %8s %6.1f%%", show_duration(ns).text, percent_of(ns, window));
	if (window->compared)
		printf("%*s", USUAL_WIDTH, typical_ns ? show_duration(typical_ns).text : "-");
}

static void print_share(const struct wl_window *window, const struct wl_share *share)
{
	struct wl_share placed = with_some_path(*share);
	int indent = DETAIL_INDENT + (window->compared ? USUAL_WIDTH : 0);
	struct sentence details = { "" };

	if (share->cause == WL_CAUSE_HIGHER_PRIORITY)
		sentence_add(&details, ", %s", show_priority(share->priority).text);
	if (share->reason)
		sentence_add(&details, ", %s", share->reason->name);
	if (share->what)
		sentence_add(&details, ", %s", show_text(share->what).text);
	if (share->task.tid == WL_NO_TID && !details.text[0])
		sentence_add(&details, ", %s", wl_causes[share->cause].gloss ?: "");
	if (share->suspects)
		sentence_add(&details, " (inferred)");
	print_figures(window, share->ns, share->typical_ns);
	printf("  %s%-15s%s  ", style(STYLE_BOLD), wl_cause_name(share->cause), style(STYLE_PLAIN));
	if (share->task.tid == WL_NO_TID)
		puts(details.text + 2);
	else
		printf("%s%s%s%s\n", style(STYLE_NAME), show_task(&share->task).text,
		       style(STYLE_PLAIN), details.text);
	if (placed.path && percent_of(placed.path_ns, window) >= PATH_PERCENT)
		print_path(&placed, indent);
	if (share->origin_path && share == wl_window_lead(window)) {
		struct wrap wrap = { .indent = indent };

		printf("%*sset off by %s in:\n", indent, "", show_task(&share->origin).text);
		wrap_path(&wrap, share->origin_path);
		wrap_end(&wrap);
	}
}

static void print_shares(const struct wl_window *window)
{
	size_t shown =
		window->shares.count > SHOWN_SHARES ? SHOWN_SHARES - 1 : window->shares.count;
	uint64_t rest_ns = 0, rest_typical_ns = 0;

	if (window->compared)
		printf("%s%*s%s\n", style(STYLE_DIM), DETAIL_INDENT - 2 + USUAL_WIDTH, "usually",
		       style(STYLE_PLAIN));
	for (size_t i = 0; i < window->shares.count; i++) {
		const struct wl_share *share = &window->shares.items[i];

		if (i < shown) {
			print_share(window, share);
		} else {
			rest_ns += share->ns;
			rest_typical_ns += share->typical_ns;
		}
	}
	if (shown == window->shares.count)
		return;
	print_figures(window, rest_ns, rest_typical_ns);
	printf("  %zu smaller parts\n", window->shares.count - shown);
}

/* Only where that says more than the rows do. */
static void print_groups(const struct wl_window *window)
{
	const struct wl_group *groups = window->groups.items;

	if (!groups || groups->threads < 2 || percent_of(groups->ns, window) < PATH_PERCENT)
		return;
	puts("\n  By process:");
	for (size_t i = 0; i < WL_MIN(window->groups.count, SHOWN_GROUPS); i++)
		printf("  %8s %6.1f%%  %s\n", show_duration(groups[i].ns).text,
		       percent_of(groups[i].ns, window), show_group(&groups[i]).text);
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

static void print_awaited(const char *title, const struct wl_awaited_list *tasks, bool with_start)
{
	if (tasks->list.count)
		printf("\n  %s\n", title);
	for (size_t i = 0; i < WL_MIN(tasks->list.count, SHOWN_AWAITED); i++) {
		const struct wl_awaited *task = &tasks->list.items[i];

		printf("%*s%s%s (%s)", 2 + 2 * (int)task->depth, "",
		       task->depth > 1 ? "in turn " : "", show_task(&task->task).text,
		       show_priority(task->priority).text);
		if (with_start)
			printf(", from %s", show_seconds(task->start_ns).text);
		printf(": ran %s, queued %s, slept %s\n", show_duration(task->running_ns).text,
		       show_duration(task->queued_ns).text, show_duration(task->asleep_ns).text);
	}
}

static void print_block(const struct wl_window *window)
{
	struct wrap wrap = { .indent = 4 };
	const struct wl_share *lead = wl_window_lead(window);
	bool path_is_shown = lead->cause == WL_CAUSE_BLOCKED && lead->task.tid == WL_NO_TID;

	if ((window->sleep_path && !path_is_shown) || window->user_stack.depth) {
		puts("\n  It blocked in:");
		print_user_stack(&window->user_stack);
		wrap_path(&wrap, window->sleep_path);
		wrap_end(&wrap);
	}
	print_awaited("It waited for:", &window->holders, false);
}

static void print_verdict(const struct wl_window *window)
{
	struct sentence reason = window_reason(window), remedy = { "" };

	printf("\n%s", style(STYLE_BOLD));
	wrap_text(2, window_verdict(window).text);
	fputs(style(STYLE_PLAIN), stdout);
	wrap_text(2, reason.text);
	if (wl_window_lead(window)->remedy)
		sentence_add(&remedy, "Remedy: %s", show_text(wl_window_lead(window)->remedy).text);
	wrap_text(2, remedy.text);
	putchar('\n');
}

void print_window(const struct wl_trace *trace, const struct wl_window *window)
{
	uint64_t wall_ns = wall_time_ns(trace, window->start_ns);
	bool ends_running = window->kind <= WL_BLOCK && !window->open;

	printf("%s%s%s (%s %s, %s %s)\n", style(STYLE_ALERT), window_headline(window).text,
	       style(STYLE_PLAIN),
	       window->kind == WL_DELAY || window->kind == WL_CYCLE ? "due" : "from",
	       show_seconds(window->start_ns).text, ends_running ? "running" : "to",
	       show_seconds(window->end_ns).text);
	print_verdict(window);
	print_shares(window);
	print_groups(window);
	print_awaited("It was woken by:", &window->links, true);
	if (window->kind == WL_BLOCK ||
	    percent_of(wl_window_cause_ns(window, WL_CAUSE_BLOCKED), window) >= PATH_PERCENT)
		print_block(window);
	printf("\n  Tracing itself took about %s of this (%.1f%%).\n",
	       show_duration(window->tracer_ns).text, percent_of(window->tracer_ns, window));
	if (window->reported)
		puts("  Its length is the one that the task reported in a marker.");
	if (wall_ns != WL_UNKNOWN)
		printf("  It began at %s.\n", show_wall_time(wall_ns).text);
}
