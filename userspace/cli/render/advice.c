// SPDX-License-Identifier: GPL-2.0-or-later
#include "render/advice.h"

#include <string.h>

#include "support/terminal.h"
#include "support/wrap.h"

/* A smaller unknown part is not worth a paragraph. */
#define UNKNOWN_PERCENT 10
/* So many of a path's innermost functions are worth tracing again. */
#define NARROWED_FUNCTIONS 4

static uint64_t unknown_ns(const struct wl_window *window)
{
	uint64_t ns = 0;

	wl_vec_for_each(share, &window->shares)
		ns += share->cause == WL_CAUSE_UNKNOWN ? share->ns : 0;
	return ns;
}

static void advise_on_unknown(const struct wl_explanation *explanation,
			      const struct wl_window *window)
{
	const struct wl_wait *wait = &window->wait;
	bool woken_late = wait->runnable_ns - wait->due_ns > wait->end_ns - wait->runnable_ns;

	if (unknown_ns(window) <= window->duration_ns / 100 * UNKNOWN_PERCENT)
		return;
	if (explanation->has_calls)
		wrap_text(
			2,
			"Suspects for the unknown part: a hypervisor that did not run this CPU, "
			"firmware (SMI), or interrupts off in code that makes no calls. Check the "
			"steal time in /proc/stat, and run the hwlat tracer.");
	else if (woken_late)
		wrap_text(
			2,
			"The wake-up itself came late. Suspects: code with interrupts off, a "
			"hypervisor, firmware (SMI). Record with --detail calls, which shows the first; "
			"the steal time in /proc/stat and the hwlat tracer show the others.");
	else
		wrap_text(
			2,
			"Suspects for the unknown part: code with preemption or interrupts off, a "
			"slow interrupt, a hypervisor, firmware. `whylate record` takes the interrupt, "
			"timer and call events that tell them apart.");
}

static void print_stream_command(const struct report *report, const struct wl_window *window)
{
	const struct words *files = &report->input->files.words;
	const struct wl_wait *wait = &window->wait;
	bool one_cpu = !window->blocked && wait->move_count == 1 && wait->waking_cpu == wait->cpu;

	printf("  See every %s: whylate stream", report->explanation->has_calls ? "call" : "event");
	for (size_t i = 0; i < files->count; i++)
		printf(" %s", show_shell_word(files->items[i]).text);
	if (report->input->kallsyms)
		printf(" --kallsyms %s", show_shell_word(report->input->kallsyms).text);
	printf("%s --from %s --to %s", report->input->same_clock ? " --same-clock" : "",
	       show_seconds(window->start_ns).text,
	       show_seconds(wait->end_ns + NS_PER_US - 1).text);
	if (one_cpu)
		printf(" --cpu %d", wait->cpu);
	putchar('\n');
}

/* A second run that traces only the suspects is quieter, and with returns it is certain. */
static void suggest_narrowing(const struct wl_window *window)
{
	const struct wl_function_time *top = window->functions.items;
	const struct wl_path *path = window->functions.count ? top->path : NULL;
	struct wrap wrap = { .indent = 2 };
	char word[sizeof(struct shown) + 16];

	if (!path || path->function == &wl_user_mode || path->function->unnamed ||
	    top->self_ns < window->duration_ns / 10)
		return;
	wrap_word(&wrap, " ",
		  top->alternative_count ? "For a quieter, certain run: --detail graph" :
					   "For a quieter run:");
	wrap.indent = 4;
	for (int i = 0; path && i < NARROWED_FUNCTIONS; i++, path = path->caller) {
		/* The compiler may have given the function a suffix. */
		snprintf(word, sizeof(word), "%s*", path->function->name);
		snprintf(word, sizeof(word), "--functions %s", show_shell_word(word).text);
		if (!path->function->unnamed)
			wrap_word(&wrap, " ", word);
		if (path->caller && path->function->module != path->caller->function->module)
			break;
	}
	wrap_end(&wrap);
}

void print_advice(const struct report *report, const struct wl_window *window)
{
	const struct wl_explanation *explanation = report->explanation;
	enum wl_cause cause = window->shares.items[0].cause;

	advise_on_unknown(explanation, window);
	if (!explanation->has_calls && !window->functions.count && cause != WL_CAUSE_UNKNOWN &&
	    cause != WL_CAUSE_THROTTLED)
		wrap_text(
			2,
			"To see the kernel function too, record with `whylate record --detail calls`.");
	if (!explanation->has_timers)
		wrap_text(
			2,
			"The trace has no hrtimer events, so a timer that fired late is not seen.");
	print_stream_command(report, window);
	if (cause != WL_CAUSE_THROTTLED)
		suggest_narrowing(window);
}
