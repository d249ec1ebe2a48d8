// SPDX-License-Identifier: GPL-2.0-or-later
#include "render/advice.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "state/thresholds.h"
#include "support/wrap.h"

/* A smaller unknown part is not worth a paragraph. */
#define UNKNOWN_PERCENT 10
/* /proc/stat counts in these. */
#define STEAL_UNIT_NS (10 * NS_PER_MS)
/* So many of a path's innermost functions are worth tracing again, */
#define NARROWED_FUNCTIONS 4
/* if they make at most one in so many of the calls. Returns double the events. */
#define NARROWED_CALLS 10

/* With --detail late, time that no task is charged with lies before the gate opened. */
static const char *before_the_gate(const struct wl_trace *trace, const struct wl_window *window)
{
	const char *grace = wl_trace_fact(trace, WL_FACT_GRACE);
	uint64_t unseen_ns = 0;

	wl_vec_for_each(share, &window->shares)
		if (share->cause == WL_CAUSE_UNKNOWN && share->task.tid == WL_NO_TID)
			unseen_ns += share->ns;
	if (!grace || !wl_trace_is_gated(trace) ||
	    unseen_ns < wl_window_cause_ns(window, WL_CAUSE_UNKNOWN) / 2)
		return NULL;
	if (unseen_ns <= 2 * strtoull(grace, NULL, 10))
		return "The unknown part is the grace, in which nothing is recorded; a shorter "
		       "--grace shows more of it.";
	return "The kernel could not look at the CPU meanwhile. Suspects: interrupts off, with no "
	       "other CPU to notice; a hypervisor; firmware (SMI). --detail calls shows the first.";
}

static const char *suspects_of_unknown(const struct wl_explanation *explanation,
				       const struct wl_window *window)
{
	const struct wl_wait *wait = &window->wait;
	bool woken_late = window->has_wait &&
			  wait->runnable_ns - wait->due_ns > wait->end_ns - wait->runnable_ns;

	if (explanation->calls)
		return "Suspects for the unknown part: a hypervisor that did not run this CPU, "
		       "firmware (SMI), or interrupts off in code that makes no calls. Check the "
		       "steal time in /proc/stat, and run the hwlat tracer.";
	if (woken_late && explanation->has_stacks && wl_window_lead(window)->path &&
	    wl_window_lead(window)->path->function != &wl_user_mode)
		return "The wake-up itself came late, and its interrupt arrived in that function. If "
		       "the code there turns interrupts back on, it had them off; --detail calls may "
		       "show that. Else a hypervisor or firmware (SMI) paused the CPU there.";
	if (woken_late)
		return "The wake-up itself came late. Suspects: code with interrupts off, a "
		       "hypervisor, firmware (SMI). Record with --detail calls, which shows the first; "
		       "the steal time in /proc/stat and the hwlat tracer show the others.";
	return "Suspects for the unknown part: code with preemption or interrupts off, a slow "
	       "interrupt, a hypervisor, firmware. `whylate record` takes the interrupt, timer and "
	       "call events that tell them apart.";
}

/* What the counts say of the two suspects that no trace shows, for @ns that are not accounted for.
 */
static void say_stolen(const struct wl_stolen_time *stolen, uint64_t ns, sentence_fn emit,
		       void *context)
{
	bool is_virtual = stolen->steal_ns != WL_UNKNOWN;
	struct sentence words = { "" };

	if (!is_virtual && stolen->smis == WL_UNKNOWN)
		return;
	sentence_add(&words, "In the %s around it", show_duration(stolen->over_ns).text);
	if (is_virtual) {
		sentence_add(&words, ", this CPU's steal time rose by %s",
			     stolen->steal_ns ? show_duration(stolen->steal_ns).text : "nothing");
		if (stolen->steal_ns + STEAL_UNIT_NS < ns / 2)
			sentence_add(&words, ", which rules the hypervisor out");
		else if (!stolen->steal_ns)
			sentence_add(&words, ", but it counts in steps of 10 ms");
		else
			sentence_add(&words, ", so it may be the hypervisor");
	}
	/* A virtual machine, which is what has steal time, cannot count its host's SMIs. */
	if (stolen->smis != WL_UNKNOWN)
		sentence_add(
			&words, "%s the count of SMIs rose by %" PRIu64 ", %s",
			is_virtual ? ";" : ",", stolen->smis,
			stolen->smis ? "so it may be firmware" :
			is_virtual   ? "which rules out this guest's firmware, but not its host's" :
				       "which rules firmware out");
	sentence_add(&words, ".");
	emit(words.text, context);
}

