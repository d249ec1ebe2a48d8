// SPDX-License-Identifier: GPL-2.0-or-later
#include "render/verdict.h"

#include <stdarg.h>
#include <string.h>

/* Below this share of a window, the largest cause is not the whole story. */
#define CLEAR_PERCENT 60

static WL_PRINTF(2, 3) void add(struct sentence *sentence, const char *format, ...)
{
	size_t length = strlen(sentence->text);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(sentence->text + length, sizeof(sentence->text) - length, format, arguments);
	va_end(arguments);
}

struct shown show_prio(int prio)
{
	struct shown shown = { "unknown priority" };

	if (prio == WL_NO_PRIO)
		return shown;
	if (prio < 0)
		snprintf(shown.text, sizeof(shown.text), "deadline");
	else if (prio < WL_FAIR_PRIO)
		snprintf(shown.text, sizeof(shown.text), "real-time priority %d", 99 - prio);
	else
		snprintf(shown.text, sizeof(shown.text), "nice %d", prio - 120);
	return shown;
}

struct sentence window_headline(const struct wl_window *window)
{
	struct sentence sentence = { "" };

	add(&sentence,
	    window->blocked ? "%s was blocked for %s, then ran on CPU %d" :
			      "%s ran %s late on CPU %d",
	    show_task(&window->task).text, show_duration(window->duration_ns).text,
	    window->wait.cpu);
	return sentence;
}

/* The function is named only if it holds most of the cause's time. */
static void add_place(struct sentence *sentence, const char *lead, const struct wl_share *share)
{
	const struct wl_function *function =
		share->function.path ? share->function.path->function : NULL;

	if (!function || share->function.self_ns < share->ns / 2)
		return;
	if (function == &wl_user_mode) {
		add(sentence, "%s in user mode", lead);
		return;
	}
	add(sentence, "%s %sin %s", lead, share->function.alternative_count ? "probably " : "",
	    show_text(function->name).text);
	if (function->module)
		add(sentence, " [%s]", show_text(function->module).text);
}

static void add_block(struct sentence *sentence, const struct wl_window *window,
		      const struct wl_share *share)
{
	const struct wl_inversion *inversion = &window->inversion;
	const struct wl_task_id *worker = &share->function.task;
	char lead[sizeof(struct shown) + 64];

	if (share->task.tid == WL_NO_TID) {
		add(sentence, "It slept until %s woke it",
		    share->what ? show_text(share->what).text : "something unseen");
		return;
	}
	if (inversion->ns) {
		add(sentence,
		    "Priority inversion: it (%s) waited for %s, while %s (%s) kept %s off the CPU",
		    show_prio(window->wait.prio).text, show_task(&share->task).text,
		    show_task(&inversion->task).text, show_prio(inversion->prio).text,
		    inversion->holder.tid == share->task.tid ? "that task" :
							       show_task(&inversion->holder).text);
		return;
	}
	add(sentence, "It waited %sfor %s", window->wait.in_futex ? "on a futex " : "",
	    show_task(&share->task).text);
	if (share->function.path && worker->tid != share->task.tid)
		snprintf(lead, sizeof(lead), ", which waited for %s,", show_task(worker).text);
	else
		snprintf(lead, sizeof(lead), ", which was");
	add_place(sentence, lead, share);
}

static void add_handler(struct sentence *sentence, const struct wl_share *share)
{
	const char *kind = share->cause == WL_CAUSE_HARDIRQ ? "interrupt handler" : "softirq";

	if (share->what)
		add(sentence, "The %s %s kept the CPU", kind, show_text(share->what).text);
	else
		add(sentence, "%s %s kept the CPU", share->cause == WL_CAUSE_HARDIRQ ? "An" : "A",
		    kind);
	if (share->task.tid != WL_NO_TID)
		add(sentence, " as %s", show_task(&share->task).text);
	if (!share->what || !share->function.path ||
	    strcmp(share->what, share->function.path->function->name) != 0)
		add_place(sentence, ",", share);
}

static void add_rival(struct sentence *sentence, const struct wl_wait *wait,
		      const struct wl_share *share)
{
	bool held_timer =
		wait->by_timer && share->prio >= wait->prio && share->prio < wait->timer_prio;

	add(sentence, "%s (%s) outranked %s (%s) and kept the CPU", show_task(&share->task).text,
	    show_prio(share->prio).text, held_timer ? "the thread that runs its timer" : "it",
	    show_prio(held_timer ? wait->timer_prio : wait->prio).text);
}

static void add_cause(struct sentence *sentence, const struct wl_window *window,
		      const struct wl_share *share)
{
	struct shown task = show_task(&share->task);

	switch (share->cause) {
	case WL_CAUSE_BLOCKED:
		add_block(sentence, window, share);
		return;
	case WL_CAUSE_HARDIRQ:
	case WL_CAUSE_SOFTIRQ:
		add_handler(sentence, share);
		return;
	case WL_CAUSE_THROTTLED:
		add(sentence, "%s withheld the CPU from it",
		    window->wait.prio < WL_FAIR_PRIO ? "The limit on real-time tasks" :
						       "Its cgroup's CPU quota");
		return;
	case WL_CAUSE_UNKNOWN:
		add(sentence, "The trace does not show why");
		if (share->task.tid == WL_NO_TID)
			return;
		add(sentence, "; %s had the CPU", task.text);
		break;
	case WL_CAUSE_IRQS_OFF:
		add(sentence, "%s kept the CPU with interrupts off", task.text);
		break;
	case WL_CAUSE_IDLE_EXIT:
		add(sentence, "The CPU was leaving idle");
		break;
	case WL_CAUSE_SCHEDULER:
		add(sentence, "The CPU was switching tasks");
		break;
	case WL_CAUSE_HIGHER_PRIORITY:
		add_rival(sentence, &window->wait, share);
		break;
	case WL_CAUSE_PREEMPT_OFF:
		add(sentence, "%s kept the CPU with preemption off", task.text);
		break;
	case WL_CAUSE_RUN_QUEUE:
		add(sentence, "It was queued while %s took its turn", task.text);
		break;
	}
	add_place(sentence, ",", share);
}

struct sentence window_verdict(const struct wl_window *window)
{
	const struct wl_share *largest = &window->shares.items[0];
	uint64_t same_cause_ns = 0, peers = 0;
	struct sentence sentence = { "" };

	wl_vec_for_each(share, &window->shares) {
		same_cause_ns += share->cause == largest->cause ? share->ns : 0;
		peers += share->cause == largest->cause;
	}
	if (largest->ns >= window->duration_ns / 100 * CLEAR_PERCENT) {
		add_cause(&sentence, window, largest);
	} else if (largest->cause == WL_CAUSE_RUN_QUEUE &&
		   same_cause_ns >= window->duration_ns / 100 * CLEAR_PERCENT) {
		add(&sentence,
		    "It was queued while %u other tasks took their turns, %s the longest",
		    (unsigned int)peers, show_task(&largest->task).text);
	} else {
		add_cause(&sentence, window, largest);
		add(&sentence, " (%.0f%% of the time)",
		    100.0 * (double)largest->ns / (double)window->duration_ns);
	}
	add(&sentence, ".");
	return sentence;
}