void say_limits(const struct report *report, const struct wl_window *window, sentence_fn emit,
		void *context)
{
	const struct wl_explanation *explanation = report->explanation;
	const struct wl_share *lead = wl_window_lead(window);
	uint64_t unknown_ns = wl_window_cause_ns(window, WL_CAUSE_UNKNOWN);
	bool in_kernel = 1u << lead->cause & (WL_CAUSE(HARDIRQ) | WL_CAUSE(SOFTIRQ) |
					      WL_CAUSE(IRQS_OFF) | WL_CAUSE(PREEMPT_OFF));

	if (unknown_ns > window->duration_ns / 100 * UNKNOWN_PERCENT) {
		emit(before_the_gate(report->input->trace, window) ?:
			     suspects_of_unknown(explanation, window),
		     context);
		say_stolen(&window->stolen, unknown_ns, emit, context);
	} else if (lead->suspects && strstr(lead->suspects, "hypervisor")) {
		say_stolen(&window->stolen, lead->ns, emit, context);
	}
	if (wl_trace_is_gated(report->input->trace))
		return;
	if (!explanation->calls && !lead->function.path && in_kernel)
		emit("To see the kernel function too, record with `whylate record --detail calls`.",
		     context);
	if (window->reported)
		return;
	if (!explanation->has_timers)
		emit("The trace has no hrtimer events, so a timer that fired late is not seen.",
		     context);
	else if (window->has_wait && window->wait.timer_unseen)
		emit("The trace lacks the start of its timer, so a timer that fired late cannot be seen: "
		     "the delay may be longer.",
		     context);
}

/* A pipe is gone once it has been read. */
static bool can_be_read_again(const char *path)
{
	struct stat status;

	return strcmp(path, "-") != 0 && !wl_starts_with(path, "/dev/") &&
	       !wl_starts_with(path, "/proc/") && !stat(path, &status) && S_ISREG(status.st_mode);
}

static void print_stream_command(const struct report *report, const struct wl_window *window)
{
	const struct words *files = &report->input->files.words;
	const struct wl_wait *wait = &window->wait;
	bool one_cpu = window->has_wait && window->start_ns == wait->due_ns &&
		       wait->move_count == 1 && wait->waking_cpu == wait->cpu &&
		       wait->moves[0].cpu == wait->cpu;

	printf("  See every %s: whylate stream", report->explanation->calls ? "call" : "event");
	for (size_t i = 0; i < files->count; i++) {
		const char *path = files->items[i];

		if (can_be_read_again(path))
			printf(" %s%s", path[0] == '-' ? "./" : "", show_shell_word(path).text);
		else
			printf(" SAVED_TRACE");
	}
	if (report->input->kallsyms)
		printf(" --kallsyms %s", show_shell_word(report->input->kallsyms).text);
	printf("%s --from %s --to %s", report->input->same_clock ? " --same-clock" : "",
	       show_seconds(window->start_ns).text,
	       show_seconds(window->end_ns + NS_PER_US - 1).text);
	if (one_cpu)
		printf(" --cpu %d", wait->cpu);
	putchar('\n');
}

/* Only a function whose call is in this trace is known to be traceable. */
static bool can_be_traced(const struct wl_function *function)
{
	return function->traced_as && !wl_plays(function, WL_ROLE_PRIMITIVE | WL_ROLE_KERNEL_ENTRY);
}

/* A second run that traces only the suspects is quieter, and with returns it is certain. */
static void suggest_narrowing(const struct wl_explanation *explanation, const struct wl_share *lead)
{
	const struct wl_function *functions[NARROWED_FUNCTIONS];
	uint64_t calls_left = explanation->calls / NARROWED_CALLS;
	struct wrap wrap = { .indent = 2 };
	size_t count = 0;

	for (const struct wl_path *path = lead->path; path && count < NARROWED_FUNCTIONS;
	     path = path->caller) {
		const struct wl_function *function = path->function;

		if (can_be_traced(function) && function->calls <= calls_left) {
			functions[count++] = function;
			calls_left -= function->calls;
		} else if (!count) {
			return;
		}
		if (path->caller && function->module != path->caller->function->module)
			break;
	}
	wrap_word(&wrap, " ", "For a quieter, certain run: --detail graph");
	wrap.indent = 4;
	for (size_t i = 0; i < count; i++) {
		struct sentence option = { "" };

		sentence_add(&option, "--functions %s",
			     show_shell_word(functions[i]->traced_as).text);
		wrap_word(&wrap, " ", option.text);
	}
	wrap_end(&wrap);
}

static void suggest_second_run(const struct report *report, const struct wl_window *window)
{
	const struct wl_share *lead = wl_window_lead(window);
	bool loud = window->tracer_ns - window->recorder_ns >=
		    window->duration_ns / 100 * WL_LOUD_TRACER_PERCENT;

	if (!report->explanation->calls || wl_trace_fact(report->input->trace, WL_FACT_FUNCTIONS) ||
	    wl_trace_fact(report->input->trace, WL_FACT_GATE))
		return;
	if (loud)
		puts("  For a quieter run: --detail events");
	else if (lead->path && !lead->path_certain && lead->cause != WL_CAUSE_UNKNOWN)
		suggest_narrowing(report->explanation, lead);
}

static void print_indented(const char *text, void *context)
{
	(void)context;
	wrap_text(2, text);
}

void print_advice(const struct report *report, const struct wl_window *window)
{
	say_limits(report, window, print_indented, NULL);
	print_stream_command(report, window);
	suggest_second_run(report, window);
}
